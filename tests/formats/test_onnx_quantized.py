"""The quantized operators, one at a time, with constant scales and with scales that are inputs."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded


def scaling(name, scale, zero_point, dtype="uint8"):
    return {f"{name}s": np.array(scale, "f"), f"{name}z": np.array(zero_point, dtype)}


def check_both(nodes, inputs, parameters, **options):
    check(nodes, inputs, parameters, **options)
    check(nodes, {**inputs, **parameters}, **options)


@pytest.mark.parametrize(
    ("attributes", "shape"),
    [("", ()), ("", (1,)), ("", (5,)), ("<axis=-1, block_size=2>", (2, 5, 2))],
)
@pytest.mark.parametrize("dtype", ["int8", "uint16"])
def test_quantize_and_dequantize(attributes, shape, dtype):
    nodes = f"q = QuantizeLinear{attributes}(x, s, z) y = DequantizeLinear{attributes}(q, s, z)"
    parameters = scaling("", abs(seeded(shape)) / 50, seeded(shape, dtype), dtype)
    check_both(nodes, {"x": seeded((2, 5, 3))}, parameters, outputs="q y")


@pytest.mark.parametrize("scale", [0, -0.5])
def test_scales_that_no_type_holds(scale):
    check("y = DequantizeLinear(x, s, z)", {"x": seeded((7,), "uint8")}, scaling("", scale, 9))


@pytest.mark.parametrize("x", [seeded((3, 7)), -abs(seeded((4,))), np.zeros(3, "f")])
def test_dynamic_quantize(x):
    check("y, s, z = DynamicQuantizeLinear(x)", {"x": x}, outputs="y s z")


@pytest.mark.parametrize("shape", [(), (6,)])
def test_linear_conv(shape):
    nodes = "y = QLinearConv<group=2, pads=[1,0,2,1]>(x, xs, xz, w, ws, wz, ys, yz, b)"
    parameters = {
        **scaling("x", 0.02, 120),
        **scaling("w", abs(seeded(shape)) / 100, np.full(shape, 125)),
        **scaling("y", 0.05, 100),
        "w": seeded((6, 2, 3, 2), "uint8"),
        "b": seeded((6,), "int16").astype("int32"),
    }
    check_both(nodes, {"x": seeded((2, 4, 5, 6), "uint8")}, parameters)


@pytest.mark.parametrize(("a", "b", "scales"), [((2, 3, 8), (8, 5), (5,)), ((8,), (2, 8, 5), ())])
def test_linear_matmul(a, b, scales):
    parameters = {
        **scaling("a", 0.02, 120),
        **scaling("b", abs(seeded(scales)) / 100, np.full(scales, 131)),
        **scaling("y", 0.05, 100),
        "b": seeded(b, "uint8"),
    }
    nodes = "y = QLinearMatMul(a, as, az, b, bs, bz, ys, yz)"
    check_both(nodes, {"a": seeded(a, "uint8")}, parameters)


@pytest.mark.parametrize(("rows", "columns"), [((), (5,)), ((3,), ()), ((2, 3, 1), (2, 1, 5))])
def test_integer_matmul(rows, columns):
    a, b = seeded((2, 3, 8), "uint8"), seeded((2, 8, 5), "int8")
    zero_points = {"az": seeded(rows, "uint8"), "bz": seeded(columns, "int8")}
    az = zero_points["az"][:, None] if len(rows) == 1 else zero_points["az"]
    sums = (a.astype("int32") - az) @ (b.astype("int32") - zero_points["bz"])
    check_both(
        "y = MatMulInteger(a, b, az, bz)", {"a": a}, {"b": b, **zero_points}, expected=[sums]
    )


def test_integer_conv():
    inputs = {"x": seeded((1, 16, 7), "uint8"), "xz": np.array(9, "uint8")}
    constants = {"w": seeded((16, 1, 3), "uint8"), "wz": np.array(100, "uint8")}
    check("y = ConvInteger<group=16, pads=[1,1]>(x, w, xz, wz)", inputs, constants)


@pytest.mark.parametrize(
    "node",
    [
        "QLinearAdd(a, as, az, b, bs, bz, ys, yz)",
        "QLinearMul(a, as, az, b, bs, bz, ys, yz)",
        "QLinearSigmoid(a, as, az, ys, yz)",
        "QLinearLeakyRelu<alpha=0.2>(a, as, az, ys, yz)",
        "QLinearWhere(c, a, as, az, b, bs, bz, ys, yz)",
        "QLinearConcat<axis=1>(ys, yz, a, as, az, b, bs, bz)",
        "QLinearAveragePool<kernel_shape=[2,2], pads=[1,0,0,1]>(a, as, az, ys, yz)",
        "QLinearAveragePool<kernel_shape=[2,2], channels_last=1>(a, as, az, ys, yz)",
        "QLinearGlobalAveragePool(a, as, az, ys, yz)",
        "QLinearGlobalAveragePool<channels_last=1>(a, as, az, ys, yz)",
        "QLinearSoftmax<axis=1, opset=13>(a, as, az, ps, pz)",
        "QLinearSoftmax<axis=2, opset=11>(a, as, az, ps, pz)",
        "NhwcMaxPool<kernel_shape=[2,2]>(a)",
    ],
)
def test_linear_operators(node):
    shape = (2, 3, 4, 5)
    inputs = {"a": seeded(shape, "uint8"), "b": seeded(shape, "uint8", 1), "c": seeded(shape, "?")}
    constants = {
        **scaling("a", 0.02, 120),
        **scaling("b", 0.013, 140),
        **scaling("y", 0.031, 110),
        **scaling("p", 1 / 256, 0),
    }
    check(f"y = com.microsoft.{node}", inputs, constants, steps=1)


@pytest.mark.parametrize("result", ["", ", ys, yz"])
@pytest.mark.parametrize("addend", [(5,), (3, 1)])
def test_linear_gemm(result, addend):
    constants = {
        **scaling("a", 0.02, 120),
        **scaling("b", abs(seeded((5,))) / 100, [127] * 5),
        **scaling("y", 0.05, 100),
        "b": seeded((5, 8), "uint8"),
        "c": seeded(addend, "int16").astype("int32"),
    }
    nodes = f"y = com.microsoft.QGemm<alpha=0.5, transB=1>(a, as, az, b, bs, bz, c{result})"
    check(nodes, {"a": seeded((3, 8), "uint8")}, constants)


@pytest.mark.parametrize(
    "node",
    ["DynamicQuantizeMatMul(x, b, bs, bz, c)", "MatMulIntegerToFloat(a, b, as, bs, az, bz, c)"],
)
def test_products_with_float_results(node):
    inputs = {"x": seeded((2, 3, 8)), "a": seeded((2, 3, 8), "uint8"), **scaling("a", 0.02, 120)}
    constants = {
        **scaling("b", abs(seeded((5,))) / 100, seeded((5,), "uint8")),
        "b": seeded((8, 5), "uint8"),
        "c": seeded((5,)),
    }
    check(f"y = com.microsoft.{node}", inputs, constants)


def test_quantized_embedding():
    shapes = {"w": (9, 8), "p": (6, 8), "t": (2, 8), "g": (8,), "b": (8,)}
    constants = {name: seeded(shape, "uint8") for name, shape in shapes.items()}
    for i, name in enumerate(shapes):
        constants |= scaling(name, 0.01 + i / 100, 120 + i)
    inputs = {
        "ids": np.array([[8, 0, 3]], "int32"),
        "kinds": np.array([[0, 1, 1]], "int32"),
        "mask": np.array([[1, 1, 0]], "int32"),
    }
    operands = "ids, kinds, w, p, t, g, b, mask, ws, ps, ts, gs, bs, wz, pz, tz, gz, bz"
    nodes = f"y, n = com.microsoft.QEmbedLayerNormalization({operands})"
    check(nodes, inputs, constants, outputs="y n")


def test_transposed_convolution_on_16_bits():
    nodes = """
        a = DequantizeLinear(x, xs, xz)
        b = DequantizeLinear(w, ws, wz)
        c = ConvTranspose<strides=[2]>(a, b)
        y = QuantizeLinear(c, ys, yz)
    """
    constants = {"w": seeded((2, 3, 3), "uint16")}
    for name, scale in {"x": 1e-4, "w": 1e-5, "y": 1e-3}.items():
        constants |= scaling(name, scale, 33001, "uint16")
    check(nodes, {"x": seeded((1, 2, 5), "uint16")}, constants, steps=1)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zero_points", ["", ", z"])
def test_weights_of_few_bits(bits, zero_points):
    constants = {
        "b": seeded((5, 3, 2 * bits), "uint8"),
        "s": seeded((5, 3)) / 2**bits,
        "z": seeded((5, -(-3 * bits // 8)), "uint8"),
    }
    attributes = f"K=40, N=5, bits={bits}, block_size=16"
    nodes = f"y = com.microsoft.MatMulNBits<{attributes}>(a, b, s{zero_points})"
    check(nodes, {"a": seeded((2, 3, 40))}, constants, tolerance=1e-4)


@pytest.mark.parametrize("blocks", [None, np.arange(40) % 3, np.arange(40) // 39 * 2])
@pytest.mark.parametrize("zero_points", [np.full((5, 3), 3, "f"), seeded((5, 3)) * 20])
def test_weights_of_few_bits_with_float_zero_points_and_scattered_blocks(blocks, zero_points):
    constants = {"b": seeded((5, 3, 8), "uint8"), "s": seeded((5, 3)) / 16, "z": zero_points}
    if blocks is not None:
        constants["g"] = blocks.astype("int32")
    nodes = f"y = com.microsoft.MatMulNBits<K=40, N=5, block_size=16>(a, {', '.join(constants)})"
    a = seeded((2, 40))
    numbers = np.stack([constants["b"] & 15, constants["b"] >> 4], -1).reshape(5, -1)[:, :40]
    block = np.arange(40) // 16 if blocks is None else blocks
    weights = (numbers - zero_points[:, block]) * constants["s"][:, block]
    (y,) = run(model_of(nodes, {"a": a}, constants), [a])
    np.testing.assert_allclose(y, a @ weights.T, atol=1e-5)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("y = DequantizeLinear(a, s)", r"3.*4|4.*3"),
        ("y = MatMulInteger(a, a, z)", r"zero points of shape \[3\] do not fit"),
        ("y = MatMulInteger(a, s)", "must be int8 or uint8"),
        ("y = com.microsoft.MatMulNBits<K=999999999999, N=4, block_size=16>(s, b, s)", "elements"),
    ],
)
def test_refusals(nodes, message):
    inputs = {"a": seeded((4, 4), "uint8")}
    constants = {"s": np.ones(3, "f"), "z": np.ones(3, "uint8"), "b": inputs["a"]}
    with pytest.raises(RefusedError, match=message):
        run(model_of(nodes, inputs, constants), inputs.values())
