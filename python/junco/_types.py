"""Plain data. The compiled module makes and reads these by their attributes' names."""

import operator
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from junco._errors import BadInput

Array = NDArray[Any]
Interval = tuple[float, float]


def total_seconds(intervals: Sequence[Interval]) -> float:
    return sum(end - start for start, end in intervals)


def dtype_name(dtype: DTypeLike) -> str:
    """NumPy's name, or "bfloat16", which NumPy lacks."""
    if isinstance(dtype, str) and dtype == "bfloat16":
        return dtype
    try:
        return np.dtype(dtype).name
    except TypeError:
        raise BadInput(f"expected an element type, found {dtype!r}") from None


def extent_from(extent: int | None) -> int | None:
    return None if extent is None or extent == -1 else operator.index(extent)


@dataclass(frozen=True, init=False)
class Quantization:
    """Gives stored integers the meaning `(stored - zero_point) * scale`.

    With an `axis` there is a scale for each index along it. With a `block_size` too, there is one
    for each run of that many indices, laid out like the tensor.
    """

    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int | None
    block_size: int

    def __init__(
        self,
        scale: ArrayLike,
        zero_point: ArrayLike = 0,
        axis: int | None = None,
        block_size: int = 0,
    ) -> None:
        scales, zero_points = np.asarray(scale, np.float32).ravel(), np.ravel(zero_point)
        if axis is None and (scales.size != 1 or block_size):
            raise BadInput(f"expected one scale or an axis, found {scales.size} scales and none")
        if zero_points.size not in (1, scales.size):
            raise BadInput(f"expected {scales.size} zero points or one, found {zero_points.size}")
        vars(self).update(
            scales=tuple(scales.tolist()),
            zero_points=tuple(np.broadcast_to(zero_points, scales.shape).tolist()),
            axis=axis,
            block_size=block_size,
        )

    @property
    def scale(self) -> float:
        """The first scale."""
        return self.scales[0]

    @property
    def zero_point(self) -> int:
        """The first zero point."""
        return self.zero_points[0]

    def __repr__(self) -> str:
        if self.axis is None:
            return f"Quantization({np.float32(self.scale)!s}, {self.zero_point})"
        blocks = f", in blocks of {self.block_size}" if self.block_size else ""
        return f"<Quantization with {len(self.scales)} scales along axis {self.axis}{blocks}>"


@dataclass(frozen=True)
class Encoding:
    """How a tensor holds its numbers: its type without the shape."""

    dtype: DTypeLike
    quantization: Quantization | None = None


@dataclass(frozen=True, init=False)
class TensorType:
    """An element type, a shape, and any quantization.

    An extent that is unknown until a run is None, and so is a shape of unknown rank.
    """

    dtype: str
    shape: tuple[int | None, ...] | None
    quantization: Quantization | None

    def __init__(
        self,
        dtype: DTypeLike,
        shape: Sequence[int | None] | None,
        quantization: Quantization | None = None,
    ) -> None:
        extents = None if shape is None else tuple(map(extent_from, shape))
        vars(self).update(dtype=dtype_name(dtype), shape=extents, quantization=quantization)

    def __str__(self) -> str:
        extents = ["..."] if self.shape is None else [str(n) for n in self.shape]
        return f"{self.dtype}[{','.join(extents).replace('None', '?')}]"


@dataclass(frozen=True, init=False)
class Port(TensorType):
    """An input or an output. `alias` is its name in a TFLite signature, if it has one.

    `axis_names` holds what an ONNX file calls each axis, such as "batch", if it names any.
    """

    name: str
    alias: str
    axis_names: tuple[str, ...] = ()

    def __init__(
        self, *type_fields: Any, name: str, alias: str = "", axis_names: Sequence[str] = ()
    ) -> None:
        super().__init__(*type_fields)
        vars(self).update(name=name, alias=alias, axis_names=tuple(axis_names))

    def __str__(self) -> str:
        return f"{self.alias or self.name}: {super().__str__()}"


@dataclass(frozen=True)
class Metadata:
    """What a model's file says besides its graph. `format` is "onnx" or "tflite".

    `properties` holds an ONNX file's `metadata_props`, and `buffers` a TFLite file's named buffers.
    `unsupported_signatures` says why each one that Junco cannot run is refused.
    """

    format: str
    description: str
    producer: str
    producer_version: str
    domain: str
    version: int | None
    graph_name: str
    graph_description: str
    properties: dict[str, str]
    buffers: dict[str, bytes] = field(repr=False)
    unsupported_signatures: dict[str, str]


@dataclass(frozen=True, eq=False)
class Quantized:
    """Stored integers and what they mean, as an operand or a result of an operator."""

    values: Array
    quantization: Quantization


@dataclass(frozen=True)
class Step:
    """One or more nodes that run as a whole. The strings are for people, and may change."""

    nodes: str
    backend: str
    kernel: str
    inputs: tuple[TensorType, ...]
    outputs: tuple[TensorType, ...]
    threads: int
    is_copy: bool
    is_fallback: bool
    is_on_device: bool
    float_products: int
    integer_products: int
    tensor_bytes: int
    weight_bytes: int
    calls: tuple[Interval, ...] = field(repr=False)

    @property
    def seconds(self) -> float:
        """The time of all its calls."""
        return total_seconds(self.calls)


@dataclass(frozen=True)
class Device:
    """One that the opencl backend can run on. Its `kind` is "gpu", "cpu" or "accelerator"."""

    name: str
    kind: str
    driver: str
    compute_units: int
    memory_bytes: int


@dataclass(frozen=True)
class Profile:
    """When each run and each step began and ended, in seconds. `print` shows a table.

    `binds` are the parts of runs that went on fitting the model to shapes that it had no plan for,
    and `compiles` those for shapes that needed it to be compiled. `warm_up` is the profile of the
    run before these, which is the one that pays for a new shape.
    """

    runs: tuple[Interval, ...]
    steps: tuple[Step, ...]
    arena_bytes: int
    live_bytes: int
    device_arena_bytes: int
    binds: tuple[Interval, ...] = ()
    compiles: tuple[Interval, ...] = ()
    warm_up: "Profile | None" = None

    def _planning(self) -> dict[str, float]:
        """The seconds of each kind that there was any of."""
        kinds = {"compiling": self.compiles, "binding": self.binds}
        return {kind: total_seconds(intervals) for kind, intervals in kinds.items() if intervals}

    def __repr__(self) -> str:
        median = statistics.median(end - start for start, end in self.runs)
        return (
            f"<Profile of {len(self.runs)} runs of {len(self.steps)} steps, {median * 1e6:.1f} us>"
        )

    def __str__(self) -> str:
        total = sum(step.seconds for step in self.steps) or 1.0
        width = max((len(step.kernel) for step in self.steps), default=0)
        lines = [f"  mean us  share  {'kernel':{width}}  nodes"]
        for step in self.steps:
            mean = step.seconds / len(self.runs) * 1e6
            nodes = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in step.nodes)
            lines.append(f"{mean:9.1f} {step.seconds / total:6.1%}  {step.kernel:{width}}  {nodes}")
        for kind, seconds in self._planning().items():
            lines.append(f"{seconds / len(self.runs) * 1e6:9.1f} {seconds / total:6.1%}  {kind}")
        if self.warm_up and (planning := self.warm_up._planning()):
            parts = "".join(
                f", {seconds * 1e6:.1f} us {kind}" for kind, seconds in planning.items()
            )
            lines.append(f"warm-up: {total_seconds(self.warm_up.runs) * 1e6:.1f} us{parts}")
        return "\n".join(lines)
