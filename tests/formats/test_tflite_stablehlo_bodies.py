"""LiteRT runs the windows and the scatter, and NumPy gives the other answers."""

import numpy as np
import pytest

from running import RefusedError, expect, run, seeded
from test_tflite_control import subgraphs
from tflite_models import options_of, packed, peer_results

X = seeded((3, 4, 5))
HALF = np.array(0.5, "float32")
FUNCTIONS = {
    "STABLEHLO_ADD": np.add,
    "STABLEHLO_MULTIPLY": np.multiply,
    "STABLEHLO_MAXIMUM": np.maximum,
    "STABLEHLO_MINIMUM": np.minimum,
}
BUILTINS = {"ADD": np.add, "MUL": np.multiply, "MAXIMUM": np.maximum, "MINIMUM": np.minimum}
LOGIC = {
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_OR": np.logical_or,
    "STABLEHLO_AND": np.logical_and,
    "STABLEHLO_OR": np.logical_or,
    "STABLEHLO_ADD": np.logical_or,
}


def kind_of(array):
    return array.dtype.name.upper()


def applying(builtin, order=(0, 1), options=None, kind=None):
    """A body is a function from its subgraph and the kind of its inputs to its output."""
    return lambda body, given: body.add(builtin, list(order), options, [(kind or given, ())])


def model_of(name, options, body, operands, results, pairs=1, is_open=False):
    model, main, inner = subgraphs(2)
    for _ in range(2 * pairs):
        inner.input(kind_of(operands[0]), ())
    inner.finish(body(inner, kind_of(operands[0])))
    inputs = [main.input(kind_of(x), x.shape) for x in operands]
    if is_open:
        main.graph.tensors[0].shapeSignature = [-1] * operands[0].ndim
    outputs = main.add(
        f"STABLEHLO_{name}", inputs, options, [(kind_of(y), y.shape) for y in results]
    )
    main.finish(*np.atleast_1d(outputs).tolist())
    return packed(model)


def check(name, options, body, operands, expected=None, shape=None, pairs=1):
    """With static shapes and with open ones. Without `expected`, LiteRT gives the answer."""
    if expected is None:
        like = np.zeros(shape, operands[0].dtype)
        expected = peer_results(model_of(name, options, body, operands, [like]), operands)
    for is_open in (False, True):
        model = model_of(name, options, body, operands, expected, pairs, is_open)
        expect(model, operands, expected)


def reducing(*axes):
    return options_of("StablehloReduceOptions", dimensions=list(axes), bodySubgraphIndex=1)


@pytest.mark.parametrize(("builtin", "function"), (FUNCTIONS | BUILTINS).items())
def test_reduce(builtin, function):
    expected = function.reduce(X, (0, 2), initial=HALF)
    check("REDUCE", reducing(2, 0), applying(builtin, (1, 0)), [X, HALF], [expected])


@pytest.mark.parametrize(("builtin", "function"), LOGIC.items())
def test_reduce_of_bools(builtin, function):
    x, first = seeded((9, 2), "bool"), np.array(function is np.logical_and)
    check("REDUCE", reducing(1), applying(builtin), [x, first], [function.reduce(x, 1)])


def test_reduce_to_a_wider_type_and_of_nothing():
    x = seeded((2, 9), "int8")
    expected = x.sum(1, "int32") + 3
    check("REDUCE", reducing(1), applying("ADD"), [x, np.array(3, "int8")], [expected])
    empty = np.zeros((2, 0), "float32")
    check("REDUCE", reducing(1), applying("MAXIMUM"), [empty, HALF], [np.full(2, HALF)])


def windows(**fields):
    return options_of("StablehloReduceWindowOptions", bodySubgraphIndex=1, **fields)


@pytest.mark.parametrize("builtin", FUNCTIONS)
def test_reduce_window(builtin):
    options = windows(
        windowDimensions=[1, 2, 3],
        windowStrides=[2, 1, 2],
        baseDilations=[1, 2, 1],
        windowDilations=[1, 3, 1],
        padding=[0, 0, 1, -1, 2, 1],
    )
    check("REDUCE_WINDOW", options, applying(builtin), [X, HALF], shape=(2, 4, 3))


def test_a_window_larger_than_its_input_gives_nothing():
    options, empty = windows(windowDimensions=[1, 1 << 60, 1]), X[:, :0]
    expect(
        model_of("REDUCE_WINDOW", options, applying("ADD"), [X, HALF], [empty]), [X, HALF], [empty]
    )


