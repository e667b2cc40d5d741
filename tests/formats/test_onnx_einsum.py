import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded


def einsum(equation, shapes, dtype="float32"):
    inputs = {f"x{i}": seeded(shape, dtype, i) for i, shape in enumerate(shapes)}
    return f'y = Einsum<equation="{equation}">({", ".join(inputs)})', inputs


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bhqd, bhkd -> bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)]),
        ("abc,cde->ebad", [(2, 3, 4), (4, 5, 6)]),
        ("ab,bc,cd,de", [(2, 3), (3, 4), (4, 5), (5, 2)]),
        ("bA", [(2, 3)]),
        ("i,j", [(2,), (3,)]),
        (",ij->j", [(), (2, 3)]),
        ("ii", [(4, 4)]),
        ("ijii,jkk->ik", [(3, 2, 3, 3), (2, 4, 4)]),
        ("...ij,j...k", [(2, 1, 3, 4), (4, 5, 6)]),
        ("ij,jk->ik", [(2, 1), (3, 4)]),
        ("ij,ij,ij->i", [(2, 3), (1, 3), (2, 1)]),
        ("ij,jk", [(2, 0), (0, 3)]),
    ],
)
def test_equations(equation, shapes):
    node, inputs = einsum(equation, shapes)
    check(node, inputs, expected=[np.einsum(equation, *inputs.values())])


@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_integers_wrap(dtype):
    node, inputs = einsum("ijk,kl->il", [(2, 3, 4), (4, 5)], dtype)
    check(node, inputs, expected=[np.einsum("ijk,kl->il", *inputs.values())])


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        ("ij,jk", "not for 1 operands"),
        ("ijk", "3 labels"),
        ("i..j", "ellipsis"),
        ("ij->k", "each label"),
        ("ij->ii", "each label"),
        ("ii", "reshape"),
    ],
)
def test_refusals(equation, message):
    node, inputs = einsum(equation, [(2, 3)])
    with pytest.raises(RefusedError, match=message):
        run(model_of(node, inputs), inputs.values())


@pytest.mark.parametrize("is_transposed", [0, 1])
def test_grouped_matmul(is_transposed):
    x, weights, bias = seeded((3, 4)), seeded((5, 4, 6)), seeded((5, 6))
    groups = np.array([[4, 0], [1, 1], [2, 3]])
    expected = np.einsum("mk,mskn->msn", x, weights[groups]) + bias[groups]
    constants = {"w": weights.swapaxes(1, 2) if is_transposed else weights, "b": bias}
    node = f"y = GroupedMatMul<transB={is_transposed}>(x, w, g, b)"
    check(node, {"x": x, "g": groups}, constants, [expected], opset=29)
