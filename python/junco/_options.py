"""The keywords with which a model is loaded or an operator is run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from junco._errors import BadInput
from junco._types import extent_from

if TYPE_CHECKING:
    from junco._operator import Custom

FilePath = str | os.PathLike[str]
Extents = tuple[int | None, ...] | None


class Options(TypedDict, total=False):
    """`junco.load` gives their meanings."""

    threads: int
    backends: str | Sequence[str]
    strict: bool
    isa: str
    precision: str
    device: int | str
    max_plans: int
    max_memory: int
    max_nodes: int
    timeout_seconds: float
    operators: Sequence["Custom"]
    data_folder: FilePath
    input_shapes: Mapping[str, Sequence[int | None] | None]
    seed: int | None


@dataclass(frozen=True)
class Settings:
    """The same with their defaults, as the compiled module reads them."""

    threads: int = 0
    backends: tuple[str, ...] = ("cpu",)
    strict: bool = False
    isa: str = ""
    precision: str = "f32"
    device: str = ""
    max_plans: int = 32
    max_memory: int = 0
    max_nodes: int = 1_000_000
    timeout_seconds: float = 0
    operators: tuple["Custom", ...] = ()
    data_folder: str = ""
    input_shapes: tuple[tuple[str, Extents], ...] = ()
    seed: int | None = None


def shapes_from(given: Any) -> tuple[tuple[str, Extents], ...]:
    try:
        return tuple(
            (name, None if shape is None else tuple(map(extent_from, shape)))
            for name, shape in dict(given).items()
        )
    except (TypeError, ValueError):
        raise BadInput(
            f"input_shapes must map inputs' names to extents, not be {given!r}"
        ) from None


def settle(options: Options) -> Settings:
    fields: dict[str, Any] = dict(options)
    for name in fields.keys() - Options.__optional_keys__:
        raise TypeError(
            f"there is no option {name!r}; there are {', '.join(Options.__annotations__)}"
        )
    if "backends" in options:
        backends = options["backends"]
        fields["backends"] = tuple(backends.split(",") if isinstance(backends, str) else backends)
    if "device" in options:
        fields["device"] = str(options["device"])
    if "operators" in options:
        fields["operators"] = tuple(options["operators"])
    if "data_folder" in options:
        fields["data_folder"] = os.fsdecode(options["data_folder"])
    if "input_shapes" in options:
        fields["input_shapes"] = shapes_from(options["input_shapes"])
    return Settings(**fields)
