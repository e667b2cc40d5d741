"""Files that are odd but clear load as in LiteRT, and those that are not get a reason."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from running import RefusedError, expect, run, seeded
from tflite_models import (
    Operand,
    check,
    constant,
    model_of,
    options_of,
    packed,
    peer_results,
    result,
)

X = seeded((2, 3))


def scaled(values, scale, dtype="int8", zero=0):
    return Operand(np.asarray(values, dtype), scales=(scale,), zero_points=(zero,))


def with_buffer_resized(model, change):
    tree = schema.ModelT.InitFromPackedBuf(model, 0)
    data = tree.buffers[-1].data
    tree.buffers[-1].data = np.append(data, np.full(16, 255, "u1"))[: len(data) + change]
    return packed(tree)


def test_a_buffer_may_be_longer_than_its_tensor_but_not_shorter():
    model, inputs = model_of("ADD", [X, constant([1, 2, 3], "float32")], [result()])
    longer = with_buffer_resized(model, 5)
    expect(longer, inputs, peer_results(longer, inputs))
    with pytest.raises(RefusedError, match="needs 12 bytes, but has 8"):
        run(with_buffer_resized(model, -4), inputs)


def test_an_input_that_has_data_is_a_constant():
    sizes = constant([1, 2], scales=(1,))
    model, inputs = model_of("SPLIT_V", [X, sizes, constant(1)], [result(), result()])
    tree = schema.ModelT.InitFromPackedBuf(model, 0)
    tree.subgraphs[0].inputs = [0, 1]
    tree.subgraphs[0].operators[0].builtinOptionsType = schema.BuiltinOptions.SplitVOptions
    tree.subgraphs[0].operators[0].builtinOptions = options_of("SplitVOptions", numSplits=2)
    expect(packed(tree), [*inputs, np.int32([0, 0])], [X[:, :1], X[:, 1:]])


def test_axes_may_carry_a_scale():
    check("REVERSE_V2", [X, scaled([1], 1, "int32")])


def test_an_inputs_shape_overrules_a_stale_signature():
    model, inputs = model_of("NEG", [X], [result()])
    tree = schema.ModelT.InitFromPackedBuf(model, 0)
    tree.subgraphs[0].tensors[0].shapeSignature = [-1, 7]
    expect(packed(tree), inputs, peer_results(packed(tree), inputs))


def test_a_float_product_dequantizes_its_bias():
    weights = constant([[1, 2, 3]], "float32")
    bias = constant([7], "int8", scales=(0.5,), zero_points=(1,))
    model, inputs = model_of("FULLY_CONNECTED", [X, weights, bias], [result()])
    expect(model, inputs, [X @ weights.array.T + 3])


@pytest.mark.parametrize(
    ("builtin", "operands", "dtype"),
    [
        ("CONCATENATION", [X, X], "float32"),
        ("LEAKY_RELU", [X], "float32"),
        ("RESHAPE", [X[:1, :1]], "float32"),
        ("BUCKETIZE", [X], "int32"),
        ("LOCAL_RESPONSE_NORMALIZATION", [X[None, None]], "float32"),
        ("ONE_HOT", [np.int32([1, 0, 1]), constant(2), constant(7), constant(0)], "int32"),
    ],
)
def test_missing_options_have_their_defaults(builtin, operands, dtype):
    check(builtin, operands, [result(dtype)])


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("builtin", ["ADD", "MUL", "MAXIMUM", "SUB"])
def test_wide_integers_are_plain_whatever_their_scales(builtin, dtype):
    operands = [scaled([4, 100, -7], 0.5, dtype, 3), scaled([2, 3, 4], 1, dtype)]
    check(builtin, operands, [result(dtype, scales=(2,))])


def test_indices_and_shapes_may_carry_a_scale():
    check("GATHER", [X, scaled([1, 0], 1, "int32")], options=options_of("GatherOptions"))
    check("RESHAPE", [X, scaled([3, 2], 1, "int32")])
    check("ARG_MAX", [X, constant(1)], [result("int64", scales=(1,))], arg_max_options())
    check("LESS", [scaled([4], 1, "int32"), scaled([5], 0.1, "int32")], [result("bool")])


def arg_max_options():
    return options_of("ArgMaxOptions", outputType=schema.TensorType.INT64)


def test_quantize_still_reads_a_wide_scale():
    check("QUANTIZE", [scaled([5, 101], 0.5, "int32", 3)], [result("int8", scales=(1,))])
    check("QUANTIZE", [scaled([4, 8], 0.5, "int16")], [result("int32", scales=(2,))])


@pytest.mark.parametrize(
    ("scales", "expected"),
    [((0.25,), [16, -4]), ((0,), [16, -4]), ((1,), [46, -34]), ((0.5, 2), [26, -74])],
)
@pytest.mark.parametrize("is_constant", [True, False])
def test_a_bias_counts_by_its_own_scale(scales, expected, is_constant):
    bias = Operand(np.int32([40, -40]), is_constant, scales)
    weights = Operand(np.full((2, 1, 1, 1), 6, "int8"), True, (0.5,))
    x, y = scaled([[[[4]]]], 0.5), result("int8", scales=(1,))
    wanted = [np.int8([[[expected]]])]
    options = options_of("Conv2DOptions", strideW=1, strideH=1)
    expect(*model_of("CONV_2D", [x, weights, bias], [y], options), wanted)
    operands = [constant([1, 1, 1, 2]), weights, x, bias]
    options = options_of("TransposeConvOptions", strideW=1, strideH=1)
    expect(*model_of("TRANSPOSE_CONV", operands, [y], options), wanted)


def test_a_scale_of_zero_everywhere_is_no_quantization():
    check("MAXIMUM", [scaled([4, -9], 0), scaled([2, 3], 0)], [result("int8", scales=(0,))])


def test_a_constant_of_zeros_may_have_a_scale_of_zero():
    zeros = constant([0, 0], "int8", scales=(0,))
    x, y = scaled([4, -9], 0.5, zero=1), result("int8", scales=(0.5,), zero_points=(2,))
    expect(*model_of("ADD", [x, zeros], [y]), [np.int8([5, -8])])
    expect(*model_of("CONCATENATION", [zeros, x], [y]), [np.int8([2, 2, 5, -8])])
    expect(*model_of("DEQUANTIZE", [zeros], [result()]), [np.float32([0, 0])])
    weights = constant([[0, 0]], "int8", scales=(0,))
    expect(*model_of("FULLY_CONNECTED", [x, weights, None], [y]), [np.int8([[2]])])


@pytest.mark.parametrize(
    ("builtin", "scales", "y"),
    [
        ("LESS", (0, 0.5), result("bool")),
        ("ADD", (0.5, 0), result("int8", scales=(0.5,))),
        ("ADD_N", (0, 0), result("int8", scales=(0.5,))),
        ("MUL", (0.5, 0.5), result("int8", scales=(0,))),
        ("DEQUANTIZE", (0,), result()),
    ],
)
def test_a_scale_of_zero_among_real_numbers_is_refused(builtin, scales, y):
    with pytest.raises(RefusedError, match="a scale of 0"):
        run(*model_of(builtin, [scaled([4, 9], scale) for scale in scales], [y]))


@pytest.mark.parametrize(
    "backend", ["cpu", "reference", pytest.param("opencl", marks=pytest.mark.integration)]
)
@pytest.mark.parametrize("builtin", ["DIV", "FLOOR_DIV", "FLOOR_MOD", "STABLEHLO_REMAINDER"])
def test_integer_division_by_zero_is_an_error(builtin, backend):
    a, y = np.int32([7, 9]), [result("int32")]
    for divisor in (np.int32([2, 0]), constant([2, 0])):
        with pytest.raises(RefusedError, match="divisor must not be 0"):
            run(*model_of(builtin, [a, divisor], y), "--backend", backend)
