"""Operands whose rank is known only when the model runs.

Each ONNX operator's own test also runs it with no declared shapes: see `onnx_models.check`.
"""

import itertools
import subprocess

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import tflite_models as tflite
from onnx_models import check, model_of, peer_session
from running import JUNCO, RefusedError, expect, run, seeded

CHANNELS = 3
NORM = "BatchNormalization(t, scale, bias, mean, variance)"
PARAMETERS = {
    "scale": seeded((CHANNELS,), seed=1),
    "bias": seeded((CHANNELS,), seed=2),
    "mean": seeded((CHANNELS,), seed=3),
    "variance": np.float32([1, 2, 3]),
}

# The ways in which a model loses the rank of t. The second is how PyTorch exports `x.squeeze(2)`.
LOSSES = {
    "squeeze": "t = Squeeze(x)",
    "branches": """
        s = Shape(x)  n = Gather(s, two)  is_one = Equal(n, one)
        t = If(is_one) <then_branch = a () => (float[] u) { u = Squeeze(x, two) },
                        else_branch = b () => (float[] v) { v = Identity(x) }>""",
    "reshape": "s = Shape(x)  kept = Greater(s, one)  r = Compress(s, kept)  t = Reshape(x, r)",
}
LISTS = {"one": np.int64([1]), "two": np.int64([2])}

# Each keeps the batch and the channels.
LAYERS = [
    NORM,
    "Hardmax<axis=1>(t)",
    "GlobalMaxPool(t)",
    "InstanceNormalization(t, scale, bias)",
    "LogSoftmax<axis=1>(t)",
    'Einsum<equation="nc...,c->nc...">(t, scale)',
]


def saved(model, folder):
    (folder / "given").write_bytes(model)
    program = JUNCO.parent / "tests" / "resave"
    subprocess.run([program, folder / "given", folder / "saved"], check=True)
    return (folder / "saved").read_bytes()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(3))
def test_random_layers_follow_a_lost_rank(loss, seed, tmp_path):
    random = np.random.default_rng([seed, list(LOSSES).index(loss)])
    nodes, last = LOSSES[loss], "t"
    for place, layer in enumerate(random.choice(LAYERS, 4)):
        nodes += f" y{place} = {layer.replace('(t', '(' + last)}"
        last = f"y{place}"
    for height in (1, 4):
        inputs = {"x": seeded((2, CHANNELS, height, 5), seed=seed)}
        model = model_of(nodes, inputs, PARAMETERS | LISTS, "y0 y1 y2 y3", is_dynamic=True)
        expected = peer_session(model).run(None, inputs)
        for variant in (model, saved(model, tmp_path)):
            expect(variant, inputs.values(), expected, 1e-3)


@pytest.mark.parametrize("rank", range(2, 9))
def test_each_rank_has_a_branch(rank):
    check(f"y = {NORM}", {"t": seeded((2, CHANNELS) + (2,) * (rank - 2))}, PARAMETERS)


@pytest.mark.parametrize(
    ("a", "b"), list(itertools.product([(4,), (1, 4), (2, 3, 4)], [(4,), (4, 1), (2, 4, 5)]))
)
def test_a_factor_may_prove_to_be_a_vector(a, b):
    inputs = {"a": seeded(a), "b": seeded(b, seed=1)}
    check("y = MatMul(a, b)", inputs)
    check("y = MatMul(a, b)", {"a": inputs["a"]}, {"b": inputs["b"]})


def test_a_quantized_product_keeps_its_integers():
    nodes = """a = DequantizeLinear(x, step, zero)  b = DequantizeLinear(w, step, zero)
        c = MatMul(a, b)  y = QuantizeLinear(c, wide, zero)"""
    inputs = {"x": seeded((2, 50, 64), "int8")}
    constants = {"w": seeded((64, 64), "int8"), "zero": np.int8(0)}
    constants |= {"step": np.float32(0.1), "wide": np.float32(0.6)}
    models = [model_of(nodes, inputs, constants, has_ranks=ranks) for ranks in (True, False)]
    for backend in ("cpu", "reference"):  # the first multiplies integers, and the second floats
        declared, unranked = (run(m, inputs.values(), "--backend", backend) for m in models)
        np.testing.assert_array_equal(unranked, declared, backend, strict=True)


def test_a_lone_row_of_indices_may_have_a_batch_of_updates():
    inputs = {"x": np.float32([1, 2, 3]), "i": np.int64([1]), "u": np.float32([9])}
    check("y = ScatterND(x, i, u)", inputs, expected=[np.float32([1, 9, 3])])


