import pytest

from running import expect, seeded
from tflite_models import Operand, check, options_of, packed, peer_results, result
from tflite_subgraphs import subgraphs


@pytest.mark.parametrize("adj_x", [False, True])
@pytest.mark.parametrize("adj_y", [False, True])
def test_batch_matmul(adj_x, adj_y):
    a = seeded((2, 1, 5, 4) if adj_x else (2, 1, 4, 5))
    b = seeded((3, 6, 5) if adj_y else (3, 5, 6))
    check("BATCH_MATMUL", [a, b], options=options_of("BatchMatMulOptions", adjX=adj_x, adjY=adj_y))


@pytest.mark.parametrize(("dtype", "scale", "zero"), [("int8", 0.01, 7), ("int16", 4e-5, 0)])
@pytest.mark.parametrize("is_constant", [False, True])
def test_quantized_batch_matmul(dtype, scale, zero, is_constant):
    a = Operand(seeded((2, 4, 9), dtype), scales=(scale,), zero_points=(zero,))
    b = Operand(seeded((2, 9, 5), dtype), is_constant, scales=(scale,), zero_points=(-zero,))
    y = result(dtype, scales=(4 * scale,), zero_points=(zero,))
    check("BATCH_MATMUL", [a, b], [y], options_of("BatchMatMulOptions"), steps=1)


def test_batch_matmul_to_sums():
    a = Operand(seeded((2, 4, 9), "int8"), scales=(0.1,), zero_points=(3,))
    b = Operand(seeded((9, 5), "int8"), scales=(0.1,), zero_points=(-5,))
    check("BATCH_MATMUL", [a, b], [result("int32")], options_of("BatchMatMulOptions"))


def test_batch_matmul_with_quantized_weights():
    """LiteRT also rounds the activations to 8 bits."""
    weights = Operand(seeded((9, 5), "int8"), True, scales=(0.002,))
    options = options_of("BatchMatMulOptions")
    check("BATCH_MATMUL", [seeded((2, 4, 9)), weights], options=options, tolerance=0.01)


def test_float16_weights_behind_a_dequantize():
    x = seeded((2, 4))
    model, main = subgraphs(1)
    half = main.constant(seeded((3, 4), "float16"))
    weights = main.add("DEQUANTIZE", [half], results=[("FLOAT32", (3, 4))])
    operands = [main.input("FLOAT32", x.shape), weights, -1]
    options = options_of("FullyConnectedOptions")
    main.finish(main.add("FULLY_CONNECTED", operands, options, [("FLOAT32", (2, 3))]))
    expect(packed(model), [x], peer_results(packed(model), [x]))
