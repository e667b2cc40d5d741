"""Limits, cancellation and child processes."""

import multiprocessing
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import junco
import junco.onnxruntime as ort
from onnx_models import model_of
from running import seeded

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
X = seeded((2,))
NEGATIONS = model_of(
    """y = Loop(turns, "", x) <body = b (int64 i, bool go, float[2] a) => (bool on, float[2] b) {
        on = Identity(go) b = Neg(a) }>""",
    {"turns": np.array(0), "x": X},
)
ENDLESS = np.array(2**62)


def test_a_timeout_ends_an_endless_loop():
    with pytest.raises(junco.Cancelled, match="timeout of"):
        junco.load(NEGATIONS, timeout_seconds=0.5)(ENDLESS, X)
    session = junco.Session(junco.load(NEGATIONS))
    session.set_timeout(0.01)
    with pytest.raises(junco.Cancelled):
        session(ENDLESS, X)


def test_another_thread_cancels_a_run():
    session = junco.Session(junco.load(NEGATIONS))
    threading.Timer(0.01, session.cancel).start()
    with pytest.raises(junco.Cancelled, match="cancelled"):
        session(ENDLESS, X)
    session.resume()
    assert_array_equal(session(np.array(3), X), -X)


def test_onnx_runtimes_run_options_end_a_run():
    session, options = ort.InferenceSession(NEGATIONS), ort.RunOptions()
    threading.Timer(0.01, setattr, (options, "terminate", True)).start()
    for turns in (ENDLESS, np.array(1)):
        with pytest.raises(junco.Cancelled):
            session.run(None, {"turns": turns, "x": X}, options)
    assert_array_equal(session.run(None, {"turns": np.array(1), "x": X}), [-X])
    options.terminate = False
    assert_array_equal(session.run(None, {"turns": np.array(1), "x": X}, options), [-X])


@pytest.mark.parametrize("limit", ["max_memory", "max_nodes"])
def test_a_limit_names_its_option(limit):
    with pytest.raises(junco.Unsupported, match=limit):
        junco.load(DEMO, **{limit: 2})


def test_a_forked_worker_runs_its_parents_model():
    a = seeded((200, 200))
    model = junco.load(model_of("y = MatMul(a, a)", {"a": a}), threads=3)
    expected = model(a)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model(a), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0
