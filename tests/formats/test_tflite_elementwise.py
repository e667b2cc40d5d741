"""TFLite's elementwise builtins, reductions and normalizations, in their rarer types."""

import numpy as np
import pytest

from running import RefusedError, expect, run, seeded
from tflite_models import Operand, check, constant, model_of, options_of, result

SHAPE = (2, 3, 2, 19)
X = 3 * seeded(SHAPE)


def quantized(dtype, scale, zero_point=0, seed=0):
    return Operand(seeded(SHAPE, dtype, seed), scales=(scale,), zero_points=(zero_point,))


def encoded(dtype, scale, zero_point=0):
    return [result(dtype, scales=(scale,), zero_points=(zero_point,))]


@pytest.mark.parametrize(
    ("builtin", "function"),
    [("EXP", np.exp), ("LOG", np.log), ("RSQRT", lambda x: x**-0.5), ("NEG", np.negative),
     ("SIN", np.sin), ("COS", np.cos), ("FLOOR", np.floor), ("ROUND", np.rint)],
)  # fmt: skip
@pytest.mark.parametrize(("dtype", "scale"), [("int8", 2**-5), ("int16", 2**-13)])
def test_quantized_functions_give_the_nearest_step(builtin, function, dtype, scale):
    limits = np.iinfo(dtype)
    stored = np.linspace(1, limits.max, 127).astype(dtype)
    model, inputs = model_of(builtin, [Operand(stored, scales=(scale,))], encoded(dtype, scale))
    steps = np.rint(function(stored * scale).astype("float32") / scale)
    expect(model, inputs, [steps.clip(limits.min, limits.max).astype(dtype)])


def test_approximate_gelu():
    options = options_of("GeluOptions", approximate=True)
    check("GELU", [X], None, options)
    check("GELU", [quantized("int8", 0.03, 5)], encoded("int8", 0.02, -100), options, steps=1)


@pytest.mark.parametrize("builtin", ["FLOOR_DIV", "FLOOR_MOD"])
@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "float32"])
def test_floored_division(builtin, dtype):
    a, b = np.arange(-9, 9).astype(dtype)[:, None], np.array([-4, -1, 2, 5], dtype)
    check(builtin, [a, b], [result(dtype)])


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint32", "int32"])
def test_bits(dtype):
    x = seeded((5, 6), dtype)
    check("RIGHT_SHIFT", [x, np.array([0, 1, 7, 9, 40, -1]).astype(dtype)], [result(dtype)])
    check("BITWISE_XOR", [x, x[0]], [result(dtype)])


@pytest.mark.parametrize(
    ("source", "target"), [("float32", "int32"), ("float32", "uint8"), ("int16", "int64")]
)
def test_bit_casts(source, target):
    check("BITCAST", [seeded((3, 4), source)], [result(target)])


@pytest.mark.parametrize("builtin", ["EQUAL", "NOT_EQUAL", "LESS", "GREATER_EQUAL"])
def test_quantized_comparisons_use_real_values(builtin):
    operands = [quantized("uint8", 0.5, 100), quantized("uint8", 0.25, 30, seed=1)]
    check(builtin, operands, [result("bool")])


@pytest.mark.parametrize(
    ("builtin", "shape"),
    [("SELECT", SHAPE), ("SELECT", (2,)), ("SELECT", ()), ("SELECT_V2", (19,))],
)
def test_selection(builtin, shape):
    operands = [seeded(shape, "bool"), quantized("int8", 0.5), quantized("int8", 0.5, seed=1)]
    check(builtin, operands, encoded("int8", 0.5))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_buckets(dtype):
    options = options_of("BucketizeOptions", boundaries=[-2, 0, 0, 1.5, 3])
    check("BUCKETIZE", [X.astype(dtype)], [result("int32")], options)


@pytest.mark.parametrize(("low", "high", "bits"), [(-1.1, 4.3, 8), (0.5, 3, 4), (-6, -1, 16)])
def test_fake_quantization(low, high, bits):
    check("FAKE_QUANT", [X], None, options_of("FakeQuantOptions", min=low, max=high, numBits=bits))


def test_integer_arithmetic():
    x = np.arange(-5, 6, dtype="int32")
    for builtin, operands in [
        ("POW", [x, abs(x)]),
        ("ADD_N", [x, x, x * x]),
        ("SIGN", [x]),
        ("NEG", [x]),
        ("ZEROS_LIKE", [x]),
    ]:
        check(builtin, operands, [result("int32")])


def test_angles():
    edges = np.float32([0, -0.0, 1, -2, np.inf, -np.inf])
    check("ATAN2", [np.repeat(edges, 6), np.tile(edges, 6)])


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_cumulative_sum(dtype):
    options = options_of("CumsumOptions", exclusive=True, reverse=True)
    check("CUMSUM", [X.astype(dtype), np.array(-3, "int32")], [result(dtype)], options)


def test_quantized_product():
    x = quantized("int8", 0.01, 3)
    model, inputs = model_of("REDUCE_PROD", [x, constant([1])], encoded("int8", 0.02, -5))
    product = ((x.array.astype(float) - 3) * 0.01).prod(1)
    expect(model, inputs, [(np.rint(product / 0.02) - 5).astype("int8")])


@pytest.mark.parametrize(("dtype", "middle"), [("int8", 0), ("uint8", 128)])
def test_quantized_normalizations(dtype, middle):
    x = quantized(dtype, 0.03, middle + 7)
    options = options_of("L2NormOptions")
    check("L2_NORMALIZATION", [x], encoded(dtype, 1 / 128, middle), options, steps=1)
    check("LOG_SOFTMAX", [x], encoded(dtype, 1 / 16, middle + 127), steps=1)


@pytest.mark.parametrize("radius", [0, 2, 10**9])
def test_local_response(radius):
    options = options_of(
        "LocalResponseNormalizationOptions", radius=radius, bias=2, alpha=0.1, beta=0.6
    )
    check("LOCAL_RESPONSE_NORMALIZATION", [X], None, options)


@pytest.mark.parametrize(
    ("builtin", "options", "dtype", "message"),
    [
        ("BUCKETIZE", options_of("BucketizeOptions", boundaries=[2, 1]), "int32", "must be sorted"),
        ("FAKE_QUANT", options_of("FakeQuantOptions", max=1, numBits=99), "float32", "num_bits"),
        ("BITCAST", None, "int64", "reshape"),
    ],
)
def test_refusals(builtin, options, dtype, message):
    with pytest.raises(RefusedError, match=message):
        run(*model_of(builtin, [X], [result(dtype)], options))
