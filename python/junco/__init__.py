"""Junco runs TFLite and ONNX models, and single operators, on NumPy arrays.

`junco.load(path)` gives a `Model`; call it on arrays. `junco.tflite` and `junco.onnxruntime` stand
in for those two packages.
"""

import os as _os

import junco.ops as ops
from junco import _core
from junco._errors import BadInput, Cancelled, Error, FileError, InvalidModel, Unsupported
from junco._generator import Decoder, Generator, Sampling, Statistics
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
    "Decoder",
    "Device",
    "Encoding",
    "Error",
    "FileError",
    "Function",
    "Generator",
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
    "Sampling",
    "Session",
    "Statistics",
    "Step",
    "TensorType",
    "Unsupported",
    "Value",
    "available_isas",
    "available_precisions",
    "backend_names",
    "load",
    "load_plugin",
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


def load_plugin(path: str | _os.PathLike[str]) -> str:
    """Adds a backend from a shared library that you trust, and gives its name.

    It stays in `backend_names()` until the process ends. Loading a file again does nothing.

    Raises:
        FileError: The file cannot be loaded.
        Unsupported: It is for another version of the interface.
        BadInput: It is no valid plug-in, or another backend has its name.
    """
    return _core.load_plugin(_os.fsdecode(path))
