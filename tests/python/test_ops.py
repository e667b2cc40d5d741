"""The operators against NumPy, and the graph builder."""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps
from numpy.testing import assert_allclose, assert_array_equal

import junco
from junco import Quantization, Quantized, TensorType, ops
from onnx_models import model_of
from running import seeded

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, of overflow and NaN

DTYPES = st.sampled_from(["float32", "float64", "int8", "uint8", "int16", "int32", "int64"])
SHAPES = nps.array_shapes(max_dims=4, max_side=6)
MODERATE = st.floats(-8, 8, width=32)


@st.composite
def arrays(draw, dtypes=DTYPES, shapes=SHAPES, elements=None):
    """In either order of axes. No float is so small that a product of two would be flushed."""
    dtype = np.dtype(draw(dtypes) if isinstance(dtypes, st.SearchStrategy) else dtypes)
    array = draw(nps.arrays(dtype, shapes, elements=elements))
    if dtype.kind == "f":
        array = np.where(np.abs(array) < 1e-15, 0, array).astype(dtype)
    return np.array(array, order=draw(st.sampled_from("CF")))


def axes_of(x):
    return st.integers(-x.ndim, x.ndim - 1)


def assert_same(actual, expected):
    assert_array_equal(actual, np.asarray(expected), strict=True)


@pytest.mark.parametrize(
    ("op", "function"),
    [
        (ops.Binary("add"), np.add),
        (ops.Binary("subtract"), np.subtract),
        (ops.Binary("maximum"), np.maximum),
        (ops.Binary("minimum"), np.minimum),
        (ops.Multiply(), np.multiply),
        (ops.Compare("less"), np.less),
        (ops.Compare("not_equal"), np.not_equal),
    ],
    ids=repr,
)
@given(data=st.data())
def test_broadcasting_operators(op, function, data):
    dtype = data.draw(DTYPES)
    shapes = data.draw(nps.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0))
    a, b = (data.draw(arrays(dtype, shape)) for shape in shapes.input_shapes)
    assert_same(op(a, b), function(a, b))


@pytest.mark.parametrize("kind", ["abs", "exp", "tanh", "sqrt", "floor", "round", "sin", "log1p"])
@given(x=arrays("float32", elements=MODERATE))
def test_functions(kind, x):
    assert_allclose(ops.Unary(kind)(x), getattr(np, kind)(x), rtol=1e-5, atol=1e-6)


@given(x=arrays(), keep=st.booleans(), data=st.data())
def test_extremes(x, keep, data):
    axis = data.draw(axes_of(x))
    assert_same(ops.ArgMax(axis, keep_axis=keep)(x), np.argmax(x, axis, keepdims=keep))
    assert_same(ops.ArgMin(axis, index_type=np.int32)(x), np.argmin(x, axis).astype("int32"))
    assert_same(ops.Reduce("max", [axis], keep_axes=keep)(x), np.max(x, axis, keepdims=keep))


@given(x=arrays(), data=st.data())
def test_movement(x, data):
    axis = data.draw(axes_of(x))
    order = data.draw(st.permutations(range(x.ndim)))
    indices = data.draw(arrays("int64", st.just((2, 3)), st.integers(0, x.shape[axis] - 1)))
    pads = data.draw(arrays("int64", st.just((x.ndim, 2)), st.integers(0, 2)))
    assert_same(ops.Transpose(order)(x), x.transpose(order))
    assert_same(ops.Concat(axis)(x, x), np.concatenate([x, x], axis))
    assert_same(ops.Gather(axis)(x, indices), np.take(x, indices, axis))
    assert_same(ops.Pad(pads.ravel(), "edge")(x), np.pad(x, pads, "edge"))
    assert_same(ops.NonZero()(x), np.argwhere(x))


@given(x=arrays(), data=st.data())
def test_slices(x, data):
    bound, step = st.integers(-8, 8), st.integers(-3, 3).filter(bool)
    items = [data.draw(st.builds(slice, bound, bound, step)) for _ in x.shape]
    op = ops.Slice(*([getattr(item, part) for item in items] for part in ("start", "stop", "step")))
    assert_same(op(x), x[tuple(items)])


@given(base=arrays("int32"), data=st.data())
def test_scatter_adds_duplicates(base, data):
    rows = data.draw(arrays("int64", st.just((5, 1)), st.integers(0, len(base) - 1)))
    updates = data.draw(arrays("int32", st.just((5, *base.shape[1:]))))
    expected = base.copy()
    np.add.at(expected, rows[:, 0], updates)
    assert_same(ops.ScatterNd("add")(base, rows, updates), expected)


@given(sizes=st.tuples(*[st.integers(1, 20)] * 3), data=st.data())
def test_a_prepared_product(sizes, data):
    m, k, n = sizes
    a, b = (data.draw(arrays("float32", st.just(shape), MODERATE)) for shape in [(m, k), (k, n)])
    op = ops.MatMul(activation=ops.Activation("clamp", 0, np.inf))
    product = junco.Function(op, TensorType("float32", (None, k)), b, None)
    assert_allclose(product(a), np.maximum(np.float64(a) @ b, 0), atol=1e-3)


