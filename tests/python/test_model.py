"""Loading, calling, sharing and pickling models."""

import gc
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import junco
from junco import TensorType, ops
from onnx_models import model_of
from running import run, seeded
from tflite_models import packed
from tflite_subgraphs import X, counter_with_two_signatures

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
PICKLES = Path(__file__).parents[1] / "data" / "pickled-v1"
A, B = seeded((2, 3)), seeded((2, 3), seed=1)
TWO = model_of("sum = Add(self, b)\n gap = Sub(self, b)", {"self": A, "b": B}, None, "sum gap")


def echo(dtype="float32", shape=None, quantization=None):
    graph = junco.Graph()
    graph.output("y", graph.input("x", TensorType(dtype, shape, quantization)))
    return junco.Model(graph)


class Exported:
    """Offers nothing but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("as_source", [Path, str, Path.read_bytes])
def test_a_model_gives_what_the_command_does(as_source):
    model = junco.load(as_source(DEMO), threads=1)
    image = seeded(model.inputs[0].shape, "uint8")
    assert_array_equal(model(image), run(DEMO.read_bytes(), [image])[0], strict=True)
    assert (model.threads, model.isa) == (1, junco.available_isas()[-1])
    assert model.precision == "f32"
    assert model.inputs[0].quantization.scale == pytest.approx(1 / 255)
    assert "uint8[1,48,48,3]) -> (" in repr(model)


def test_precisions_are_those_of_the_instruction_set():
    for precision in junco.available_precisions():
        assert junco.load(TWO, precision=precision).precision == precision
    assert junco.available_precisions("portable") == ["f32"]
    with pytest.raises(junco.Unsupported, match="it has f32"):
        junco.load(TWO, isa="portable", precision="f16")


@pytest.mark.integration
def test_a_model_runs_on_an_opencl_device():
    device = junco.opencl_devices()[0]
    assert device.compute_units > 0
    for choice in (0, device.name):
        model = junco.load(TWO, backends="opencl", strict=True, device=choice)
        assert_array_equal(model(A, B), [A + B, A - B])
        assert model.warnings == []
    (warning,) = junco.load(TWO, backends="opencl,cpu", device="abacus").warnings
    assert 'no device "abacus"' in warning


def test_inputs_and_outputs_go_by_position_or_name():
    model = junco.load(TWO)
    for outputs in (model(A, B), model(A, b=B), model(b=B, self=A), model({"b": B, "self": A})):
        total, gap = outputs
        assert_array_equal([total, gap, outputs["gap"]], [A + B, A - B, A - B])
        assert list(dict(outputs)) == ["sum", "gap"]
    assert_array_equal(pickle.loads(pickle.dumps(outputs))["sum"], A + B)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "array",
    [A, A.T, A[:, ::2], A[::-1], np.broadcast_to(A, (2, 2, 3)), unaligned(A), A[:0], A[0, 0, ...]],
)
@pytest.mark.parametrize("wrap", [np.asarray, memoryview, Exported])
def test_any_layout_gives_the_same_tensor(array, wrap):
    assert_array_equal(echo()(wrap(array)), array, strict=True)


@pytest.mark.parametrize("value", [A.astype(">f4"), A.tolist(), A[0, 0], 0.5, 3])
def test_other_values_need_no_warning(value, recwarn):
    assert_array_equal(echo()(value), np.float32(value), strict=True)
    assert not recwarn


@pytest.mark.parametrize("wrap", [np.asarray, Exported])
@pytest.mark.parametrize("is_writable", [True, False])
def test_a_contiguous_input_is_not_copied(wrap, is_writable):
    graph = junco.Graph()
    graph.output("y", graph.add(ops.ArgMax(), graph.input("x", TensorType("float32", [None]))))
    model, large = junco.Model(graph), np.arange(10**6, dtype="float32")
    large.flags.writeable = is_writable
    tracemalloc.start()
    assert model(wrap(large)) == 10**6 - 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < large.nbytes / 10


def test_outputs_are_the_callers_own():
    model, x = echo(), A.copy()
    references = sys.getrefcount(x)
    first, second = model(x), model(x)
    first += 1
    del model
    gc.collect()
    assert_array_equal([x, second, first], [A, A, A + 1])
    assert sys.getrefcount(x) == references


@pytest.mark.parametrize(
    ("model", "given", "expected", "notice"),
    [
        (echo(), np.float64([0.1]), np.float32([0.1]), "converted float64 to float32"),
        (echo("int32"), np.int64([7]), np.int32([7]), "converted int64 to int32"),
        (
            echo("uint8", None, junco.Quantization(0.5, 10)),
            np.float64([2]),
            np.uint8([14]),
            "quant",
        ),
    ],
)
def test_a_change_of_type_is_pointed_out_at_the_call(model, given, expected, notice):
    with pytest.warns(UserWarning, match=notice) as caught:
        assert_array_equal(model(given), expected, strict=True)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("wrap", [list, tuple, np.array])
@pytest.mark.parametrize(
    ("given", "expected", "notice"),
    [
        ([1, 2], [1, 2], "converted int64 to int8, as stored values"),
        ([1.0, 64.0], [2, 127], "quantized float64 to int8$"),
        ([-np.inf, 1.0, 300.0], [-128, 2, 127], "clamped 2 of 3 values"),
    ],
)
def test_a_quantized_input_says_how_it_took_a_list_or_an_array(wrap, given, expected, notice):
    with pytest.warns(UserWarning, match=notice):
        assert echo("int8", None, junco.Quantization(0.5))(wrap(given)).tolist() == expected


@pytest.mark.parametrize(
    "quantization",
    [
        junco.Quantization([1, 1, 10, 10], axis=1),
        junco.Quantization([1, 10], axis=1, block_size=2),
    ],
)
def test_each_value_is_clamped_by_its_own_scale(quantization):
    with pytest.warns(UserWarning, match="clamped 1 of 4"):
        stored = echo("int8", (1, 4), quantization)([[100.0, 200.0, 200.0, 1000.0]])
    assert stored.tolist() == [[100, 127, 20, 100]]


def test_bfloat16_passes_as_float32():
    assert_array_equal(echo("bfloat16")(np.float32([1.001])), np.float32([1]), strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: echo("int8")(np.int64([1, 200])), r"element \[1\] is 200"),
        (lambda: echo("uint64")(np.int64([-1])), "is -1"),
        (lambda: echo("int32")([0.5]), "is 0.5"),
        (lambda: echo()(np.int64([2**24 + 1])), "cannot be converted"),
        (lambda: echo()(np.float64([1e39])), "cannot be converted"),
        (lambda: echo("int8", None, junco.Quantization(1))([np.nan]), "NaN"),
        (lambda: echo()("text"), 'input "x": expected numbers, found str'),
        (lambda: echo()(None), "found NoneType"),
        (lambda: echo()([[1], [2, 3]]), "cannot take list"),
        (lambda: echo()(np.complex64([1])), "complex64"),
        (lambda: echo(shape=(3,))(A), r"expected float32\[3\], got float32\[2,3\]"),
        (lambda: junco.load(TWO)(A), r"missing inputs: b: float32\[2,3\]"),
        (lambda: junco.load(TWO)(A, B, A), "expected 2 inputs, got 3"),
        (lambda: junco.load(TWO)(A, self=B), "given twice"),
        (lambda: junco.load(TWO)(slef=A, b=B), "did you mean 'self'"),
        (lambda: junco.load(TWO, threads="many"), "threads cannot be 'many'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(junco.BadInput, match=message):
        call()


@pytest.mark.parametrize(
    ("source", "ours", "pythons"),
    [
        ("gone \udcff.onnx", junco.FileError, OSError),
        (b"junk", junco.InvalidModel, ValueError),
        (model_of("y = com.microsoft.No(x)", {"x": A}), junco.Unsupported, NotImplementedError),
    ],
)
def test_exceptions_mirror_those_of_cpp(source, ours, pythons):
    with pytest.raises(ours) as caught:
        junco.load(source)
    assert isinstance(caught.value, junco.Error)
    assert isinstance(caught.value, pythons)
    assert type(pickle.loads(pickle.dumps(caught.value))) is ours


def test_an_unknown_option_is_a_type_error():
    with pytest.raises(TypeError, match="no option 'thread'"):
        junco.load(TWO, thread=1)


def test_many_threads_call_one_model():
    model = junco.load(DEMO)
    images = [seeded((1, 48, 48, 3), "uint8", seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(model, images * 40)), [model(x) for x in images] * 40)


def test_other_threads_run_during_a_call():
    """With so long an interval, the GIL changes hands only where it is let go."""
    model, image = junco.load(DEMO, backends="reference"), seeded((1, 48, 48, 3), "uint8")
    go, seen = threading.Event(), []
    watcher = threading.Thread(target=lambda: go.wait() and seen.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        watcher.start()
        go.set()
        assert any(model(image) is not None and seen for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


def test_state_and_signatures_need_a_session():
    model = junco.load(packed(counter_with_two_signatures()))
    assert (model.has_state, model.signatures) == (True, ("add", "scale"))
    with pytest.raises(junco.BadInput, match="Session"):
        model(X)
    session = junco.Session(model)
    assert_allclose([session(X), session(in0=X), junco.Session(model)(X)], [2 * X, 3 * X, 2 * X])
    session.select("scale")
    assert_allclose(session(X), 3 * X * X)
    session.reset()
    assert_allclose(session(X), X * X)


def test_a_profile_shows_what_a_new_shape_cost():
    model = junco.load(model_of("y = Softmax(x)", {"x": seeded((2, 3))}, is_dynamic=True))
    first, second, again = (model.profile(seeded((2, n)), runs=2) for n in (5, 6, 6))
    counts = [(len(p.warm_up.compiles), len(p.warm_up.binds)) for p in (first, second, again)]
    assert counts == [(1, 0), (0, 1), (0, 0)]
    ((run_start, run_end),), ((start, end),) = second.warm_up.runs, second.warm_up.binds
    assert run_start <= start < end <= run_end
    assert second.binds == second.compiles == ()
    assert str(first).endswith("us compiling")
    assert str(second).endswith("us binding")
    assert str(second.warm_up).endswith("%  binding")
    assert "warm-up" not in str(again)


def test_a_profile_has_each_call_of_each_step():
    profile = junco.load(DEMO).profile(seeded((1, 48, 48, 3), "uint8"), runs=3)
    assert len(profile.runs) == 3
    assert {len(step.calls) for step in profile.steps} == {3}
    assert sum(step.integer_products for step in profile.steps) > 10**6
    assert profile.steps[0].inputs[0].shape == (1, 48, 48, 3)
    assert len(str(profile).splitlines()) == len(profile.steps) + 1


@pytest.mark.parametrize("is_external", [False, True])
def test_a_pickle_needs_no_file(is_external, tmp_path):
    weights = seeded((3, 400))
    proto = onnx.load_from_string(model_of("y = MatMul(x, w)", {"x": A}, {"w": weights}))
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=is_external, location="w")
    model = junco.load(tmp_path / "m.onnx", threads=3)
    stored = pickle.dumps(model)
    for file in tmp_path.iterdir():
        file.unlink()
    again = pickle.loads(stored)
    assert_array_equal(again(x=A), model(A))
    assert again.threads == 3
    with pytest.raises(junco.FileError, match="changed or gone"):
        pickle.dumps(model)


def test_bytes_need_a_folder_for_their_external_data(tmp_path):
    weights = seeded((3, 400))
    proto = onnx.load_from_string(model_of("y = MatMul(x, w)", {"x": A}, {"w": weights}))
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=True, location="w")
    content = (tmp_path / "m.onnx").read_bytes()
    with pytest.raises(junco.Error, match="folder"):
        junco.load(content)
    model = junco.load(content, data_folder=tmp_path)
    assert_allclose(pickle.loads(pickle.dumps(model))(A), A @ weights, atol=1e-5)


def test_a_pickle_keeps_a_signature_or_a_graph():
    scale = junco.load(packed(counter_with_two_signatures())).signature("scale")
    assert_allclose(junco.Session(pickle.loads(pickle.dumps(scale)))(X), X * X)
    assert_array_equal(pickle.loads(pickle.dumps(echo()))(A), A)


def test_a_pickle_of_the_first_release_loads():
    model = pickle.loads((PICKLES / "double.pickle").read_bytes())
    assert_array_equal(model(np.float32([1, 2])), [2, 4])
    assert model.threads == 1
