"""What the race runs: inputs for a model file, and a model that does almost nothing."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers import Arrays

Port = tuple[np.dtype[Any], list[int]]


def tflite_ports(model: Path) -> list[Port]:
    from ai_edge_litert.interpreter import Interpreter

    details = Interpreter(str(model)).get_input_details()
    return [(np.dtype(port["dtype"]), list(port["shape"])) for port in details]


def onnx_ports(model: Path, free_extent: int) -> list[Port]:
    import onnx

    def port(tensor: Any) -> Port:
        shape = [axis.dim_value if axis.dim_value > 0 else free_extent for axis in tensor.shape.dim]
        return onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type), shape

    graph = onnx.load(model, load_external_data=False).graph
    constants = {tensor.name for tensor in graph.initializer}
    return [port(value.type.tensor_type) for value in graph.input if value.name not in constants]


def random_array(port: Port, rng: np.random.Generator) -> NDArray[Any]:
    dtype, shape = port
    if dtype.kind == "f":
        return rng.random(shape).astype(dtype)
    if dtype.kind in "iu" and dtype.itemsize <= 2:  # quantized values
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)
    return rng.integers(0, 2, shape).astype(dtype)  # indices and masks, for which 0 and 1 are safe


def seeded_inputs(model: Path, free_extent: int) -> Arrays:
    ports = tflite_ports(model) if model.suffix == ".tflite" else onnx_ports(model, free_extent)
    rng = np.random.default_rng(0)
    return [random_array(port, rng) for port in ports]


def inputs_for(model: Path, free_extent: int = 1) -> Arrays:
    """The arrays of an archive beside the model, and otherwise seeded ones."""
    for archive in (model.with_suffix(".in.npz"), model.with_suffix(".0.in.npz")):
        if archive.is_file():
            with np.load(archive) as arrays:
                return [arrays[name] for name in arrays.files]
    return seeded_inputs(model, free_extent)


def trivial_tflite() -> bytes:
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema

    graph = schema.SubGraphT(
        tensors=[schema.TensorT(shape=[1], name=name) for name in "xy"],
        inputs=[0],
        outputs=[1],
        operators=[schema.OperatorT(inputs=[0], outputs=[1])],
    )
    relu = schema.BuiltinOperator.RELU
    code = schema.OperatorCodeT(deprecatedBuiltinCode=relu, builtinCode=relu)
    model = schema.ModelT(
        version=3, operatorCodes=[code], subgraphs=[graph], buffers=[schema.BufferT()]
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def trivial_onnx() -> bytes:
    from onnx import parser

    text = '<ir_version: 8, opset_import: ["": 17]> g (float[1] x) => (float[1] y) { y = Relu(x) }'
    return bytes(parser.parse_model(text).SerializeToString())


def trivial_model(suffix: str) -> bytes:
    """A file of this format that holds one ReLU of one float."""
    return trivial_tflite() if suffix == ".tflite" else trivial_onnx()