@given(x=arrays("float32", elements=MODERATE), zero_point=st.integers(-128, 127))
def test_quantized_values_carry_their_scales(x, zero_point):
    quantization = Quantization(0.05, zero_point)
    result = ops.Quantize(junco.Encoding("int8", quantization))(x)
    stored = np.clip(np.round(x / np.float32(0.05)) + zero_point, -128, 127).astype("int8")
    assert_same(result.values, stored)
    assert result.quantization == quantization
    assert_same(ops.Dequantize()(result), (np.float32(stored) - zero_point) * np.float32(0.05))


def test_scales_along_an_axis_and_several_results():
    weights = Quantized(np.int8([[1, 2], [3, 4]]), Quantization([1, 10], axis=0))
    values, indices = ops.TopK(count=1)(ops.Dequantize()(weights))
    assert (values.tolist(), indices.tolist()) == ([[2], [40]], [[1], [1]])
    assert ops.Reshape([4])(Quantized(weights.values, Quantization(2))).quantization.scale == 2


def test_every_operator_is_bound_with_its_documents():
    header = (Path(__file__).parents[2] / "include" / "junco" / "op.hpp").read_text()
    names = re.findall(r"\w+", re.search(r"using Operators =\s+TypeList<(.*?)>", header, re.S)[1])
    for name in set(names) - {"Custom"}:
        op = getattr(ops, name)()
        assert repr(op) == f"{name}()"
        assert op.__doc__.startswith("("), name
        with pytest.raises(junco.BadInput, match=r"operand|graph"):  # so its defaults were read
            op()
    assert repr(ops.Conv(strides=[2, 2])) == "Conv(strides=[2, 2])"
    assert dataclasses.replace(ops.Softmax(), axis=0).beta == 1


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (ops.Unary("tan h"), "Unary.kind: expected one of identity, clamp"),
        (ops.ArgMax(axis=1.5), "ArgMax.axis: it cannot be 1.5"),
        (ops.Reshape("ab"), "Reshape.shape"),
        (ops.Cast("float31"), "expected an element type"),
        (ops.ArgMax(axis=3), "axis 3"),
    ],
)
def test_bad_attributes(op, message):
    with pytest.raises(junco.BadInput, match=message):
        op(np.ones(2))


def test_a_graph_with_a_loop_and_state_saves_and_runs(tmp_path):
    vector = TensorType("float32", [2])
    body = junco.Graph()
    body.input("turn", TensorType("int64", []))
    body.output("go", body.constant(True))
    body.output("next", body.add(ops.Multiply(), body.input("x", vector), np.float32(2)))
    graph = junco.Graph()
    total = graph.state("total", np.zeros(2, "float32"))
    doubled = graph.add(ops.Loop(body, carried=1), 3, None, graph.input("x", vector))
    graph.update(total, updated := graph.add(ops.Binary(), total, doubled, name="sum"))
    graph.output("y", updated)
    assert graph.type(total) == vector
    assert repr(graph).startswith("<junco.Graph (x: float32[2]) -> (y: ")

    graph.save(tmp_path / "loop.onnx")
    session = junco.Session(junco.Model(junco.Graph.load(tmp_path / "loop.onnx")))
    assert [session([1, 2]).tolist() for _ in range(2)] == [[8, 16], [16, 32]]
    with pytest.raises(junco.InvalidModel, match="does not belong"):
        body.output("stray", total)


def test_a_loaded_graph_can_be_added_to():
    graph = junco.Graph.load(model_of("y = Neg(x)", {"x": seeded((3,))}))
    graph.output("best", graph.add(ops.ArgMax(), *graph.output_values))
    assert junco.Model(graph)([3, 1, 2])["best"] == 1


def test_a_python_function_stands_in_for_a_missing_operator():
    x = seeded((2, 3))
    file = model_of("y = com.microsoft.Roll <shift = 2> (x)", {"x": x})
    roll = ops.Custom("com.microsoft.Roll", lambda x, shift: x, lambda x, shift: np.roll(x, shift))
    assert_same(junco.load(file, operators=[roll])(x), np.roll(x, 2))
    assert_same(dataclasses.replace(roll, attributes={"shift": 1})(x), np.roll(x, 1))

    def session_with(run):
        return junco.Session(junco.load(file, operators=[dataclasses.replace(roll, run=run)]))

    with pytest.raises(ZeroDivisionError):
        session_with(lambda x, shift: 1 / 0)(x)
    with pytest.raises(junco.BadInput, match=r"expected shape \[2,3\], got \[3\]"):
        session_with(lambda x, shift: x[0])(x)
    session = session_with(lambda x, shift: session(x))
    with pytest.raises(junco.BadInput, match="already running"):
        session(x)


def test_a_type_checker_sees_the_package(tmp_path):
    (tmp_path / "use.py").write_text(
        "import junco\n"
        "junco.ops.Pool(kind='average', window=[2, 2])\n"
        "junco.ops.Pool(kind='mean')\n"
        "junco.load('m.onnx', threads='2')\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "use.py"]
    found = {"MYPYPATH": str(Path(junco.__file__).parents[1])}
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=found)
    assert re.findall(r"^use.py:(\d+): error", done.stdout, re.M) == ["3", "4"], done.stdout
