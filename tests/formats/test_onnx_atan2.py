"""The formulas that exporters write for atan2, which ONNX lacks."""

import numpy as np
import pytest

from onnx_models import check

ANGLE = "q = Div(v, x) t = Atan(q) up = Add(t, pi) down = Sub(t, pi) "
PYTORCH = ANGLE + "a = Greater(v, zero) left = Where(a, up, down) b = Less(x, zero) "
FORMULAS = {
    "TorchScript": PYTORCH + "y = Where(b, left, t)",
    "dynamo": PYTORCH + "r = Where(b, left, t) nan = IsNaN(r) y = Where(nan, zero, r)",
    "other comparisons": ANGLE + "a = Greater(zero, v) left = Where(a, down, up)"
    " b = GreaterOrEqual(x, zero) y = Where(b, t, left)",
    "tf2onnx": "sx = Sign(x) sv = Sign(v) xx = Mul(sx, sx) vv = Mul(sv, sv) a = Sub(vv, one)"
    " b = Mul(sx, a) c = Add(sv, b) d = Sub(sx, one) e = Mul(c, d) turn = Mul(e, quarter)"
    " f = Sub(xx, one) g = Add(x, f) q = Div(v, g) t = Atan(q) h = Mul(xx, t) y = Add(h, turn)",
}


def operands(dtype, pi=np.pi):
    steps = np.array([-2, -0.5, 0, 1, 3], dtype)
    numbers = {"zero": 0, "one": 1, "pi": pi, "quarter": -np.pi / 2}
    return {"v": steps[:, None], "x": steps}, {k: np.array(n, dtype) for k, n in numbers.items()}


@pytest.mark.parametrize(("dtype", "tolerance"), [("f2", 2e-3), ("f4", 1e-6), ("f8", 1e-12)])
@pytest.mark.parametrize("exporter", FORMULAS)
def test_it_is_atan2_on_the_axes_too(exporter, dtype, tolerance):
    inputs, constants = operands(dtype)
    check(FORMULAS[exporter], inputs, constants, [np.arctan2(*inputs.values())], tolerance)


def test_another_constant_is_another_function():
    check(FORMULAS["TorchScript"], *operands("f4", pi=3.14))


def test_another_condition_is_another_function():
    check(FORMULAS["TorchScript"].replace("Less(x", "Less(v"), *operands("f4"))