def test_many_operands_do_not_multiply_the_nodes():
    inputs = {name: seeded((2, 1, 3)[i % 3 :], seed=i) for i, name in enumerate("abcdef")}
    nodes = f'y = Einsum<equation="{",".join(["...i"] * 6)}->...">(a, b, c, d, e, f)'
    model = model_of(nodes, inputs, has_ranks=False)
    [got] = run(model, inputs.values(), "--max-nodes", "1000")
    np.testing.assert_allclose(got, np.einsum(",".join(["...i"] * 6), *inputs.values()), 1e-4)


def test_branches_share_their_weights(tmp_path):
    inputs = {"x": seeded((2, 50_000))}
    slopes = seeded((50_000,), seed=1)
    model = model_of("y = PRelu(x, slopes)", inputs, {"slopes": slopes}, opset=6, has_ranks=False)
    copy = saved(model, tmp_path)
    assert len(copy) < 1.5 * slopes.nbytes
    expect(copy, inputs.values(), [np.where(inputs["x"] < 0, inputs["x"] * slopes, inputs["x"])])


@pytest.mark.parametrize(
    ("nodes", "shape", "text"),
    [
        ("y = GlobalMaxPool(x)", (3,), '"y, whose operand 0 has rank 1, but must have rank 2 to 8'),
        ("y = EyeLike(x)", (1, 2, 2), '"y, whose operand 0 has rank 3, but must have rank 2"'),
        ("y = EyeLike(x)", (), "has rank 0, but must have rank 2"),
    ],
)
@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_refused_rank_is_named(nodes, shape, text, backend):
    inputs = {"x": seeded(shape)}
    with pytest.raises(RefusedError, match=text):
        run(model_of(nodes, inputs, has_ranks=False), inputs.values(), "--backend", backend)


def test_a_fault_in_every_rank_is_found_when_loading():
    inputs = {"x": seeded((2, 4, 3))}
    nodes = "y = GroupNormalization<num_groups=0>(x, x, x)"
    with pytest.raises(RefusedError, match=r"node 0 .*num_groups must be positive"):
        run(model_of(nodes, inputs, has_ranks=False), inputs.values())


def without_ranks(model, inputs):
    """Passes each input of a TFLite model through a RESHAPE by a list of open length."""
    tree = schema.ModelT.InitFromPackedBuf(model)
    graph = tree.subgraphs[0]
    number = schema.BuiltinOperator.RESHAPE
    tree.operatorCodes.append(tflite.options_of("OperatorCode", builtinCode=number))
    ports, arrays = [], []
    for index, array in zip(graph.inputs, inputs, strict=True):
        pair = [array, np.int32(array.shape)]
        operands = [tflite.add_tensor(tree, tflite.Operand(x)) for x in pair]
        graph.tensors[-1].shapeSignature = [-1]
        reshape = tflite.operator_of(operands, [index], None)
        reshape.opcodeIndex = len(tree.operatorCodes) - 1
        graph.operators.insert(0, reshape)
        ports += operands
        arrays += pair
    graph.inputs = ports
    return tflite.packed(tree), arrays


IMAGE = seeded((2, 4, 6, 3))


@pytest.mark.parametrize(
    ("builtin", "operands", "options"),
    [
        ("TILE", [IMAGE, np.int32([1, 2, 1, 3])], None),
        ("MATRIX_SET_DIAG", [IMAGE, seeded((2, 4, 3))], None),
        ("SPACE_TO_BATCH_ND", [IMAGE, np.int32([2, 3]), np.zeros((2, 2), "int32")], None),
        ("DYNAMIC_UPDATE_SLICE", [IMAGE, seeded((1, 2, 2, 3)), np.int32([1, 1, 3, 0])], None),
        (
            "STABLEHLO_GATHER",
            [IMAGE, np.int32([[1, 3], [0, -2], [5, 1]])],
            tflite.options_of(
                "StablehloGatherOptions",
                offsetDims=[1, 2, 3],
                collapsedSliceDims=[0],
                startIndexMap=[0, 1],
                indexVectorDim=1,
                sliceSizes=[1, 2, 6, 3],
            ),
        ),
        ("SEGMENT_SUM", [IMAGE, np.int32([0, 0])], None),
        (
            "STRIDED_SLICE",
            [IMAGE, np.int32([-1, 1, 0, 0]), np.int32([2, 4, 6, 2]), np.int32([1, 2, 1, 1])],
            tflite.options_of("StridedSliceOptions", shrinkAxisMask=1),
        ),
        (
            "LOCAL_RESPONSE_NORMALIZATION",
            [IMAGE],
            tflite.options_of(
                "LocalResponseNormalizationOptions", radius=1, bias=1, alpha=0.5, beta=0.75
            ),
        ),
    ],
)
def test_tflite_operators_follow_a_lost_rank(builtin, operands, options):
    result = tflite.Operand(IMAGE)  # LiteRT's STABLEHLO_GATHER needs its rank
    model, inputs = tflite.model_of(builtin, operands, [result], options)
    expect(*without_ranks(model, inputs), tflite.peer_results(model, inputs))
