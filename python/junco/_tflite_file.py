"""What LiteRT's interface shows of a TFLite file and Junco's does not: tensors by their indices.

The engine has verified the file before any of this reads it.
"""

import struct
from typing import Any

import numpy as np
from flatbuffers.table import Table

from junco._types import Array

# By the format's numbers. Types that NumPy lacks are shown by what holds them.
DTYPES = (
    *(np.float32, np.float16, np.int32, np.uint8, np.int64, np.bytes_, np.bool_, np.int16),
    *(np.complex64, np.int8, np.float64, np.complex128, np.uint64, np.object_, np.object_),
    *(np.uint32, np.uint16, np.int8, np.uint16, np.int8, np.uint8, np.uint8, np.uint8),
)
SHAPE, SHAPE_SIGNATURE = 0, 7


class Fields:
    """A FlatBuffers table, whose fields go by their ids."""

    def __init__(self, content: bytes, position: int) -> None:
        self.table = Table(content, position)

    def offset(self, field: int) -> int:
        return int(self.table.Offset(4 + 2 * field))

    def number(self, field: int, code: str) -> int:
        at = self.offset(field)
        return struct.unpack_from(code, self.table.Bytes, self.table.Pos + at)[0] if at else 0

    def numbers(self, field: int, dtype: str) -> Array:
        at = self.offset(field)
        if not at:
            return np.zeros(0, dtype)
        count, start = self.table.VectorLen(at), self.table.Vector(at)
        return np.frombuffer(self.table.Bytes, dtype, count, start).copy()

    def text(self, field: int) -> str:
        return self.numbers(field, "uint8").tobytes().decode(errors="surrogateescape")

    def part(self, field: int) -> "Fields | None":
        at = self.offset(field)
        return Fields(self.table.Bytes, self.table.Indirect(self.table.Pos + at)) if at else None

    def parts(self, field: int) -> "list[Fields]":
        at = self.offset(field)
        places = [
            self.table.Vector(at) + 4 * i for i in range(self.table.VectorLen(at) if at else 0)
        ]
        return [Fields(self.table.Bytes, self.table.Indirect(place)) for place in places]


class Subgraph:
    def __init__(self, fields: Fields) -> None:
        self.tensors = fields.parts(0)
        self.inputs: list[int] = fields.numbers(1, "int32").tolist()
        self.outputs: list[int] = fields.numbers(2, "int32").tolist()

    def details(self, index: int, new_shape: tuple[int, ...] | None = None) -> dict[str, Any]:
        """In LiteRT's form."""
        tensor = self.tensors[index]
        quantization = tensor.part(4)
        scales = quantization.numbers(2, "float32") if quantization else np.zeros(0, np.float32)
        zero_points = quantization.numbers(3, "int64") if quantization else np.zeros(0)
        shape, signature = (tensor.numbers(field, "int32") for field in (SHAPE, SHAPE_SIGNATURE))
        if new_shape is not None:
            shape = np.array(new_shape, np.int32)
        is_single = len(scales) == len(zero_points) == 1
        return {
            "name": tensor.text(3),
            "index": index,
            "shape": shape,
            "shape_signature": signature if len(signature) else shape.copy(),
            "dtype": DTYPES[tensor.number(1, "<b")],
            "quantization": (float(scales[0]), int(zero_points[0])) if is_single else (0.0, 0),
            "quantization_parameters": {
                "scales": scales,
                "zero_points": zero_points.astype(np.int32),
                "quantized_dimension": quantization.number(6, "<i") if quantization else 0,
                "block_size": 0,
            },
            "sparsity_parameters": {},
        }


class Signature:
    def __init__(self, fields: Fields) -> None:
        self.inputs, self.outputs = (
            dict(sorted((entry.text(0), entry.number(1, "<I")) for entry in fields.parts(field)))
            for field in (0, 1)
        )
        self.subgraph = fields.number(4, "<I")


class File:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.root = Fields(content, struct.unpack_from("<I", content)[0])
        self.subgraphs = [Subgraph(fields) for fields in self.root.parts(2)]
        self.signatures = {fields.text(2): Signature(fields) for fields in self.root.parts(7)}

    def constant(self, subgraph: int, index: int) -> Array | None:
        """None unless the tensor's elements are stored one by one."""
        details = self.subgraphs[subgraph].details(index)
        buffer = self.root.parts(4)[self.subgraphs[subgraph].tensors[index].number(2, "<I")]
        start, size = buffer.number(1, "<Q"), buffer.number(2, "<Q")
        stored = (
            self.content[start : start + size]
            if start > 1
            else buffer.numbers(0, "uint8").tobytes()
        )
        if (
            not stored
            or len(stored) != details["shape"].prod() * np.dtype(details["dtype"]).itemsize
        ):
            return None
        return np.frombuffer(stored, details["dtype"]).reshape(details["shape"]).copy()

    def with_shapes(self, shapes: dict[tuple[int, int], tuple[int, ...]]) -> bytes:
        """The file with other shapes for the tensors at these subgraphs and indices."""
        content = bytearray(self.content)
        for (subgraph, index), shape in shapes.items():
            tensor = self.subgraphs[subgraph].tensors[index]
            if not tensor.offset(SHAPE):
                raise ValueError(f"tensor {index} is a scalar, and cannot be resized")
            content += bytes(-len(content) % 4)
            for at in filter(None, map(tensor.offset, (SHAPE, SHAPE_SIGNATURE))):
                field = tensor.table.Pos + at
                struct.pack_into("<I", content, field, len(content) - field)
            content += struct.pack(f"<I{len(shape)}i", len(shape), *shape)
        return bytes(content)
