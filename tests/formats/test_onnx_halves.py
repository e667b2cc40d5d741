"""Float16 and bfloat16 models keep float32's range between their nodes."""

import subprocess

import ml_dtypes
import numpy as np
import pytest

from onnx_models import check, model_of, peer_session
from running import JUNCO, expect, run, seeded

X = {"x": np.float16([[300, -400, 1000, 2]])}  # three of the squares overflow
MAGNITUDES = [abs(X["x"])]


def check_exactly(nodes, inputs, constants=None, expected=MAGNITUDES, **options):
    check(nodes, inputs, constants, expected, tolerance=0, **options)


@pytest.mark.parametrize(
    "between",
    [
        "t = Identity(s)",
        "u = Transpose(s) t = Transpose(u)",
        "u = Concat<axis=0>(x, s) t = Gather(u, second)",
        "t = Where(yes, s, x)",
        "t = ReduceL1<keepdims=1>(s, first)",
        "u = Unsqueeze(s, first) v = LpPool<kernel_shape=[1]>(u) t = Squeeze(v, first)",
        "t = If(yes) <then_branch = a () => (u) { u = Abs(s) }, else_branch = b () => (v)"
        " { v = Identity(x) }>",
        "t = Loop(two, yes, x) <body = a (i, g, c) => (on, d) { on = Identity(g) d = Max(c, s) }>",
        "u = Loop(two, yes) <body = a (i, go) => (on, d) { on = Identity(go) d = Mul(x, x) }>"
        " t = ReduceMax<keepdims=0>(u, first)",
    ],
)
def test_squares_do_not_overflow(between):
    constants = {"first": [0], "second": [1], "two": 2}
    inputs = X | {"yes": np.array(True)}
    check_exactly(f"s = Mul(x, x) {between} y = Sqrt(t)", inputs, constants)


def test_constants_do_not_overflow():
    check_exactly("s = Mul(c, c) t = Div(s, x) y = Abs(t)", X, {"c": X["x"]})


def test_an_attribute_keeps_its_range():
    constants = {"w": np.eye(4, dtype="float16") / 1024}
    check_exactly("t = Gemm<alpha=1048576.0>(x, w) u = MatMul(t, w) y = Abs(u)", X, constants)


def test_an_output_is_rounded_but_not_for_its_other_users():
    squares = np.float16([[np.inf, np.inf, np.inf, 4]])
    check_exactly("s = Mul(x, x) y = Sqrt(s)", X, expected=[squares, *MAGNITUDES], outputs="s y")


@pytest.mark.parametrize(
    "cast", ["t = Cast<to=10>(s)", "t = CastLike(s, x)", "u = Cast<to=1>(s) t = Cast<to=10>(u)"]
)
def test_a_cast_to_float16_rounds(cast):
    expected = [np.float16([[np.inf, np.inf, np.inf, 2]])]
    check_exactly(f"s = Mul(x, x) {cast} y = Sqrt(t)", X, expected=expected)


def test_a_cast_to_float32_keeps_the_range():
    check_exactly("s = Mul(x, x) y = Cast<to=1>(s)", X, expected=[np.float32(X["x"]) ** 2])


def test_a_bit_cast_sees_float16():
    expected = [(X["x"] * 2).view("uint16")]
    check_exactly("s = Add(x, x) y = BitCast<to=4>(s)", X, expected=expected, opset=26)


def test_bfloat16_keeps_its_digits():
    nodes = "b = Cast<to=16>(x) s = Add(b, big) t = Sub(s, big) y = Cast<to=1>(t)"
    x = np.float32([1, 3, 257])
    big = np.array(4096, ml_dtypes.bfloat16)
    check_exactly(nodes, {"x": x}, {"big": big}, [np.float32([1, 3, 256])])


def test_a_skip_normalization_adds_in_float32():
    x = np.float16([[[40000, -40000]]])
    node = "y = com.microsoft.SkipLayerNormalization(x, x, g)"
    check(node, {"x": x}, {"g": np.ones(2, "float16")}, [np.float16([[[1, -1]]])], tolerance=1e-3)


def test_a_saved_graph_rounds_in_the_same_places(tmp_path):
    nodes = "s = ReduceSumSquare(x, first) y = Sqrt(s) t = Cast<to=10>(s) z = Sqrt(t)"
    (tmp_path / "given").write_bytes(model_of(nodes, X, {"first": [0]}, outputs="y z"))
    subprocess.run([JUNCO.parent / "tests" / "resave", "given", "saved"], cwd=tmp_path, check=True)
    expected = [*MAGNITUDES, np.float16([[np.inf, np.inf, np.inf, 2]])]
    expect((tmp_path / "saved").read_bytes(), X.values(), expected, tolerance=0)


@pytest.mark.parametrize(
    ("nodes", "shape", "constants"),
    [
        ("y = MaxPool<kernel_shape=[2, 2]>(x)", (1, 8, 6, 6), {}),
        ("y = AveragePool<kernel_shape=[3, 3]>(x)", (1, 8, 6, 6), {}),
        ('y = Resize<mode="linear">(x, , , to)', (1, 8, 6, 6), {"to": [1, 8, 9, 9]}),
        (
            "y = LSTM<hidden_size=4>(x, w, r)",
            (3, 2, 5),
            {"w": seeded((1, 16, 5), "float16"), "r": seeded((1, 16, 4), "float16")},
        ),
        ("y = Attention(x, x, x)", (1, 2, 5, 8), {}),
    ],
)
def test_tuned_kernels_run_it_and_verify_agrees(nodes, shape, constants, tmp_path):
    inputs = {"x": seeded(shape, "float16")}
    model = model_of(nodes, inputs, constants, opset=23)
    [got] = run(model, inputs, "--backend", "cpu", "--strict")
    np.testing.assert_allclose(got, peer_session(model).run(None, inputs)[0], 3e-3, 3e-3)
    (tmp_path / "model").write_bytes(model)
    subprocess.run([JUNCO, "verify", "model"], cwd=tmp_path, check=True)
