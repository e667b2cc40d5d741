"""ONNX's elementwise operators, in the versions and types that exporters write."""

import math

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded

X = 3 * seeded((2, 3, 19))
EDGES = np.float32(
    [0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 88.5, -90, 1e7, 3e38, np.inf, -np.inf, np.nan]
)

FUNCTIONS = {
    "Acos": np.arccos, "Acosh": np.arccosh, "Asin": np.arcsin, "Asinh": np.arcsinh,
    "Atan": np.arctan, "Atanh": np.arctanh, "Ceil": np.ceil, "Cos": np.cos, "Cosh": np.cosh,
    "Erf": np.vectorize(math.erf), "Exp": np.exp, "Expm1": np.expm1, "Floor": np.floor,
    "Log": np.log, "Log1p": np.log1p, "Neg": np.negative, "Reciprocal": np.reciprocal,
    "Round": np.rint, "Sign": np.sign, "Sin": np.sin, "Sinh": np.sinh, "Tan": np.tan,
}  # fmt: skip


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 4e-7), ("float64", 2e-15)])
def test_functions_cover_every_float(dtype, tolerance):
    spread = seeded((400,)) * np.logspace(-6, 9, 400)
    x = np.concatenate([EDGES, spread, X.ravel()]).astype(dtype)
    with np.errstate(all="ignore"):
        expected = [function(x.astype(float)).astype(dtype) for function in FUNCTIONS.values()]
    nodes = " ".join(f"y{name} = {name}(x)" for name in FUNCTIONS)
    outputs = " ".join(f"y{name}" for name in FUNCTIONS)
    check(nodes, {"x": x}, None, expected, tolerance, opset=29, outputs=outputs)


@pytest.mark.parametrize(
    ("node", "opset"),
    [
        ("Celu<alpha=0.3>(x)", 12),
        ("Selu(x)", 7),
        ("Shrink<bias=0.2, lambd=1.0>(x)", 9),
        ("Clip<min=-1.0>(x)", 7),
        ("IsInf<detect_negative=0, detect_positive=0>(x)", 10),
        ("com.microsoft.Gelu(x)", 17),
        ("com.microsoft.BiasGelu(x, bias)", 17),
        ("com.microsoft.FastGelu(x)", 17),
        ("com.microsoft.FastGelu(x, bias)", 17),
        ("com.microsoft.QuickGelu(x)", 17),
        ("Mean(x, bias, x)", 8),
    ],
)
def test_activations(node, opset):
    check(f"y = {node}", {"x": X}, {"bias": seeded((19,))}, opset=opset)


def test_gated_gelu():
    gelu = X * (1 + np.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3))) / 2
    check('y = GeGLU<approximate="tanh">(a, b)', {"a": X, "b": -X}, expected=[gelu * -X], opset=29)


@pytest.mark.parametrize(
    ("x", "low", "high"),
    [
        (X, -1, 2),
        (X, 2, -1),
        (X.astype(float), 0.1, 0.7),
        (2**53 + np.arange(6), 2**53 + 1, 2**53 + 3),
        (seeded((40,), "int8"), -3, 90),
    ],
)
def test_clip_keeps_its_bounds_exactly(x, low, high):
    bounds = {"low": np.array(low, x.dtype), "high": np.array(high, x.dtype)}
    expected = [np.minimum(np.maximum(x, bounds["low"]), bounds["high"])]
    check("y = Clip(x, low, high)", {"x": x}, bounds, expected, tolerance=0)
    check("y = Clip(x, low, high)", {"x": x, **bounds}, None, expected, tolerance=0)


@pytest.mark.parametrize("exponent", [1, 2, 3, 4, 0.5, -0.5, -0.75, -1, -2, 0, 1.3, [[[[2]]]]])
def test_constant_exponents(exponent):
    check("y = Pow(x, e)", {"x": X}, {"e": np.float32(exponent)})


@pytest.mark.parametrize("exponent", [np.int32(39), np.float32(39)])
def test_integer_powers_are_exact(exponent):
    x = np.int64([3, -3, 0, 1])
    check("y = Pow(x, e)", {"x": x}, {"e": exponent}, [x**39])


def test_float_modulo_has_the_sign_of_the_divisor():
    a, b = np.float32([[5.5], [-5.5], [0], [np.inf]]), np.float32([2, -2, np.inf, -np.inf, 0])
    with np.errstate(all="ignore"):
        check("y = Mod(a, b)", {"a": a, "b": b}, expected=[a % b], opset=28)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "uint64"])
def test_shifts_may_lose_every_bit(dtype):
    a, b = seeded((9, 1), dtype), np.array([0, 1, 7, 8, 15, 63, 64, 100], dtype)
    nodes = 'y = BitShift<direction="LEFT">(a, b) z = BitShift<direction="RIGHT">(a, b)'
    check(nodes, {"a": a, "b": b}, expected=[a << b, a >> b], opset=28, outputs="y z")


def test_wide_integers_compare_exactly():
    a, b = 2**62 + np.arange(3)[:, None], 2**62 + np.arange(3)
    check("c = Less(a, b) y = Where(c, a, b)", {"a": a, "b": b}, outputs="c y")


def test_dropout_keeps_everything():
    expected = [X, np.ones(X.shape, bool)]
    nodes = "y, mask = Dropout(x, ratio, trains)"
    constants = {"ratio": np.float32(0.5), "trains": False}
    check(nodes, {"x": X}, constants, expected, outputs="y mask")
    with pytest.raises(RefusedError, match="training mode is not supported"):
        run(model_of(nodes, {"x": X}, constants | {"trains": True}), [X])


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ('Gelu<approximate="fast">(x)', 'must be "none" or "tanh"'),
        ("Cast<to=17>(x)", "FLOAT8E4M3FN is not supported"),
        ("Cast<to=8>(x)", "STRING is not supported"),
        ("Cast(x)", '"to" is required'),
        ("BitCast<to=7>(x)", "differ in size"),
        ("And(x, x)", "must be bool"),
        ("BitwiseOr(x, x)", "needs plain integers"),
        ("Mod<fmod=2>(x, x)", "fmod must be 0 or 1"),
    ],
)
def test_refusals(node, message):
    with pytest.raises(RefusedError, match=message):
        run(model_of(f"y = {node}", {"x": X}, opset=26), [X])


@pytest.mark.parametrize("node", ["Div", "Mod", "Mod<fmod=1>"])
@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint64"])
def test_integer_division_by_zero_is_an_error(node, dtype):
    inputs = {"a": np.array([[7], [9]], dtype), "b": np.array([2, 4], dtype)}
    check(f"y = {node}(a, b)", inputs)
    check(f"y = {node}(a, b)", {"a": inputs["b"][:0], "b": inputs["b"][:0]})
    inputs["b"][1] = 0
    with pytest.raises(RefusedError, match="divisor must not be 0"):
        a = {"a": inputs["a"]}
        run(model_of(f"y = {node}(a, b)", a, {"b": inputs["b"]}), a)
    for backend in ("cpu", "reference"):
        with pytest.raises(RefusedError, match="divisor must not be 0"):
            run(model_of(f"y = {node}(a, b)", inputs), inputs, "--backend", backend)


def test_the_integer_zero_has_no_negative_power():
    inputs = {"a": np.int32([0, 2, -1]), "b": np.int32([2, -1, -1])}
    check("y = Pow(a, b)", inputs)
    inputs["b"][0] = -1
    with pytest.raises(RefusedError, match="negative exponent"):
        run(model_of("y = Pow(a, b)", inputs), inputs)
