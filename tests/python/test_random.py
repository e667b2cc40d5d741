"""Random operators: fresh numbers by default, and the same ones for a seed."""

import multiprocessing
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import junco
import junco.onnxruntime as ort
import junco.tflite
from onnx_models import model_of
from tflite_models import options_of, packed
from tflite_subgraphs import subgraphs

X = np.zeros(4, "float32")
ONNX = model_of(
    "free = RandomUniformLike(x)\n fixed = RandomUniformLike<seed=5.0>(x)",
    {"x": X},
    outputs="free fixed",
)
IN_A_LOOP = model_of(
    """free, fixed = Loop(turns, "") <body = b (int64 i, bool go) => (bool on, float[4] u,
        float[4] v) { on = Identity(go) u = RandomNormalLike(x) v = RandomNormalLike<seed=5.0>(x)
    }>""",
    {"x": X},
    {"turns": np.array(2)},
    outputs="free fixed",
)


def tflite_noise():
    model, main = subgraphs(1)
    x, shape = main.input(), main.constant(np.int32([4]))
    seeds = [None, options_of("RandomOptions", seed=1, seed2=2)]
    main.finish(*(main.add("ADD", [x, main.add("RANDOM_UNIFORM", [shape], s)]) for s in seeds))
    return packed(model)


def all_differ(arrays):
    rows = np.concatenate([np.reshape(array, (-1, len(X))) for array in arrays])
    return len(np.unique(rows, axis=0)) == len(rows)


@pytest.fixture(params=["onnx", "loop", "tflite", "saved"])
def content(request, tmp_path):
    if request.param == "saved":
        junco.Graph.load(ONNX).save(tmp_path / "saved.onnx")
        return (tmp_path / "saved.onnx").read_bytes()
    return {"onnx": ONNX, "loop": IN_A_LOOP, "tflite": tflite_noise()}[request.param]


def test_only_an_operator_with_its_own_seed_repeats(content):
    model = junco.load(content)
    assert not model.has_state
    streams = [model, junco.Session(model), junco.load(content), pickle.loads(pickle.dumps(model))]
    runs = np.array([[stream(X), stream(X)] for stream in streams])
    assert all_differ(runs[:, :, 0])
    assert all_differ(runs[0, :, 1])
    assert (runs[:, :, 1] == runs[0, :, 1]).all()


def test_a_seed_fixes_the_others(content):
    model = junco.load(content, seed=7)
    expected = [model(X), model(X)]
    for stream in (junco.Session(model), pickle.loads(pickle.dumps(model))):
        assert_array_equal([stream(X), stream(X)], expected)
    free, fixed = junco.load(content, seed=8)(X)
    assert all_differ([free, expected[0][0], expected[1][0]])
    assert_array_equal(fixed, expected[0][1])


@pytest.mark.parametrize("seed", [None, 7])
def test_a_reset_repeats_only_what_has_a_seed(seed):
    session = junco.Session(junco.load(ONNX, seed=seed))
    before = session(X)
    session.reset()
    after = session(X)
    assert np.array_equal(before[0], after[0]) == (seed is not None)
    assert_array_equal(before[1], after[1])


def test_a_saved_file_holds_no_seed(tmp_path):
    for name, seed in (("a", None), ("b", 7)):
        junco.Graph.load(ONNX, seed=seed).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_variables_random_first_value_is_drawn_at_each_load():
    model, main, initializer = subgraphs(2)
    main.add("CALL_ONCE", [], options_of("CallOnceOptions", initSubgraphIndex=1), [])
    noise = initializer.add("RANDOM_UNIFORM", [initializer.constant(np.int32([4]))])
    initializer.add("ASSIGN_VARIABLE", [initializer.handle(), noise], results=[])
    main.finish(main.add("READ_VARIABLE", [main.handle()]))
    drawn = [junco.load(packed(model), seed=seed)() for seed in (None, None, 7, 7)]
    assert all_differ(drawn[:3])
    assert_array_equal(drawn[2], drawn[3])


def test_a_failed_call_does_not_start_the_numbers_again():
    model = junco.load(ONNX, seed=7)
    first = model(X)
    with pytest.raises(junco.BadInput):
        model(X[:2])
    assert all_differ([first, model(X)])


def test_calls_at_one_time_do_not_draw_alike():
    together = threading.Barrier(3)
    wait = junco.ops.Custom("com.microsoft.Wait", lambda x: x, lambda x: [together.wait(60), x][1])
    nodes = "noise = RandomUniformLike<seed=5.0>(x)\n y = com.microsoft.Wait(noise)"
    model = junco.load(model_of(nodes, {"x": X}), operators=[wait])
    with ThreadPoolExecutor(3) as pool:
        assert all_differ(pool.map(model, [X] * 3))


def test_children_of_a_fork_draw_their_own_numbers():
    model, context = junco.load(ONNX), multiprocessing.get_context("fork")
    model(X)
    queue = context.Queue()
    for _ in range(2):
        context.Process(target=lambda: queue.put(model(X)[0]), daemon=True).start()
    assert all_differ([queue.get(timeout=120), queue.get(timeout=120), model(X)[0]])


def test_the_stand_ins_draw_fresh_numbers():
    drawn = [ort.InferenceSession(ONNX).run(["free"], {"x": X}) for _ in range(2)]
    for _ in range(2):
        interpreter = junco.tflite.Interpreter(model_content=tflite_noise())
        interpreter.allocate_tensors()
        interpreter.invoke()
        drawn.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
    assert all_differ(drawn)
