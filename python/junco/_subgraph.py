"""One subgraph of a TFLite file as LiteRT's interface shows it: tensors by their indices."""

import math
from typing import Any

import numpy as np

from junco import _core
from junco._types import Array

Details = dict[str, Any]
Shape = tuple[int, ...]

# The types that NumPy lacks or names otherwise are shown by what holds them.
HOLDERS = {
    "STRING": "bytes",
    "RESOURCE": "object",
    "VARIANT": "object",
    "BFLOAT16": "uint16",
    "INT2": "int8",
    "INT4": "int8",
    "UINT4": "uint8",
    "FLOAT8_E4M3FN": "uint8",
    "FLOAT8_E5M2": "uint8",
}


def dtype_of(tensor: _core.TfliteTensor) -> type[Any]:
    return np.dtype(HOLDERS.get(tensor.type, tensor.type.lower())).type


class Subgraph:
    """Holds the inputs and the outputs. Inner tensors are as the file lists them."""

    def __init__(self, file: _core.TfliteFile, index: int, signature: str) -> None:
        listed = file.subgraph(index)
        self._file, self.index = file, index
        self.signature = signature  # the name that selects it, if it is an entry point
        self.tensor_count = listed.tensor_count
        self.inputs, self.outputs = listed.inputs, listed.outputs
        self.shapes: dict[int, Shape] = {}  # of the inputs that have been resized
        self.values: dict[int, Array] | None = None  # the inputs; None until they are allocated
        self.results: dict[int, Array] = {}

    def tensor(self, index: int) -> _core.TfliteTensor:
        if not 0 <= index < self.tensor_count:
            raise ValueError(f"Invalid tensor index {index}")
        return self._file.tensor(self.index, index)

    def shape(self, index: int) -> Shape:
        if index in self.shapes:
            return self.shapes[index]
        if index in self.results:
            return self.results[index].shape
        return tuple(self.tensor(index).shape)

    def resize(self, index: int, shape: Shape) -> None:
        if self.values is not None and self.values[index].shape == shape:
            return
        if shape != self.shape(index):
            self.shapes[index], self.values = shape, None

    def zeros(self, index: int, shape: Shape) -> Array:
        return np.zeros(shape, dtype_of(self.tensor(index)))

    def details(self, index: int) -> Details:
        """In LiteRT's form."""
        tensor = self.tensor(index)
        scales, zero_points, shape = tensor.scales, tensor.zero_points, self.shape(index)
        is_single = len(scales) == len(zero_points) == 1
        return {
            "name": tensor.name,
            "index": index,
            "shape": np.array(shape, np.int32),
            "shape_signature": np.array(tensor.shape_signature or shape, np.int32),
            "dtype": dtype_of(tensor),
            "quantization": (scales[0], zero_points[0]) if is_single else (0.0, 0),
            "quantization_parameters": {
                "scales": np.array(scales, np.float32),
                "zero_points": np.array(zero_points, np.int64).astype(np.int32),
                "quantized_dimension": tensor.quantized_axis,
                "block_size": 0,
            },
            "sparsity_parameters": {},
        }

    def input(self, index: int) -> Array:
        if index not in self.inputs:
            raise ValueError(f"tensor {index} is not an input")
        if self.values is None:
            raise ValueError(f"tensor {index} is unallocated; call allocate_tensors() first")
        return self.values[index]

    def view(self, index: int) -> Array:
        """An input, an output, or a constant whose elements are stored one by one."""
        if index in self.inputs:
            return self.input(index)
        if index in self.results:
            return self.results[index]
        tensor = self.tensor(index)
        stored, dtype, count = tensor.data, np.dtype(dtype_of(tensor)), math.prod(tensor.shape)
        if not tensor.is_plain or not 0 < count * dtype.itemsize <= len(stored):
            raise ValueError(f"tensor {index} is not an allocated input or output, or a constant")
        return np.frombuffer(stored, dtype, count).reshape(tensor.shape).copy()

    def variable_names(self) -> set[str]:
        """Of the tensors that hold its recurrent layers' state."""
        tensors = map(self.tensor, range(self.tensor_count))
        return {tensor.name for tensor in tensors if tensor.is_variable}
