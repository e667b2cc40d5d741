"""What other tools make of the files of Graph::save, and what Junco makes of altered ones."""

import subprocess

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from onnx_models import model_of
from running import JUNCO, RefusedError, run, seeded
from tflite_models import Operand, constant, options_of, result
from tflite_models import model_of as tflite_model_of

X = {"x": seeded((2, 3))}


@pytest.fixture(name="resave")
def resave_fixture(tmp_path):
    def resave(model):
        (tmp_path / "given").write_bytes(model)
        program = JUNCO.parent / "tests" / "resave"
        subprocess.run([program, tmp_path / "given", tmp_path / "saved.onnx"], check=True)
        return onnx.load(tmp_path / "saved.onnx")

    return resave


@pytest.fixture(name="saved")
def saved_fixture(resave):
    nodes = "t = Sub(x, w) y = ArgMax<axis=0, keepdims=0>(t)"
    return resave(model_of(nodes, X, {"w": X["x"][::-1]}, is_dynamic=True))


def attributes_of(node):
    return {entry.name: helper.get_attribute_value(entry) for entry in node.attribute}


def test_a_saved_file_is_valid_onnx(saved):
    onnx.checker.check_model(saved)
    assert [(entry.domain, entry.version) for entry in saved.opset_import] == [("junco", 1)]
    assert [(node.domain, node.op_type, attributes_of(node)) for node in saved.graph.node] == [
        ("junco", "binary", {"kind": b"subtract"}),
        ("junco", "arg_max", {"axis": 0}),
    ]
    assert [port.name for port in (*saved.graph.input, *saved.graph.output)] == ["x", "y"]
    np.testing.assert_array_equal(numpy_helper.to_array(saved.graph.initializer[0]), X["x"][::-1])


def quantized_model():
    operands = [
        Operand(seeded((2, 4), "int8"), scales=(0.5,), zero_points=(3,)),
        constant(seeded((2, 4), "int8", seed=1), "int8", scales=(0.25, 0.125)),
    ]
    output = result("int8", scales=(40,), zero_points=(-7,))
    return tflite_model_of(
        "FULLY_CONNECTED", operands, [output], options_of("FullyConnectedOptions")
    )


def test_quantization_is_kept(resave):
    model, inputs = quantized_model()
    saved = resave(model)
    onnx.checker.check_model(saved)
    np.testing.assert_array_equal(run(saved.SerializeToString(), inputs), run(model, inputs))


def test_saving_a_saved_file_changes_nothing(resave):
    saved = resave(quantized_model()[0])
    assert resave(saved.SerializeToString()) == saved


def add_attribute(name, value):
    return lambda m: m.graph.node[1].attribute.append(helper.make_attribute(name, value))


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (lambda m: setattr(m.opset_import[0], "version", 2), "version 2 of Junco's format"),
        (lambda m: setattr(m.graph.node[0], "op_type", "novel"), 'operator "novel" is not known'),
        (lambda m: setattr(m.graph.node[0], "domain", "other"), 'domain "other"'),
        (lambda m: setattr(m.graph.node[0].attribute[0], "s", b"odd"), 'kind "odd" is not known'),
        (add_attribute("shade", 1), 'field "shade" is not known'),
        (add_attribute("index_type", "int128"), 'type "int128" is not known'),
        (add_attribute("axis", 1), "given twice"),
        (add_attribute("last", 2), "must be 0 or 1"),
        (add_attribute("last", 1.0), "not of its field's type"),
        (
            lambda m: m.graph.input[0].metadata_props.add(key="junco.new"),
            '"junco.new" is not known',
        ),
        (lambda m: setattr(m.graph.node[1].attribute[0], "i", 5), "axis 5"),
        (lambda m: m.graph.node.reverse(), "not defined before it is read"),
        (lambda m: m.graph.node.append(m.graph.node[0]), "defined twice"),
        (lambda m: m.graph.node[0].output.append("more"), "has 2 results"),
        (lambda m: m.graph.node[0].input.pop(), "operand"),
        (lambda m: setattr(m.graph.initializer[0], "raw_data", b"1234"), "needs 24 bytes"),
        (lambda m: m.graph.quantization_annotation.add(tensor_name="x"), "lacks the scales"),
        (lambda m: m.graph.initializer.append(numpy_helper.from_array(X["x"], "x")), 'state "x"'),
    ],
)
def test_an_altered_file_is_explained(saved, change, text):
    change(saved)
    with pytest.raises(RefusedError, match=text):
        run(saved.SerializeToString(), X.values())


def field(number, content):
    """One length-delimited protobuf field. The library would not write a nest this deep."""
    length, header = len(content), [number << 3 | 2]
    while length > 127:
        header.append(length & 127 | 128)
        length >>= 7
    return bytes([*header, length]) + content


def test_nesting_is_bounded(saved):
    graph = b""
    for _ in range(5000):
        attribute = field(1, b"body") + field(6, graph)
        graph = field(1, field(4, b"loop") + field(7, b"junco") + field(5, attribute))
    saved.ClearField("graph")
    with pytest.raises(RefusedError, match="more than 64 deep"):
        run(saved.SerializeToString() + field(7, graph), [])
