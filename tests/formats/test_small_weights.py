"""Large weights of a few bits give float's answers, and never become floats."""

import ml_dtypes
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops.op_dequantize_packed import GGUF_BLOCK_SIZES, GGUF_FORMATS

import tflite_models as tflite
from onnx_models import check, model_of, peer_session
from running import RefusedError, expect, run, seeded, steps_of
from test_onnx_blocks import FORMATS
from tflite_subgraphs import subgraphs

COLUMNS, DEPTH = 1030, 256
X = seeded((3, DEPTH)) / 16
ROWS = np.array([[5, -1, 0], [1029, 5, 77]])


def numbers(shape, dtype, seed=0):
    return seeded(shape, "int8", seed).astype(dtype)


def quantized(shape, dtype, axis, block, has_zero_points=True, scales="float32"):
    """A DequantizeLinear that gives "w", its constants, and its result."""
    grid = list(shape)
    if block:
        grid[axis] = -(-shape[axis] // block)
    else:
        grid = [] if axis is None else [shape[axis]]
    constants = {"q": numbers(shape, dtype), "s": (seeded(grid) / 64).astype(scales)}
    if has_zero_points:
        constants["z"] = numbers(grid, dtype, 1)
        constants["s"] = np.abs(constants["s"]) + np.asarray(1e-3, scales)

    def spread(name):
        each = constants.get(name, np.zeros(grid)).astype("float32")
        if block:
            return np.take(each, np.arange(shape[axis]) // block, axis)
        return each.reshape([-1 if i == axis else 1 for i in range(len(shape))])

    node = f"w = DequantizeLinear<axis = {axis or 0}, block_size = {block}>({', '.join(constants)})"
    return node, constants, (constants["q"].astype("float32") - spread("z")) * spread("s")


def check_product(nodes, constants, expected, x=X, is_small=True, tolerance=1e-4, **options):
    check(nodes, {"x": x}, constants, [expected], tolerance, **options)
    steps = steps_of(model_of(nodes, {"x": x}, constants, is_dynamic=True, **options), [x])
    assert ("block_matmul" in steps) == is_small, steps


TYPES = ["int8", "uint8", ml_dtypes.int4, ml_dtypes.uint4, ml_dtypes.int2, ml_dtypes.uint2]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("axis", "block"), [(None, 0), (1, 0), (0, 16), (0, 96), (0, 512)])
def test_matmul(dtype, axis, block):
    node, constants, w = quantized((DEPTH, COLUMNS), dtype, axis, block)
    check_product(f"{node} y = MatMul(x, w)", constants, X @ w)


@pytest.mark.parametrize("dtype", TYPES[1:5])
@pytest.mark.parametrize(("depth", "axis", "block"), [(256, 0, 0), (256, 1, 32), (255, 1, 16)])
def test_gemm_with_a_bias_and_scales_of_either_sign(dtype, depth, axis, block):
    node, constants, w = quantized((COLUMNS, depth), dtype, axis, block, has_zero_points=False)
    constants["b"] = seeded((COLUMNS,))
    nodes = f"{node} y = Gemm<transB = 1>(x, w, b)"
    check_product(nodes, constants, X[:, :depth] @ w.T + constants["b"], X[:, :depth])


def test_through_a_transpose_and_with_an_added_row():
    node, constants, w = quantized((COLUMNS, DEPTH), ml_dtypes.int4, 1, 64)
    constants["b"] = seeded((COLUMNS,))
    nodes = f"{node} t = Transpose(w) p = MatMul(x, t) y = Add(b, p)"
    check_product(nodes, constants, X @ w.T + constants["b"])


@pytest.mark.parametrize(
    ("shape", "axis", "block"),
    [((COLUMNS * 8, 32), 0, 0), ((COLUMNS, 4, 64), 2, 32), ((COLUMNS * DEPTH,), 0, 128)],
)
def test_through_a_reshape(shape, axis, block):
    node, constants, w = quantized(shape, ml_dtypes.uint4, axis, block)
    constants["to"] = np.array([COLUMNS, DEPTH])
    nodes = f"{node} r = Reshape(w, to) y = Gemm<transB = 1>(x, r)"
    check_product(nodes, constants, X @ w.reshape(COLUMNS, DEPTH).T)


def test_arithmetic_that_is_spelled_out():
    q, s, z = numbers((DEPTH, COLUMNS), "int8"), seeded((COLUMNS,)) / 64, np.float32(3)
    nodes = "c = Cast<to = 1>(q) d = Sub(c, z) w = Mul(s, d) y = MatMul(x, w)"
    check_product(nodes, {"q": q, "s": s, "z": z}, X @ ((q - z) * s))
    check_product(nodes, {"q": q, "s": s, "z": z / 2}, X @ ((q - z / 2) * s), is_small=False)


def test_float16():
    node, constants, w = quantized((DEPTH, COLUMNS), ml_dtypes.int4, 0, 32, scales="float16")
    x = X.astype("float16")
    expected = (x.astype("float32") @ w).astype("float16")
    check_product(f"{node} y = MatMul(x, w)", constants, expected, x, tolerance=1e-3)


@pytest.mark.parametrize(("axis", "block"), [(0, 0), (0, 8), (1, 20)])
def test_scales_that_change_too_often_along_the_depth_are_folded(axis, block):
    node, constants, w = quantized((DEPTH, COLUMNS), "int8", axis, block)
    check_product(f"{node} y = MatMul(x, w)", constants, X @ w, is_small=False)


def test_weights_that_fit_the_cache_are_folded():
    node, constants, w = quantized((DEPTH, 100), ml_dtypes.int4, 0, 32)
    check_product(f"{node} y = MatMul(x, w)", constants, X @ w, is_small=False)


def test_a_qdq_product_stays_one_of_integers():
    node, constants, _ = quantized((DEPTH, COLUMNS), "int8", 1, 0)
    nodes = f"{node} f = DequantizeLinear(x, k) p = MatMul(f, w) y = QuantizeLinear(p, k)"
    x = seeded((3, DEPTH), "uint8")
    model = model_of(nodes, {"x": x}, constants | {"k": np.float32(0.1)})
    assert "block_matmul" not in steps_of(model, [x])


@pytest.mark.parametrize("dtype", TYPES[:5])
@pytest.mark.parametrize(("axis", "block"), [(None, 0), (0, 0), (1, 0), (1, 32), (0, 7)])
def test_gather(dtype, axis, block):
    node, constants, w = quantized((COLUMNS, 255), dtype, axis, block, axis != 0)
    check(f"{node} y = Gather(w, i)", {"i": ROWS}, constants, [w[ROWS]], 0)


def test_gather_along_a_middle_axis_and_out_of_range():
    node, constants, w = quantized((2, COLUMNS, 128), ml_dtypes.int4, 2, 32)
    nodes = f"{node} y = Gather<axis = 1>(w, i)"
    check(nodes, {"i": ROWS}, constants, [w[:, ROWS]], 0)
    with pytest.raises(RefusedError, match="1030"):
        run(model_of(nodes, {"i": ROWS}, constants), [ROWS + 1])


@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.uint4])
def test_gather_block_quantized(dtype):
    _, constants, _ = quantized((COLUMNS, DEPTH), dtype, 1, 32)
    node = "y = com.microsoft.GatherBlockQuantized<block_size = 32>(q, i, s, z)"
    check(node, {"i": ROWS}, constants)


