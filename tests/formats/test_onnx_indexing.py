import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, expect, run, seeded

X = seeded((3, 4, 5))
LOWEST = np.iinfo("int64").min


@pytest.mark.parametrize("op", ["ArgMax", "ArgMin"])
@pytest.mark.parametrize("attributes", ["", "<axis=-1, keepdims=0>", "<select_last_index=1>"])
def test_arg_extreme(op, attributes):
    check(f"y = {op}{attributes}(x)", {"x": np.round(X)})


@pytest.mark.parametrize(
    "lists",
    [
        ([1], [9], [1], [2]),
        ([-1, 0], [LOWEST, 2], [-1, 0], [-2, 1]),
        ([-100], [LOWEST], [1], [-1]),
        ([2], [1], [0], [1]),
    ],
)
def test_slice(lists):
    bounds = dict(zip(("starts", "ends", "axes", "steps"), map(np.array, lists), strict=True))
    check("y = Slice(x, starts, ends, axes, steps)", {"x": X}, bounds)
    check("y = Slice(x, starts, ends, axes, steps)", {"x": X, **bounds})


def test_slice_by_attributes():
    check("y = Slice<starts=[1], ends=[-1], axes=[2]>(x)", {"x": X}, opset=9)


@pytest.mark.parametrize("reduction", ["none", "add", "mul", "max", "min"])
def test_scatters(reduction):
    operands = {"x": X, "i": np.array([[0, -1], [2, 1], [0, 3]]), "u": seeded((3, 5))}
    check(f'y = ScatterND<reduction="{reduction}">(x, i, u)', operands)
    operands = {"x": X, "i": np.array([[[0, 4, -1]]], "int32"), "u": seeded((1, 1, 3))}
    check(f'y = ScatterElements<axis=2, reduction="{reduction}">(x, i, u)', operands)


def test_a_lone_index_may_have_a_batch_of_one_update():
    operands = {"x": np.zeros(3, "f"), "i": np.array([1]), "u": np.ones(1, "f")}
    model = model_of("y = ScatterND(x, i, u)", operands)
    expect(model, operands.values(), [np.array([0, 1, 0], "f")])


def test_an_index_out_of_range_is_refused():
    operands = {"x": X, "i": np.array([[3]]), "u": seeded((1, 4, 5))}
    with pytest.raises(RefusedError, match=r"scatter_nd.*3"):
        run(model_of("y = ScatterND(x, i, u)", operands), operands.values())


@pytest.mark.parametrize("op", ["Add", "Sub", "Mul", "Div"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_arithmetic(op, dtype):
    check(f"y = {op}(a, b)", {"a": seeded((3, 1, 5), dtype), "b": seeded((4, 1), dtype)})


def test_quantized_operators_run_on_integers():
    nodes = """
        a = DequantizeLinear(p, s, z)
        b = DequantizeLinear(q, s, z)
        c = Mul(a, b)
        y = QuantizeLinear(c, t, z)
    """
    inputs = {"p": seeded((4, 9), "uint8"), "q": seeded((9,), "uint8")}
    constants = {"s": np.float32(0.05), "t": np.float32(0.2), "z": np.uint8(120)}
    check(nodes, inputs, constants, steps=1)
