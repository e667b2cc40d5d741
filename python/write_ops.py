"""write_ops.py CORE HEADERS OUTPUT: writes the module junco.ops.

Fields, their types and their defaults come from the compiled module, and docstrings from the
comments in the C++ headers.
"""

import importlib.util
import re
import sys
from pathlib import Path
from typing import Any

HEADING = '''"""Junco's operators. Call one on arrays, or add it to a `junco.Graph`.

Operands in [brackets] are optional, and None leaves one out. A negative axis counts from the last.
A field named `output` sets the result's encoding, which is otherwise the first operand's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from numpy.typing import DTypeLike

from junco._graph import Graph
from junco._operator import Custom as Custom
from junco._operator import Fields, Operator
from junco._types import Encoding
'''

STRUCT = re.compile(r"((?:^///.*\n)*)^struct (\w+) \{\n((?:.*\n)*?)\};", re.MULTILINE)


def import_file(path: Path) -> Any:
    """Without its package, which needs the module that is being written."""
    spec = importlib.util.spec_from_file_location("_core", path)
    if spec is None or spec.loader is None:
        raise ImportError(path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def docstring(comment: str) -> str:
    lines = [line.strip().removeprefix("///").strip() for line in comment.splitlines()]
    return '    """' + "\n    ".join(lines).replace("\\", "\\\\") + '\n    """'


def field_lines(name: str, annotation: str, default: str, body: str) -> list[str]:
    declaration = rf"((?:^  ///.*\n)*)^  \S+ {name} = .*;(?: +///<(.*))?$"
    found = re.search(declaration, body, re.MULTILINE)
    comment = (found[1] or found[2]) if found else None
    return [f"    {name}: {annotation} = {default}", *([docstring(comment)] if comment else [])]


def class_text(struct: re.Match[str], fields: list[tuple[str, str, str]], name: str = "") -> str:
    comment, class_name, body = struct.groups()
    lines = [
        "@dataclass(frozen=True, repr=False)",
        f"class {class_name}({'Operator' if name else 'Fields'}):",
        docstring(comment),
        *([f'    _name: ClassVar[str] = "{name}"'] if name else []),
    ]
    for field in fields:
        lines += field_lines(*field, body)
    return "\n".join(lines) + "\n"


def main() -> None:
    core_path, headers, output = map(Path, sys.argv[1:])
    core = import_file(core_path)
    source = "".join(path.read_text(encoding="utf-8") for path in sorted(headers.glob("*.hpp")))
    structs = list(STRUCT.finditer(source))
    activation = next(struct for struct in structs if struct[2] == "Activation")
    classes = [class_text(activation, core.describe_activation())]
    for name, fields in core.describe_operators().items():
        struct = next(struct for struct in structs if f' name = "{name}";' in struct[3])
        classes.append(class_text(struct, fields, name))
    output.write_text("\n\n".join([HEADING, *classes]), encoding="utf-8")


if __name__ == "__main__":
    main()
