"""TFLite's transposed and 3-D convolutions, its L2 pool, and MediaPipe's custom operators."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from running import RefusedError, expect, run, seeded
from tflite_models import Operand, check, constant, model_of, options_of, packed, result

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU = schema.ActivationFunctionType.RELU


def weights(*shape):
    return constant(seeded(shape), "float32")


@pytest.mark.parametrize(
    ("padding", "height", "width"), [(SAME, 8, 15), (SAME, 7, 13), (VALID, 9, 16), (VALID, 10, 18)]
)
@pytest.mark.parametrize("is_shape_constant", [False, True])
def test_transpose_conv(padding, height, width, is_shape_constant):
    options = options_of(
        "TransposeConvOptions", padding=padding, strideH=2, strideW=3, fusedActivationFunction=RELU
    )
    shape = Operand(np.array([2, height, width, 6], "int32"), is_shape_constant)
    operands = [shape, weights(6, 3, 4, 3), seeded((2, 4, 5, 3)), weights(6)]
    check("TRANSPOSE_CONV", operands, options=options)


def test_transpose_conv_of_unsigned_bytes():
    operands = [
        constant([1, 8, 10, 4]),
        constant(seeded((4, 3, 3, 2), "uint8"), "uint8", scales=(0.01,), zero_points=(120,)),
        Operand(seeded((1, 4, 5, 2), "uint8"), scales=(0.02,), zero_points=(130,)),
    ]
    options = options_of("TransposeConvOptions", padding=SAME, strideH=2, strideW=2)
    y = result("uint8", scales=(0.05,), zero_points=(128,))
    check("TRANSPOSE_CONV", operands, [y], options, steps=1)


@pytest.mark.parametrize(("padding", "extents"), [(SAME, [6, 4, 15]), (VALID, [6, 8, 16])])
def test_3d_convolutions(padding, extents):
    options = options_of(
        "Conv3DOptions", padding=padding, strideD=2, strideH=1, strideW=3, dilationHFactor=2
    )
    check("CONV_3D", [seeded((1, *extents, 3)), weights(2, 2, 4, 3, 5), weights(5)], None, options)
    operands = [constant([1, *extents, 5]), weights(2, 3, 4, 5, 3), seeded((1, 3, 4, 5, 3))]
    check("CONV_3D_TRANSPOSE", [*operands, weights(5)], options=options)


def test_l2_pool():
    options = options_of(
        "Pool2DOptions", padding=SAME, strideH=2, strideW=1, filterHeight=3, filterWidth=2
    )
    check("L2_POOL_2D", [seeded((2, 5, 4, 3))], options=options)


def custom(name, words, operands, results=1):
    """The options are 32-bit words, of which the first is 1 for SAME and 2 for VALID."""
    data, inputs = model_of("CUSTOM", operands, [result()] * results)
    model = schema.ModelT.InitFromPackedBuf(data, 0)
    model.operatorCodes[0].customCode = name
    model.subgraphs[0].operators[0].customOptions = np.array(words, "<i4").view("u1")
    return packed(model), inputs


@pytest.mark.parametrize(("padding", "height", "width"), [(1, 8, 9), (2, 9, 11)])
def test_transpose_conv_with_bias(padding, height, width):
    x, w, b = seeded((1, 4, 5, 2)), weights(3, 3, 3, 2), weights(3)
    full = np.zeros((1, 9, 11, 3), "float32") + b.array
    for i, j in np.ndindex(3, 3):
        full[:, i : i + 8 : 2, j : j + 9 : 2] += x @ w.array[:, i, j].T
    top, left = (9 - height) // 2, (11 - width) // 2
    expected = full[:, top : top + height, left : left + width]
    expect(*custom("Convolution2DTransposeBias", [padding, 2, 2], [x, w, b]), [expected])


def test_max_pooling_and_unpooling():
    x = seeded((2, 4, 9, 3))
    windows = x.reshape(2, 2, 2, 3, 3, 3).transpose(0, 1, 3, 5, 2, 4).reshape(2, 2, 3, 3, 6)
    maxima, places = windows.max(-1), windows.argmax(-1).astype("float32") + 0.1
    words = [1, 3, 2, 3, 2, 0]
    expect(*custom("MaxPoolingWithArgmax2D", words, [x], 2), [maxima, places])
    spread = maxima.repeat(2, 1).repeat(3, 2)
    expect(*custom("MaxUnpooling2D", words, [maxima, places]), [np.where(x == spread, x, 0)])


def test_resampler():
    x = seeded((1, 3, 4, 2))
    rows, columns = np.indices((3, 4), "float32")
    warp = np.stack([columns + 0.25, rows - 1], -1)[None]
    padded = np.pad(x, [(0, 0), (1, 0), (0, 1), (0, 0)])
    expected = 0.75 * padded[:, :3, :4] + 0.25 * padded[:, :3, 1:]
    expect(*custom("Resampler", [], [x, warp]), [expected])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([1, 2], "expected 24 bytes of options, but found 8"),
        ([0, 2, 2, 2, 2, 0], "SAME or VALID"),
        ([1, 2, 2, 0, 2, 0], "a window cannot be 2 x 0"),
    ],
)
def test_bad_custom_options(words, message):
    with pytest.raises(RefusedError, match=message):
        run(*custom("MaxPoolingWithArgmax2D", words, [seeded((1, 4, 4, 1))], 2))


def test_unpooling_refuses_an_index_outside_its_result():
    x = seeded((1, 1, 1, 1))
    with pytest.raises(RefusedError, match="out of range"):
        run(*custom("MaxUnpooling2D", [1, 2, 2, 2, 2, 0], [x, np.full_like(x, 4)]))