def scattering(window, inserted, moved, vector_axis):
    return options_of(
        "StablehloScatterOptions",
        updateWindowDims=window,
        insertedWindowDims=inserted,
        scatterDimsToOperandDims=moved,
        indexVectorDim=vector_axis,
        updateComputationSubgraphIndex=1,
    )


@pytest.mark.parametrize("builtin", [*FUNCTIONS, None])
def test_scatter(builtin):
    body = applying(builtin) if builtin else lambda *_: 1
    corners = np.array([[[0, 2], [1, 0], [2, 1]], [[0, 1], [1, 0], [0, 9]]])
    operands = [X, corners, seeded((2, 3, 2, 5))]
    check("SCATTER", scattering([2, 3], [0], [1, 0], 2), body, operands, shape=X.shape)


def test_scatter_leaves_out_single_elements():
    starts, updates = np.array([-1, 4, 1], "int32"), seeded((2, 3, 2))
    expected = np.pad(X, [(0, 0), (0, 0), (1, 1)])
    for i, start in enumerate(starts + 1):
        expected[:2, 0, start : start + 2] += updates[:, i]
    options = scattering([0, 2], [1], [2], 1)
    check("SCATTER", options, applying("ADD"), [X, starts, updates], [expected[..., 1:-1]])


def test_scatter_of_bools():
    x, rows, updates = np.zeros((3, 4), bool), np.array([[2, 2]]), seeded((2, 4), "bool")
    expected = x.copy()
    expected[2] = updates.any(0)
    options = scattering([1], [0], [0], 0)
    check("SCATTER", options, applying("STABLEHLO_OR"), [x, rows, updates], [expected])


def comparing(direction, order=(0, 1)):
    options = options_of("StablehloCompareOptions", comparisonDirection=direction)
    return applying("STABLEHLO_COMPARE", order, options, "BOOL")


SORT = options_of("StablehloSortOptions", dimension=-2, isStable=True, comparatorSubgraphIndex=1)


@pytest.mark.parametrize(
    ("body", "sign"),
    [
        (comparing(5), 1),
        (comparing(3), -1),
        (comparing(3, (1, 0)), 1),
        (applying("LESS", (1, 0), kind="BOOL"), -1),
        (applying("GREATER", kind="BOOL"), -1),
    ],
)
def test_sort_is_stable(body, sign):
    operands = [np.round(X), seeded(X.shape, "int32")]
    order = np.argsort(sign * operands[0], 1, kind="stable")
    expected = [np.take_along_axis(x, order, 1) for x in operands]
    check("SORT", SORT, body, operands, expected, pairs=2)


def twice(body, kind):
    return body.add("ABS", [applying("ADD")(body, kind)], None, [(kind, ())])


RELU = options_of("AddOptions", fusedActivationFunction=1)
ROWS = scattering([1, 2], [0], [0], 1)


@pytest.mark.parametrize(
    ("name", "options", "body", "operands", "reason"),
    [
        ("REDUCE", reducing(0), applying("SUB"), [X, HALF], "a body of SUB"),
        ("REDUCE", reducing(0), twice, [X, HALF], "one operator, but has 2"),
        ("REDUCE", reducing(0), applying("ADD", (0, 0)), [X, HALF], "first two inputs"),
        ("REDUCE", reducing(0), applying("ADD", options=RELU), [X, HALF], "fused activation"),
        ("REDUCE", reducing(0), applying("ADD"), [X, X, HALF, HALF], "several inputs"),
        ("REDUCE", reducing(0), applying("STABLEHLO_OR"), [np.arange(3), np.array(0)], "for bool"),
        ("REDUCE_WINDOW", windows(windowStrides=[1, 0, 1]), applying("ADD"), [X, HALF], "positive"),
        ("SCATTER", ROWS, lambda *_: 0, [X, np.arange(3), X], "one operator, but has 0"),
        ("SCATTER", ROWS, applying("ADD"), [X, np.arange(1), X], "index vectors of shape"),
        ("SORT", SORT, comparing(4), [X], "less-than or greater-than"),
    ],
)
def test_refusals(name, options, body, operands, reason):
    with pytest.raises(RefusedError, match=reason):
        run(model_of(name, options, body, operands, operands[:1]), operands)
