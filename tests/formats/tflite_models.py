"""Writes TFLite models of one operator, and compares Junco's results with LiteRT's."""

from dataclasses import dataclass

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from delegating import TAKE_ALL, can_load_delegate, invoke, opened
from running import assert_close, expect


@dataclass
class Operand:
    """A bare array in its place is a model input with no quantization."""

    array: np.ndarray
    is_constant: bool = False
    scales: tuple = ()
    zero_points: tuple = (0,)
    axis: int = 0


def constant(values, dtype="int32", **quantization):
    return Operand(np.asarray(values, dtype), True, **quantization)


def result(dtype="float32", **quantization):
    """Its shape is left for the operator to work out."""
    return Operand(np.zeros((), dtype), **quantization)


def options_of(table, **fields):
    options = getattr(schema, table + "T")()
    for name, value in fields.items():
        assert hasattr(options, name), name
        setattr(options, name, value)
    return options


def add_tensor(model, operand):
    tensors = model.subgraphs[0].tensors
    tensor = schema.TensorT()
    tensor.name = f"t{len(tensors)}"
    tensor.type = getattr(schema.TensorType, operand.array.dtype.name.upper())
    tensor.shape = list(operand.array.shape)
    if operand.scales:
        tensor.quantization = options_of(
            "QuantizationParameters",
            scale=list(operand.scales),
            zeroPoint=np.broadcast_to(operand.zero_points, len(operand.scales)).tolist(),
            quantizedDimension=operand.axis,
        )
    if operand.is_constant:
        tensor.buffer = len(model.buffers)
        model.buffers.append(
            options_of("Buffer", data=np.frombuffer(operand.array.tobytes(), "u1"))
        )
    tensors.append(tensor)
    return len(tensors) - 1


def operator_of(inputs, outputs, options):
    operator = options_of("Operator", inputs=inputs, outputs=outputs)
    table = type(options).__name__.removesuffix("T")
    if hasattr(schema.BuiltinOptions, table):
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        operator.builtinOptions = options
    elif options is not None:
        operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
        operator.builtinOptions2 = options
    return operator


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def model_of(builtin, operands, results, options=None):
    """The model's bytes and its inputs. `None` is an operand that is left out."""
    number = getattr(schema.BuiltinOperator, builtin)
    code = options_of("OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127))
    graph = options_of("SubGraph", tensors=[])
    model = options_of(
        "Model", version=3, operatorCodes=[code], subgraphs=[graph], buffers=[schema.BufferT()]
    )
    operands = [Operand(x) if isinstance(x, np.ndarray) else x for x in operands]
    indices = [add_tensor(model, x) if x else -1 for x in operands]
    given = {i: x.array for i, x in zip(indices, operands, strict=True) if x and not x.is_constant}
    graph.inputs = list(given)
    graph.outputs = [add_tensor(model, y) for y in results]
    graph.operators = [operator_of(indices, graph.outputs, options)]
    return packed(model), list(given.values())


def peer_results(model, inputs):
    return invoke(opened(model), inputs)


def expect_delegated(model, inputs, expected, tolerance=1e-5, steps=0, options=TAKE_ALL):
    """The delegate must describe the model to the reader as its file did."""
    if can_load_delegate():
        delegated = invoke(opened(model, options), inputs)
        assert_close(delegated, expected, tolerance, steps, "the delegate")


def check(builtin, operands, results=None, options=None, tolerance=1e-5, steps=0):
    """Without `results`, there is one of float32."""
    model, inputs = model_of(builtin, operands, results or [result()], options)
    expected = peer_results(model, inputs)
    expect(model, inputs, expected, tolerance, steps)
    expect_delegated(model, inputs, expected, tolerance, steps)
