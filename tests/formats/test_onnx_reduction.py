"""ONNX's reductions, running totals and softmaxes."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import expect, seeded

X = seeded((2, 3, 4, 5))
KINDS = ["Sum", "Mean", "Min", "Max", "Prod", "L1", "L2", "SumSquare", "LogSum", "LogSumExp"]
OUTPUTS = " ".join(KINDS)


def each_kind(arguments):
    return " ".join(f"{kind} = Reduce{kind}{arguments}" for kind in KINDS)


@pytest.mark.parametrize("attributes", ["", "<axes=[0, 2]>", "<axes=[-1, 1], keepdims=0>"])
def test_axes_as_an_attribute(attributes):
    check(each_kind(f"{attributes}(x)"), {"x": abs(X)}, opset=11, outputs=OUTPUTS)


@pytest.mark.parametrize("axes", [[], [3, 0]])
@pytest.mark.parametrize("attributes", ["", "<keepdims=0>", "<noop_with_empty_axes=1>"])
def test_axes_at_run_time(axes, attributes):
    inputs = {"x": abs(X), "axes": np.int64(axes)}
    check(each_kind(f"{attributes}(x, axes)"), inputs, opset=18, outputs=OUTPUTS)


def test_integers_stay_exact():
    x = np.int64([[2**60 + 1, -3], [4, 3]])
    expected = [x.sum(0), abs(x).sum(0), x.prod(0)]
    nodes = " ".join(f"{k} = Reduce{k}<keepdims=0>(x, axes)" for k in ("Sum", "L1", "Prod"))
    check(nodes, {"x": x}, {"axes": [0]}, expected, outputs="Sum L1 Prod")


def test_half_precision_squares_do_not_overflow():
    check("y = ReduceL2<keepdims=0>(x)", {"x": np.float16([300, 400])}, expected=[np.float16(500)])


EXTREMES = np.float32(
    [
        [-1000, 0, 1000, 1000, -5],
        [-np.inf, -np.inf, -np.inf, -np.inf, -np.inf],
        [-np.inf, 1, np.inf, np.inf, 2],
        [1, 2, np.nan, 3, np.inf],
    ]
)


def test_log_sum_exp_is_stable():
    with np.errstate(all="ignore"):
        running = np.logaddexp.accumulate(EXTREMES, 1)
    check("y = ReduceLogSumExp(x, axes)", {"x": EXTREMES}, {"axes": [1]}, [running[:, -1:]])
    check("y = LogCumSumExp<axis=-1>(x)", {"x": EXTREMES}, expected=[running], opset=29)


def test_an_axis_that_is_computed_from_data():
    inputs = {"x": X, "place": np.array(2.5, "float32")}
    check("axis = Cast<to=7>(place) y = CumSum(x, axis)", inputs)


def test_cumulative_product():
    expected = np.ones_like(X)
    expected[:, :-1] = np.cumprod(X[:, :0:-1], 1)[:, ::-1]
    model = model_of("y = CumProd<exclusive=1, reverse=1>(x, a)", {"x": X}, {"a": -3}, opset=26)
    expect(model, [X], [expected])


@pytest.mark.parametrize("opset", [7, 11, 13])
@pytest.mark.parametrize("axis", ["", "<axis=0>", "<axis=2>", "<axis=3>"])
def test_softmaxes(opset, axis):
    nodes = f"a = Softmax{axis}(x) b = LogSoftmax{axis}(x) c = Hardmax{axis}(x)"
    check(nodes, {"x": 30 * X}, opset=opset, outputs="a b c")


def test_determinants():
    x = seeded((3, 5, 5), "float64")
    x[0, 0, 0] = 0
    x[1, :, 2] = 0
    check("y = Det(x)", {"x": x}, expected=[np.linalg.det(x)], tolerance=1e-12)