@pytest.mark.parametrize("name", FORMATS)
def test_gguf_table_that_is_tied_to_a_product(name):
    elements, size = GGUF_BLOCK_SIZES[GGUF_FORMATS[f"gguf:{name}"]]
    node = f'w = DequantizePacked<format = "gguf:{name}", shape = [{COLUMNS}, {DEPTH}]>(q)'
    constants = {"q": seeded((COLUMNS * DEPTH // elements * size,), "uint8") & 0xB7}
    (w,) = ReferenceEvaluator(model_of(node, {}, constants, "w", 29)).run(None, {})
    x = X / np.abs(w).max()
    inputs = {"x": x, "i": ROWS}
    nodes = f"{node} t = Transpose(w) y = MatMul(x, t) rows = Gather(w, i)"
    model = model_of(nodes, inputs, constants, "y rows", 29)
    expect(model, inputs, [x @ w.T, w[ROWS]])
    assert "block_matmul" in steps_of(model, inputs)


@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize(
    ("columns", "depth", "block"), [(COLUMNS, DEPTH, 64), (2800, 96, 64), (5, 7, 16)]
)
def test_bnb4(kind, columns, depth, block):
    count = columns * depth
    constants = {"q": seeded((-(-count // 2),), "uint8"), "s": seeded((-(-count // block),))}
    attributes = f"K = {depth}, N = {columns}, block_size = {block}, quant_type = {kind}"
    node = f"y = com.microsoft.MatMulBnb4<{attributes}>(x, q, s)"
    x = X[None, :, :depth]
    check(node, {"x": x}, constants)
    assert ("block_matmul" in steps_of(model_of(node, {"x": x}, constants), [x])) == (columns > 5)


def test_bnb4_backwards_and_refusals():
    constants = {"q": seeded((48,), "uint8"), "s": seeded((6,))}
    node = "y = com.microsoft.MatMulBnb4<K = 32, N = 3, block_size = 16, quant_type = 1{}>(x, q, s)"
    # ONNX Runtime's CPU transposes the weights in either case, so it only tells what they are.
    eye = {"x": np.eye(32, dtype="float32")}
    (w,) = peer_session(model_of(node.format(""), eye, constants)).run(None, eye)
    check(node.format(", transB = 0"), {"x": X[:, :3]}, constants, [X[:, :3] @ w.T])
    for name, reason in (("q", "need 48 bytes"), ("s", "absmax must have 6")):
        short = constants | {name: constants[name][1:]}
        with pytest.raises(RefusedError, match=reason):
            run(model_of(node.format(""), {"x": X[:, :32]}, short), [X[:, :32]])


def tflite_with_weights(builtin, x, kind, block, shape=(COLUMNS, DEPTH), options=None):
    """A model whose second operand has scales for each block, or else for each channel."""
    bits, axis = int(kind[-1]), shape.index(COLUMNS)
    q = seeded(shape, "int8") >> (8 - bits)
    scales = np.abs(seeded((COLUMNS, DEPTH // (block or DEPTH)), "float16")) / 16
    weights = tflite.constant(q, "int8", scales=tuple(scales[:, 0].tolist()), axis=axis)
    stored, _ = tflite.model_of(builtin, [x, weights], [tflite.result()], options)
    model = schema.ModelT.InitFromPackedBuf(stored)
    tensor = model.subgraphs[0].tensors[1]
    tensor.type = getattr(schema.TensorType, kind)
    stream = np.unpackbits(q.view("u1").reshape(-1, 1), 1, bits, "little")
    model.buffers[tensor.buffer].data = np.packbits(stream, bitorder="little")
    if block:
        details = tflite.options_of("BlockwiseQuantization", zeroPoints=-1, blockSize=block)
        details.scales = tflite.add_tensor(model, tflite.constant(scales, "float16"))
        tensor.quantization = tflite.options_of(
            "QuantizationParameters",
            detailsType=schema.QuantizationDetails.BlockwiseQuantization,
            details=details,
        )
    rows = np.moveaxis(q, axis, 0).reshape(COLUMNS, DEPTH)
    return tflite.packed(model), rows * np.repeat(scales.astype("float32"), block or DEPTH, 1)


@pytest.mark.parametrize("kind", ["INT8", "INT4", "INT2"])
@pytest.mark.parametrize("block", [0, 32, 128])
def test_tflite(kind, block):
    relu = tflite.options_of("FullyConnectedOptions", fusedActivationFunction=1)
    model, w = tflite_with_weights("FULLY_CONNECTED", X, kind, block, options=relu)
    expect(model, [X], [np.maximum(X @ w.T, 0)], 1e-4)
    assert "block_matmul" in steps_of(model, [X])
    rows = np.int32([7, 0, 1029])
    model, w = tflite_with_weights("EMBEDDING_LOOKUP", rows, kind, block)
    expect(model, [rows], [w[rows]], 0)


def test_tflite_batch_matmul():
    model, w = tflite_with_weights("BATCH_MATMUL", X[None], "INT4", 0, (1, DEPTH, COLUMNS))
    expect(model, [X[None]], [X[None] @ w.T], 1e-4)
    assert "block_matmul" in steps_of(model, [X[None]])


def test_tflite_gather_of_int4_rows():
    model, graph = subgraphs(1)
    stored = seeded((COLUMNS, DEPTH // 2), "int8")
    table = graph.tensor(
        "INT4", (COLUMNS, DEPTH), graph.graph.tensors[graph.constant(stored)].buffer
    )
    rows = graph.add("GATHER", [table, graph.input("INT32", (2,))], results=[("INT4", (2, DEPTH))])
    for index in (table, rows):
        scaling = tflite.options_of("QuantizationParameters", scale=[0.5], zeroPoint=[1])
        graph.graph.tensors[index].quantization = scaling
    graph.finish(graph.add("DEQUANTIZE", [rows], results=[("FLOAT32", (2, DEPTH))]))
    ids = np.int32([1029, 3])
    wide = np.stack([stored << 4 >> 4, stored >> 4], -1).reshape(COLUMNS, DEPTH)
    expect(tflite.packed(model), [ids], [(wide[ids] - np.float32(1)) / 2], 0)
    graph.finish(rows)
    with pytest.raises(RefusedError, match="only constants may have type INT4"):
        run(tflite.packed(model), [ids])
