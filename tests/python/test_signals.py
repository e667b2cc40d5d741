"""Ctrl-C, and the end of the interpreter. Each script runs in a process of its own."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

from onnx_models import model_of
from tflite_models import options_of, packed
from tflite_subgraphs import FLAG, subgraphs

PRELUDE = """
import os, signal, threading, time
import numpy as np
import junco, junco.onnxruntime, junco.tflite
from junco import TensorType, ops

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
ENDLESS, ONCE, X = np.array(2**62), np.array(1), np.float32([1, 2])
model = junco.load("loop.onnx")

def press_soon():
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()

def loop_of(op):
    body = junco.Graph()
    body.input("turn", TensorType("int64", []))
    carried = body.input("x", TensorType("float32", [2]))
    body.output("goes on", body.constant(np.array(True)))
    body.output("y", body.add(op, carried))
    return ops.Loop(body, 1)
"""

# Each defines `run(turns)`, which negates X that many times.
RUNNERS = {
    "model": "run = lambda turns: model(turns, X)",
    "session": "session = junco.Session(model); run = lambda turns: session(turns, X)",
    "operator": "run = lambda turns: loop_of(ops.Unary('negate'))(turns, None, X)",
    "custom": """
        negate = ops.Custom("negate", lambda x: x, lambda x: -x)
        function = junco.Function(loop_of(negate), TensorType("int64", []), None, model.inputs[1])
        run = lambda turns: function(turns, X)""",
    "onnxruntime": """
        session = junco.onnxruntime.InferenceSession("loop.onnx")
        run = lambda turns: session.run(None, {"turns": turns, "x": X})[0]""",
    "tflite": """
        runner = junco.tflite.Interpreter("loop.tflite").get_signature_runner()
        run = lambda turns: runner(in0=np.array(turns > 1), in1=-X)["out"]""",
}


def tflite_loop():
    """It gives its second input, unless the first is true: then it never ends."""
    model, main, condition, body = subgraphs(3)
    like = [FLAG, ("FLOAT32", (2,))]
    condition.finish(*[condition.input(*kind) for kind in like][:1])
    flag, x = (body.input(*kind) for kind in like)
    body.finish(flag, body.add("NEG", [x], results=like[1:]))
    options = options_of("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2)
    _, y = main.add("WHILE", [main.input(*kind) for kind in like], options, like)
    main.finish(y, signature="loop")
    return packed(model)


@pytest.fixture
def run_script(tmp_path):
    nodes = """y = Loop(turns, "", x) <body = b (int64 i, bool go, float[2] a)
        => (bool on, float[2] b) { on = Identity(go) b = Neg(a) }>"""
    inputs = {"turns": np.array(0), "x": np.zeros(2, "float32")}
    (tmp_path / "loop.onnx").write_bytes(model_of(nodes, inputs))
    (tmp_path / "loop.tflite").write_bytes(tflite_loop())

    def run(*parts):
        script = tmp_path / "script.py"
        script.write_text("\n".join(map(textwrap.dedent, (PRELUDE, *parts))))
        done = subprocess.run(
            [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()

    return run


@pytest.mark.parametrize("runner", RUNNERS)
def test_ctrl_c_ends_a_run_and_the_next_one_works(runner, run_script):
    script = """
        for _ in range(2):
            try:
                press_soon()
                run(ENDLESS)
            except KeyboardInterrupt:
                print(run(ONCE))
            signal.signal(signal.SIGINT, signal.default_int_handler)  # as a notebook does"""
    assert run_script(RUNNERS[runner], script) == ["[-1. -2.]"] * 2


def test_the_programs_own_handler_decides(run_script):
    script = """
        def handle(*_):
            print("handled")
            if pressed.pop():
                raise LookupError
            press_soon()

        pressed = [True, False]
        signal.signal(signal.SIGINT, handle)
        try:
            press_soon()
            model(ENDLESS, X)
        except LookupError:
            print(model(ONCE, X))"""
    assert run_script(script) == ["handled", "handled", "[-1. -2.]"]


@pytest.mark.parametrize("turns", ["ONCE", "ENDLESS"])
@pytest.mark.parametrize("runner", ["model", "operator", "custom"])
def test_exit_is_clean_with_daemon_threads_in_a_run(runner, turns, run_script):
    script = f"""
        def work():
            while True:
                run({turns})

        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
        print("done")"""
    assert run_script(RUNNERS[runner], script) == ["done"]
