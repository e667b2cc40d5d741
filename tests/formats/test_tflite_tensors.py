"""Complex tensors, and constants that are sparse, packed or quantized in blocks."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from delegating import TAKE_ALL
from running import RefusedError, expect, run, seeded
from tflite_models import (
    add_tensor,
    constant,
    expect_delegated,
    model_of,
    options_of,
    packed,
    peer_results,
    result,
)


def one_constant(builtin, operand, output):
    """The unpacked model of one operator on one constant, which is tensor 0 and buffer 1."""
    return schema.ModelT.InitFromPackedBuf(model_of(builtin, [operand], [output])[0])


def index_vector(level, field, values, table):
    setattr(level, field + "Type", getattr(schema.SparseIndexVector, table))
    setattr(level, field, options_of(table, values=values))


def sparse_model(dense, formats, order, blocks=(), table="Int32Vector"):
    """`formats` has a D or an S for each level, and `blocks` has pairs of an axis and a size."""
    tiled = dense
    for axis, size in blocks:
        shape = tiled.shape
        tiled = tiled.reshape(*shape[:axis], -1, size, *shape[axis + 1 :])
        tiled = np.moveaxis(tiled, axis + 1, -1)
    nodes, levels = [tiled.transpose(order)], []
    for kind, axis in zip(formats, order, strict=True):
        kept = [[i for i, part in enumerate(node) if kind == "D" or part.any()] for node in nodes]
        nodes = [node[i] for node, row in zip(nodes, kept, strict=True) for i in row]
        level = options_of("DimensionMetadata", format="DS".index(kind))
        level.denseSize = tiled.shape[axis]
        if kind == "S":
            index_vector(level, "arraySegments", np.cumsum([0, *map(len, kept)]).tolist(), table)
            index_vector(level, "arrayIndices", [i for row in kept for i in row], table)
        levels.append(level)
    model = one_constant("DENSIFY", constant(nodes, dense.dtype), result(dense.dtype))
    tensor = model.subgraphs[0].tensors[0]
    tensor.shape = list(dense.shape)
    tensor.sparsity = options_of(
        "SparsityParameters",
        traversalOrder=list(order),
        blockMap=[axis for axis, _ in blocks],
        dimMetadata=levels,
    )
    return model


def mostly_zeros(shape, dtype="float32"):
    return seeded(shape, dtype) * (seeded(shape, seed=1) > 0.8)


@pytest.mark.parametrize(
    ("shape", "dtype", "formats", "order", "blocks", "table"),
    [
        ((6, 8), "float32", "DS", (0, 1), (), "Int32Vector"),
        ((6, 8), "float32", "DS", (1, 0), (), "Uint8Vector"),
        ((6, 8), "int8", "SS", (0, 1), (), "Uint16Vector"),
        ((3, 4, 5), "float32", "SDS", (2, 0, 1), (), "Int32Vector"),
        ((6, 8), "float32", "DSD", (0, 1, 2), [(1, 4)], "Int32Vector"),
        ((6, 8), "int8", "DSDD", (0, 1, 2, 3), [(0, 2), (1, 2)], "Uint8Vector"),
        ((8, 1, 1, 6), "float16", "DDDSD", (0, 1, 2, 3, 4), [(0, 4)], "Uint16Vector"),
    ],
)
def test_sparse_constants_are_expanded(shape, dtype, formats, order, blocks, table):
    dense = mostly_zeros(shape, dtype)
    model = packed(sparse_model(dense, formats, order, blocks, table))
    np.testing.assert_array_equal(peer_results(model, [])[0], dense)
    expect(model, [], [dense])
    expect_delegated(model, [], [dense])


def test_the_axes_of_a_block_may_come_in_any_order():
    dense = mostly_zeros((6, 8))
    expect(packed(sparse_model(dense, "DSDD", (1, 0, 3, 2), [(0, 3), (1, 2)])), [], [dense])


def test_a_sparse_constant_may_store_nothing():
    dense = np.zeros((2, 3), "float32")
    expect(packed(sparse_model(dense, "DS", (0, 1))), [], [dense])


@pytest.mark.parametrize(
    ("part", "field", "value", "text"),
    [
        ("indices", "values", [0, 1, 3], "index 3 is outside an extent of 3"),
        ("indices", "values", [0, 1, -1], "index -1 is outside"),
        ("segments", "values", [0, 2, 1, 3], "segment bounds"),
        ("segments", "values", [0, 3], "the data is enough for 2"),
        ("sparsity", "traversalOrder", [1, 1], "lacks axis 0"),
        ("sparsity", "blockMap", [5], "has 2 levels"),
        ("tensor", "shape", [4, 3], "3 entries for an extent of 4"),
        ("tensor", "shape", [3, 2**31 - 1], "too large to expand"),
        ("buffer", "data", np.zeros(8, "u1"), "needs 12 bytes, but has 8"),
    ],
)
def test_a_faulty_sparse_constant_is_explained(part, field, value, text):
    model = sparse_model(np.eye(3, dtype="float32"), "DS", (0, 1))
    tensor = model.subgraphs[0].tensors[0]
    level = tensor.sparsity.dimMetadata[1]
    parts = {
        "tensor": tensor,
        "buffer": model.buffers[1],
        "sparsity": tensor.sparsity,
        "segments": level.arraySegments,
        "indices": level.arrayIndices,
    }
    setattr(parts[part], field, value)
    with pytest.raises(RefusedError, match=text):
        run(packed(model), [])


def packed_weights(kind, shape, **quantization):
    """A model that dequantizes integers of 2 or 4 bits, and those integers."""
    bits, dtype = int(kind[-1]), "uint8" if kind[0] == "U" else "int8"
    values = seeded(shape, dtype) >> (8 - bits)
    model = one_constant("DEQUANTIZE", constant(values, dtype, **quantization), result())
    model.subgraphs[0].tensors[0].type = getattr(schema.TensorType, kind)
    stream = np.unpackbits(values.view("u1").reshape(-1, 1), 1, bits, "little")
    model.buffers[1].data = np.packbits(stream, bitorder="little")
    return model, values.astype("float32")


@pytest.mark.parametrize("kind", ["INT4", "UINT4", "INT2"])
def test_packed_integers_are_widened(kind):
    model, values = packed_weights(kind, (3, 5), scales=(0.5, 2, 4))
    expected = [values * np.float32([[0.5], [2], [4]])]
    expect(packed(model), [], expected)
    expect_delegated(packed(model), [], expected)
    model.buffers[1].data = model.buffers[1].data[:-1]
    with pytest.raises(RefusedError, match="15 integers of"):
        run(packed(model), [])


def blockwise_weights(block, grid, zero_points=None, **fields):
    model, values = packed_weights("INT4", (4, 8))
    scales = np.abs(seeded(grid, "float16"))
    details = options_of("BlockwiseQuantization", zeroPoints=-1, **fields)
    details.scales = add_tensor(model, constant(scales, "float16"))
    if zero_points is not None:
        details.zeroPoints = add_tensor(model, constant(zero_points, "int8"))
        values -= np.kron(zero_points, np.ones(block, "int8"))
    model.subgraphs[0].tensors[0].quantization = options_of(
        "QuantizationParameters",
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=details,
    )
    return packed(model), values * np.kron(scales, np.ones(block, "float32"))


@pytest.mark.parametrize(
    ("block", "grid", "fields"),
    [
        ((1, 4), (4, 2), {"blockSize": 4}),
        ((1, 4), (4, 2), {"blockSize": 4, "zero_points": seeded((4, 2), "int8") >> 4}),
        ((2, 1), (2, 8), {"blockShape": [2, 1]}),
        ((2, 4), (2, 2), {"blockShape": [2, 4], "blockSize": 8}),
    ],
)
def test_each_block_has_its_scale(block, grid, fields):
    model, expected = blockwise_weights(block, grid, **fields)
    expect(model, [], [expected])
    expect_delegated(model, [], [expected], options={} if "blockShape" in fields else TAKE_ALL)


@pytest.mark.parametrize(("size", "text"), [(0, "not positive"), (2, "need 16 scales")])
def test_blocks_must_match_their_scales(size, text):
    with pytest.raises(RefusedError, match=text):
        run(blockwise_weights((1, 4), (4, 2), blockSize=size)[0], [])


Z = (seeded((2, 3)) + 1j * seeded((2, 3), seed=1)).astype("complex64")


def pairs(array):
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array


@pytest.mark.parametrize(
    ("builtin", "operands", "expected"),
    [
        ("RESHAPE", [Z, constant([3, -1])], Z.reshape(3, 2)),
        ("TRANSPOSE", [Z, constant([1, 0])], Z.T),
        ("EXPAND_DIMS", [Z, constant(-1)], Z[..., None]),
        ("MUL", [Z, constant(Z[0], "complex64")], Z * Z[0]),
        ("CAST", [Z], Z.real),
        ("CAST", [Z.real], Z.real.astype("complex64")),
        ("CAST", [Z], Z.astype("complex128")),
        ("SHAPE", [Z], np.int32([2, 3])),
    ],
)
def test_a_complex_tensor_is_pairs_of_floats(builtin, operands, expected):
    model, inputs = model_of(builtin, operands, [result(expected.dtype)])
    expect(model, [pairs(array) for array in inputs], [pairs(expected)])


def test_other_operators_refuse_complex_tensors():
    with pytest.raises(RefusedError, match="not supported for complex numbers"):
        run(model_of("EXP", [Z], [result("complex64")])[0], [pairs(Z)])
