"""Weights that are quantized in blocks of a few bits."""

import ml_dtypes
import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops.op_dequantize_packed import GGUF_BLOCK_SIZES, GGUF_FORMATS

from onnx_models import check, model_of
from running import RefusedError, expect, run, seeded

INDICES = {"i": np.array([[2, -1, 0], [1, 2, -3]])}


def gathering(constants, **attributes):
    listed = ", ".join(f"{name} = {value}" for name, value in attributes.items())
    zero_points = ", z" if "z" in constants else ""
    return (
        f"y = com.microsoft.GatherBlockQuantized <block_size = 16, {listed}> (t, i, s{zero_points})"
    )


@pytest.mark.parametrize("has_zero_points", [False, True])
@pytest.mark.parametrize("bits", [2, 4, 8])
def test_gather_from_bytes(bits, has_zero_points):
    constants = {"t": seeded((5, 6 * bits), "uint8"), "s": seeded((5, 3))}
    if has_zero_points:
        constants["z"] = seeded((5, -(-3 * bits // 8)), "uint8")
    check(gathering(constants, bits=bits), INDICES, constants)


@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.uint4])
@pytest.mark.parametrize(("gather_axis", "axis"), [(0, 2), (1, 1), (2, 0)])
def test_gather_from_nibbles(dtype, gather_axis, axis):
    blocks = [18, 20, 34]
    table = seeded(blocks, "int8").astype(dtype)
    blocks[axis] = -(-blocks[axis] // 16)
    constants = {"t": table, "s": seeded(blocks, "float16")}
    if gather_axis > 0:
        constants["z"] = seeded(blocks, "int8").astype(dtype)
    nodes = gathering(constants, gather_axis=gather_axis, quantize_axis=axis)
    check(nodes, INDICES, constants, tolerance=1e-3)


def test_gather_gives_zeros_out_of_range():
    constants = {"t": np.full((2, 16), 131, "uint8"), "s": np.ones((2, 1), "float32")}
    expected = np.repeat(np.float32([[0], [3], [0]]), 16, 1)
    check(gathering(constants, bits=8), {"i": np.int32([2, -2, -3])}, constants, [expected])


def test_gather_needs_a_scale_for_each_block():
    constants = {"t": seeded((5, 16), "uint8"), "s": seeded((5, 1))}
    with pytest.raises(RefusedError, match="the scales must have shape"):
        run(model_of(gathering(constants, bits=4), INDICES, constants), INDICES)


def unpacking(name, shape, packed, to=1):
    nodes = (
        f'y = DequantizePacked <format = "gguf:{name}", shape = {shape}, output_dtype = {to}> (x)'
    )
    return model_of(nodes, {}, {"x": packed}, opset=29)


PLAIN = "q1_0 q2_0 q4_0 q4_1 q5_0 q5_1 q8_0 q8_1 q2_k q3_k q4_k q5_k q6_k q8_k"
FORMATS = [*PLAIN.split(), "iq4_nl", "iq4_xs", "tq1_0", "tq2_0"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FORMATS)
def test_gguf_formats(name):
    elements, size = GGUF_BLOCK_SIZES[GGUF_FORMATS[f"gguf:{name}"]]
    model = unpacking(name, [3, 2 * elements], seeded((6 * size,), "uint8"))
    expect(model, [], ReferenceEvaluator(model).run(None, {}), tolerance=0)


def test_gguf_to_float16():
    model = unpacking("q4_0", [32], seeded((18,), "uint8") & 0xBF, to=10)
    expect(model, [], ReferenceEvaluator(model).run(None, {}), tolerance=0)


@pytest.mark.parametrize(
    ("name", "shape", "reason"),
    [
        ("iq2_xxs", [256], "is not supported"),
        ("q4_0", [2, 16], "not whole blocks"),
        ("q4_0", [1 << 40], "needs uint8"),
        ("q4_0", [-1, 32], "none negative"),
    ],
)
def test_gguf_refusals(name, shape, reason):
    with pytest.raises(RefusedError, match=reason):
        run(unpacking(name, shape, seeded((18,), "uint8")), [])


@pytest.mark.parametrize("bias", ["", ", , , c"])
def test_empty_weights_stand_for_no_projection(bias):
    constants = {"b": np.zeros((0, 2, 8), "uint8"), "s": np.zeros(0, "float32"), "c": seeded((4,))}
    node = f"y = com.microsoft.MatMulNBits<K=32, N=4, block_size=16>(a, b, s{bias})"
    check(node, {"a": seeded((2, 3, 32))}, constants)
