"""The keywords with which a model is loaded or an operator is run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from junco._operator import Custom

FilePath = str | os.PathLike[str]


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
    return Settings(**fields)
