"""Which files mean quantized arithmetic by a float operator between Dequantize and Quantize."""

import subprocess

import numpy as np
import pytest

import onnx_models
import tflite_models
from running import JUNCO, run, seeded

# With these scales half of the sums are ties, on which the two kinds of arithmetic part.
A, B = seeded((500,), "int8"), seeded((500,), "int8", 1)
SA, SB, SY = np.float32([0.1, 0.3, 0.2])
IN_FLOATS = np.rint((A * SA + B * SB) / SY).clip(-128, 127)
ON_INTEGERS = np.rint(A * (SA / SY) + B * (SB / SY)).clip(-128, 127)


def onnx_model(nodes):
    constants = {"sa": SA, "sb": SB, "sy": SY, "z": np.int8(0)}
    return onnx_models.model_of(nodes, {"a": A, "b": B}, constants)


def tflite_model():
    operands = [tflite_models.Operand(A, scales=(SA,)), tflite_models.Operand(B, scales=(SB,))]
    return tflite_models.model_of("ADD_N", operands, [tflite_models.result("int8", scales=(SY,))])[
        0
    ]


QDQ = """
    p = DequantizeLinear(a, sa, z)
    q = DequantizeLinear(b, sb, z)
    sum = Add(p, q)
    y = QuantizeLinear(sum, sy, z)
"""
QOPERATOR = "y = com.microsoft.QLinearAdd(a, sa, z, b, sb, z, sy, z)"


@pytest.mark.parametrize(
    ("model", "on_cpu", "on_reference"),
    [
        pytest.param(onnx_model(QDQ), ON_INTEGERS, IN_FLOATS, id="qdq"),
        pytest.param(onnx_model(QOPERATOR), ON_INTEGERS, ON_INTEGERS, id="qoperator"),
        pytest.param(tflite_model(), IN_FLOATS, IN_FLOATS, id="tflite"),
    ],
)
def test_a_file_keeps_its_arithmetic_when_it_is_saved(model, on_cpu, on_reference, tmp_path):
    assert (IN_FLOATS != ON_INTEGERS).any()
    (tmp_path / "model").write_bytes(model)
    resave = JUNCO.parent / "tests" / "resave"
    subprocess.run([resave, tmp_path / "model", tmp_path / "saved.onnx"], check=True)
    # A saved graph holds the quantized nodes themselves.
    saved = (tmp_path / "saved.onnx").read_bytes()
    for file, as_written in ((model, on_reference), (saved, on_cpu)):
        for backend, expected in (("cpu", on_cpu), ("reference", as_written)):
            np.testing.assert_array_equal(run(file, [A, B], "--backend", backend)[0], expected)
