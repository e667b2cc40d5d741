"""Writes tiny models, and runs the command named by the environment variable JUNCO."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema

JUNCO = Path(os.environ.get("JUNCO", Path(__file__).parents[2] / "build" / "junco")).resolve()


@dataclass
class Port:
    shape: tuple  # -1 is an unknown extent
    dtype: str = "float32"
    scale: float | None = None
    zero_point: int = 0
    name: str = "x"


def tflite_tensor(port):
    tensor = schema.TensorT()
    tensor.name = port.name
    tensor.type = getattr(schema.TensorType, port.dtype.upper())
    tensor.shape = [abs(extent) for extent in port.shape]
    tensor.shapeSignature = list(port.shape)
    if port.scale:
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale = [port.scale]
        tensor.quantization.zeroPoint = [port.zero_point]
    return tensor


def echo_model(*ports):
    """Write a model whose outputs are its inputs, to show what the command made of a file."""
    graph = schema.SubGraphT()
    graph.tensors = [tflite_tensor(port) for port in ports]
    graph.inputs = graph.outputs = list(range(len(ports)))
    graph.operators = []
    model = schema.ModelT()
    model.version = 3
    model.operatorCodes = []
    model.subgraphs = [graph]
    model.buffers = [schema.BufferT()]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    Path("model.tflite").write_bytes(builder.Output())
    return "model.tflite"


def onnx_model(text, name=""):
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]>' + text)
    model.graph.node[0].name = name
    onnx.save(model, "model.onnx")
    return "model.onnx"


def junco(*arguments, status=0, **options):
    done = subprocess.run([JUNCO, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def run(ports, *arguments):
    """The arrays that reached the model, and the command's messages."""
    done = junco("run", echo_model(*ports), *arguments, "--output", "out.npz")
    assert done.stdout == ""
    with np.load("out.npz") as archive:
        return [archive[key] for key in archive.files], done.stderr


def feed(port, file, *flags):
    (array,), messages = run([port], "--input", file, *flags)
    return array, messages


def refusal(ports, *arguments):
    done = junco("run", echo_model(*ports), *arguments, status=1)
    assert done.stdout == ""
    return done.stderr


def saved(array, path="x.npy"):
    np.save(path, array)
    return path


def written(content, name="x.txt"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
