"""Models as ONNX Runtime's quantizer writes them, in each of its forms."""

import numpy as np
import onnx
import pytest
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from onnx_models import model_of, peer_session
from running import expect, seeded

# The average is of an odd count. An even one gives exact ties, which each engine's floats break
# in their own way.
NODES = """
    c1 = Conv<pads=[1,1,1,1]>(x, w1, b1)
    r1 = Relu(c1)
    p1 = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r1)
    c2 = Conv<pads=[1,1,1,1], group=16>(p1, w2, b1)
    gate = Sigmoid(c2)
    m = Mul(c2, gate)
    a = Add(m, p1)
    l = LeakyRelu<alpha=0.1>(a)
    j = Concat<axis=1>(l, p1)
    v = AveragePool<kernel_shape=[3,3]>(j)
    g = GlobalAveragePool(v)
    f = Flatten(g)
    h = Gemm<transB=1>(f, w3, b3)
    y = MatMul(h, w4)
"""
INPUTS = {"x": seeded((2, 3, 8, 8))}
CONSTANTS = {
    "w1": seeded((16, 3, 3, 3)) / 5,
    "b1": seeded((16,)) / 4,
    "w2": seeded((16, 1, 3, 3)) / 3,
    "w3": seeded((12, 32)) / 6,
    "b3": seeded((12,)) / 4,
    "w4": seeded((12, 7)) / 3,
}


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = [INPUTS]

    def get_next(self):
        return self.left.pop() if self.left else None


@pytest.fixture
def paths(tmp_path):
    model = onnx.load_from_string(model_of(NODES, INPUTS, CONSTANTS))
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("y", 1, [2, 7]))
    onnx.save(model, tmp_path / "float.onnx")
    return tmp_path / "float.onnx", tmp_path / "quantized.onnx"


def expect_peer_results(path, steps):
    """`steps` are 255ths of the results' span."""
    model = path.read_bytes()
    (wanted,) = peer_session(model).run(None, INPUTS)
    span = np.ptp(wanted)
    expect(model, INPUTS.values(), [wanted], tolerance=steps * span / 255)


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize(
    ("form", "activations", "weights"),
    [
        (QuantFormat.QDQ, QuantType.QInt8, QuantType.QInt8),
        (QuantFormat.QDQ, QuantType.QUInt8, QuantType.QUInt8),
        (QuantFormat.QDQ, QuantType.QUInt16, QuantType.QInt8),
        (QuantFormat.QDQ, QuantType.QInt16, QuantType.QInt16),
        (QuantFormat.QOperator, QuantType.QUInt8, QuantType.QUInt8),
    ],
)
def test_static(paths, form, activations, weights, per_channel):
    quantization.quantize_static(
        *paths,
        Samples(),
        quant_format=form,
        per_channel=per_channel,
        # These weights are signed whatever is asked, and without VNNI, ONNX Runtime's products
        # saturate unless they fit in 7 bits.
        reduce_range=per_channel and form == QuantFormat.QOperator,
        activation_type=activations,
        weight_type=weights,
    )
    expect_peer_results(paths[1], steps=1.5)


@pytest.mark.parametrize("per_channel", [False, True])
def test_dynamic(paths, per_channel):
    quantization.quantize_dynamic(*paths, per_channel=per_channel, weight_type=QuantType.QUInt8)
    expect_peer_results(paths[1], steps=0.5)
