"""Junco runs TFLite and ONNX models, and single operators, on NumPy arrays.

`junco.load(path)` gives a `Model`; call it on arrays. `junco.tflite` and `junco.onnxruntime` stand
in for those two packages.
"""

import junco.ops as ops
from junco import _core
from junco._errors import BadInput, Cancelled, Error, FileError, InvalidModel, Unsupported
from junco._graph import Function, Graph, Value
from junco._model import Model, Outputs, Session, load
from junco._operator import Operator
from junco._types import (
    Device,
    Encoding,
    Metadata,
    Port,
    Profile,
    Quantization,
    Quantized,
    Step,
    TensorType,
)

__version__: str = _core.version()
__all__ = [
    "BadInput",
    "Cancelled",
    "Device",
    "Encoding",
    "Error",
    "FileError",
    "Function",
    "Graph",
    "InvalidModel",
    "Metadata",
    "Model",
    "Operator",
    "Outputs",
    "Port",
    "Profile",
    "Quantization",
    "Quantized",
    "Session",
    "Step",
    "TensorType",
    "Unsupported",
    "Value",
    "available_isas",
    "available_precisions",
    "backend_names",
    "load",
    "opencl_devices",
    "ops",
]


def available_isas() -> list[str]:
    """The instruction sets that this machine can run, the default one last."""
    return _core.available_isas()


def available_precisions(isa: str = "") -> list[str]:
    """The precisions that this machine has instructions for, with the option `isa` at this."""
    return _core.available_precisions(isa)


def opencl_devices() -> tuple[Device, ...]:
    """What the option `device` chooses from."""
    return _core.opencl_devices()


def backend_names() -> list[str]:
    """What the option `backends` may list."""
    return _core.backend_names()
