import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded


@pytest.mark.parametrize(
    "shapes",
    [
        ((5,), (5,)),
        ((5,), (2, 5, 3)),
        ((2, 3, 5), (5,)),
        ((2, 1, 4, 5), (3, 5, 20)),
        ((3, 0), (0, 2)),
    ],
)
def test_matmul(shapes):
    a, b = map(seeded, shapes)
    check("y = MatMul(a, b)", {"a": a, "b": b})
    check("y = MatMul(a, b)", {"a": a}, {"b": b})


@pytest.mark.parametrize("dtype", ["float16", "float64", "int32", "int64", "uint64"])
def test_matmul_of_other_types(dtype):
    a, b = seeded((3, 4), dtype), seeded((4, 2), dtype)
    check("y = MatMul(a, b)", {"a": a, "b": b}, expected=[a @ b], tolerance=2e-3)


@pytest.mark.parametrize("addend", [(), (4,), (1, 4), (3, 1), (3, 4)])
@pytest.mark.parametrize("attributes", ["", "<beta=0.5>", "<alpha=2.0, beta=0.0>"])
def test_gemm(addend, attributes):
    constants = {"b": seeded((5, 4)), "c": seeded(addend)}
    check(f"y = Gemm{attributes}(a, b, c)", {"a": seeded((3, 5))}, constants)


def test_gemm_with_transposed_operands():
    inputs = {"a": seeded((5, 3)), "b": seeded((4, 5)), "c": seeded((4,))}
    check("y = Gemm<transA=1, transB=1>(a, b, c)", inputs, opset=7)


@pytest.mark.parametrize(
    "activation",
    [
        '"Relu"',
        '"LeakyRelu", activation_alpha=0.3',
        '"HardSigmoid", activation_alpha=0.3, activation_beta=0.4',
        '"Softsign"',
        '"Selu", activation_alpha=1.5, activation_gamma=1.1',
        '"ThresholdedRelu", activation_alpha=0.5',
    ],
)
def test_fused_gemm(activation):
    inputs = {"a": seeded((3, 5)), "b": seeded((5, 4)), "c": seeded((4,))}
    check(f"y = com.microsoft.FusedGemm<activation={activation}>(a, b, c)", inputs)


@pytest.mark.parametrize(
    "attributes", ["alpha=0.5, transB=1", "transA=1", "transBatchA=1, transBatchB=1, transB=1"]
)
def test_fused_matmul(attributes):
    inputs = {"a": seeded((3, 3, 3, 3)), "b": seeded((3, 3, 3, 3), seed=1)}
    check(f"y = com.microsoft.FusedMatMul<{attributes}>(a, b)", inputs)


@pytest.mark.parametrize(
    ("nodes", "shapes", "message"),
    [
        ("y = MatMul(a, b)", [(2, 3), (4, 2), ()], "a has 3 columns, b has 4 rows"),
        ("y = Gemm(a, b)", [(1, 2, 3), (3, 2), ()], "must be a matrix"),
        ("y = Gemm(a, b, c)", [(1, 3), (3, 2), (4, 2)], "does not broadcast"),
    ],
)
def test_refusals(nodes, shapes, message):
    inputs = dict(zip("abc", map(seeded, shapes), strict=True))
    with pytest.raises(RefusedError, match=message):
        run(model_of(nodes, inputs), inputs.values())


@pytest.mark.parametrize(("shape", "transposes"), [((4,), 1), ((2, 3, 4), 0), ((2, 4, 3), 1)])
@pytest.mark.parametrize("alpha", [1.0, 0.5])
def test_gemm_29_takes_any_rank(shape, transposes, alpha):
    a, b, c = seeded(shape), seeded((5, 4)), seeded((5,))
    rows = a.swapaxes(-1, -2) if transposes and a.ndim > 1 else a
    node = f"y = Gemm<transA={transposes}, transB=1, alpha={alpha}>(a, b, c)"
    check(node, {"a": a}, {"b": b, "c": c}, [alpha * rows @ b.T + c], opset=29)
