"""LiteRT runs few of these, so NumPy gives most answers."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from running import RefusedError, expect, run, seeded
from tflite_models import Operand, check, constant, model_of, options_of

X, Y = seeded((2, 3, 4)), seeded((2, 3, 4), seed=1)
A, B = seeded((9,), "int32"), np.arange(1, 10, dtype="int32")


def check_as(expected, name, operands, table=None, **fields):
    options = table and options_of(f"Stablehlo{table}Options", **fields)
    model, inputs = model_of(f"STABLEHLO_{name}", operands, [Operand(expected)], options)
    expect(model, inputs, [expected])


ELEMENTWISE = {
    "ABS": (np.abs, X),
    "CBRT": (np.cbrt, X),
    "COSINE": (np.cos, X),
    "EXPONENTIAL": (np.exp, X),
    "FLOOR": (np.floor, X),
    "LOG": (np.log, abs(X)),
    "LOGISTIC": (lambda x: 1 / (1 + np.exp(-x)), X),
    "NEGATE": (np.negative, A),
    "RSQRT": (lambda x: x**-0.5, abs(X)),
    "TANH": (np.tanh, X),
    "ADD": (np.add, A, B),
    "AND": (np.bitwise_and, X > 0, Y > 0),
    "DIVIDE": (np.divide, X, Y),
    "MAXIMUM": (np.maximum, X, Y),
    "MINIMUM": (np.minimum, X, Y),
    "MULTIPLY": (np.multiply, A, B),
    "OR": (np.bitwise_or, A, B),
    "POWER": (np.power, abs(X), Y),
    "REMAINDER": (np.fmod, A, B),
    "SHIFT_LEFT": (np.left_shift, A, B),
    "SUBTRACT": (np.subtract, X, Y),
    "CLAMP": (lambda low, x, high: np.clip(x, low, high), -abs(Y), X, np.array(0.5, "float32")),
    "SELECT": (np.where, X > Y, X, Y),
    "CONVERT": (lambda x: x.astype("int8"), X * 9),
    "RESHAPE": (lambda x: x.reshape(4, 6), X),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_without_options(name):
    function, *operands = ELEMENTWISE[name]
    check_as(function(*operands), name, operands)


def test_compare():
    x, y = np.round(X), np.round(Y)
    for direction, expected in enumerate([x == y, x != y, x >= y, x > y, x <= y, x < y]):
        check_as(expected, "COMPARE", [x, y], "Compare", comparisonDirection=direction)


def test_movement():
    check_as(X.transpose(2, 0, 1), "TRANSPOSE", [X], "Transpose", permutation=[2, 0, 1])
    check_as(np.concatenate([X, Y], 1), "CONCATENATE", [X, Y], "Concatenate", dimension=1)
    bounds = {"startIndices": [1, 0, 1], "limitIndices": [2, 3, 4], "strides": [1, 2, 2]}
    check_as(X[1:, ::2, 1::2], "SLICE", [X], "Slice", **bounds)
    spread = np.tile(X[0].T[:, None], (1, 5, 1))
    check_as(spread, "BROADCAST_IN_DIM", [X[0]], "BroadcastInDim", broadcastDimensions=[2, 0])
    check_as(np.indices((2, 3, 4), "float32")[1], "IOTA", [], "Iota", iotaDimension=1)


def test_dynamic_slices_are_moved_to_fit():
    starts = [np.array(start, "int32") for start in (-1, 9, 1)]
    check_as(X[:1, 1:, 1:3], "DYNAMIC_SLICE", [X, *starts], "DynamicSlice", sliceSizes=[1, 2, 2])
    expected = X.copy()
    expected[:1, 1:] = Y[:1, :2]
    check_as(expected, "DYNAMIC_UPDATE_SLICE", [X, Y[:1, :2], *starts])


def test_a_slice_larger_than_its_input_is_refused():
    options = options_of("StablehloDynamicSliceOptions", sliceSizes=[10])
    with pytest.raises(RefusedError, match="must fit in"):
        run(*model_of("STABLEHLO_DYNAMIC_SLICE", [A, constant(0)], [Operand(A)], options))


def test_pad():
    pads = {
        "edgePaddingLow": [1, -1, 0],
        "edgePaddingHigh": [0, 2, -2],
        "interiorPadding": [0, 2, 1],
    }
    options = options_of("StablehloPadOptions", **pads)
    check("STABLEHLO_PAD", [X, constant(7, "float32")], options=options)


def test_gather():
    rows = np.array([[2, 7], [-1, 1]])
    fields = {"collapsedSliceDims": [0], "startIndexMap": [0], "indexVectorDim": 2}
    expected = X[0][rows.clip(0, 2)]
    check_as(
        expected, "GATHER", [X[0], rows], "Gather", offsetDims=[2], sliceSizes=[1, 4], **fields
    )

    corners = np.array([[3, 0, 1], [0, 1, 1]], "int32")
    fields = {"collapsedSliceDims": [0], "startIndexMap": [2, 0], "indexVectorDim": 0}
    expected = np.stack([X[0, :2, 2:], X[1, :2, :2], X[1, :2, 1:3]], 1)
    fields |= {"offsetDims": [0, 2], "sliceSizes": [1, 2, 2]}
    check_as(expected, "GATHER", [X, corners], "Gather", **fields)


def test_dot_general():
    other = seeded((5, 2, 3))
    axes = {"lhsBatchingDimensions": [1], "rhsBatchingDimensions": [2]}
    axes |= {"lhsContractingDimensions": [0], "rhsContractingDimensions": [1]}
    check_as(np.einsum("kbm,nkb->bmn", X, other), "DOT_GENERAL", [X, other], "DotGeneral", **axes)


def test_convolution():
    kernel = seeded((2, 3, 5))  # taps, inputs, outputs
    spaced = np.zeros((2, 3, 9), "float32")
    spaced[..., 2::2] = X
    windows = np.lib.stride_tricks.sliding_window_view(spaced[..., :-1], 4, 2)[:, :, ::2, ::3]
    fields = {
        "windowStrides": [2],
        "padding": [2, -1],
        "lhsDilation": [2],
        "rhsDilation": [3],
        "windowReversal": [True],
        "inputFeatureDimension": 1,
        "inputSpatialDimensions": [2],
        "kernelSpatialDimensions": [0],
        "kernelInputFeatureDimension": 1,
        "kernelOutputFeatureDimension": 2,
        "outputSpatialDimensions": [0],
        "outputBatchDimension": 1,
        "outputFeatureDimension": 2,
        "featureGroupCount": 1,
        "batchGroupCount": 1,
    }
    expected = np.einsum("ncxk,kco->xno", windows, kernel[::-1])
    check_as(expected, "CONVOLUTION", [X, constant(kernel, "float32")], "Convolution", **fields)


@pytest.mark.parametrize("function", ["ADD", "MUL", "MINIMUM", "MAXIMUM"])
def test_reduce_window(function):
    lists = [constant(values, "int64") for values in ([1, 2, 3], [1, 2, 1], [1, 1, 2])]
    number = getattr(schema.ReduceWindowFunction, function)
    options = options_of("ReduceWindowOptions", reduceFunction=number)
    check("REDUCE_WINDOW", [seeded((2, 5, 7)), constant(0.5, "float32"), *lists], options=options)
