"""The base of the classes in `junco.ops`, and the operator that users define."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Unpack

from junco import _core
from junco._options import Options, settle
from junco._types import TensorType


@dataclass(frozen=True, repr=False)
class Fields:
    def __repr__(self) -> str:
        """Without the fields that are at their defaults."""
        shown = [
            f"{item.name}={getattr(self, item.name)!r}"
            for item in dataclasses.fields(self)
            if repr(getattr(self, item.name)) != repr(item.default)
        ]
        return f"{type(self).__name__}({', '.join(shown)})"


class Operator(Fields):
    """The base of the classes in `junco.ops`."""

    _name: ClassVar[str]

    def __call__(self, *operands: Any, **options: Unpack[Options]) -> Any:
        """Runs it once, on arrays or `Quantized` ones. Several results come as a tuple."""
        results = _core.apply(self, operands, settle(options))
        return results[0] if len(results) == 1 else tuple(results)


@dataclass(frozen=True, repr=False)
class Custom(Operator):
    """An operator of your own. Add it to a graph, or give it to `junco.load` in `operators`.

    `infer(*types, **attributes)` gives the results' types, and `run(*arrays, **attributes)` the
    results. Both must depend on their arguments alone. Attributes are arrays; for a node of a model
    file, they are the node's own. In an ONNX file, `name` is "DOMAIN.TYPE", or just "TYPE".
    """

    _name: ClassVar[str] = "custom"
    name: str
    infer: Callable[..., TensorType | Sequence[TensorType]]
    run: Callable[..., Any]
    attributes: Mapping[str, Any] = field(default_factory=dict)
