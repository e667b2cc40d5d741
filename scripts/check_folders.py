"""check_folders.py FILE...: checks what each C++ file includes, and where intrinsics appear.

Run it from the root of the checkout. docs/architecture.md explains the order of the folders.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include/junco"
KERNELS = "src/kernels"
COMPOSE = "src/compose"
# Each includes only itself and those before it.
LAYERS = [
    PUBLIC,
    "src/core",
    KERNELS,
    "src/ops",
    "src/graph",
    "src/passes",
    COMPOSE,
    "src/formats",
    "src/backends",
    "src/runtime",
    "src/io",
    "src/inspect",
]
# What each folder may include besides itself.
ALLOWED = {layer: LAYERS[:position] for position, layer in enumerate(LAYERS)} | {
    COMPOSE: [PUBLIC],
    "src/c": [PUBLIC],
    "cli": [PUBLIC, "src/io", "src/inspect", "compat"],
    "python": [PUBLIC],
    "compat": [PUBLIC, COMPOSE],
    "examples": [PUBLIC],
    "tests": [*LAYERS, "cli", "compat"],
    "bench": [*LAYERS, "tests"],
}
INCLUDE_PATH = ["include", "src", ".", "tests"]

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SPECIFIC = {
    "x86": re.compile(
        r"\b(\w*intrin\.h|cpuid\.h|_mm\d*_\w+|__m(64|128|256|512|mask)\w*|__builtin_(ia32|cpu)_\w+"
        r"|__(x86_64|amd64|i386|S?SSE|AVX|FMA|F16C)\w*)"
    ),
    "Arm": re.compile(
        r"\b(arm_(neon|sve|acle)\.h|v\w+q_[fsu](8|16|32|64)\b|(u?int|float)\d+x\d+_t"
        r"|__(aarch64|ARM_)\w*|JUNCO_NEON)"
    ),
}


def folder_of(path: Path) -> str | None:
    return next((folder for folder in ALLOWED if path.is_relative_to(folder)), None)


def included_folder(includer: Path, name: str) -> str | None:
    """The folder of the project that holds the header, or None if it is another's or generated."""
    candidates = [includer.parent / name, *(Path(base, name) for base in INCLUDE_PATH)]
    header = next((path for path in candidates if path.is_file()), None)
    return folder_of(Path(os.path.normpath(header))) if header else None


def faults(path: Path) -> Iterator[str]:
    folder = folder_of(path)
    if folder is None:
        yield f"{path}: its folder is not one of {', '.join(ALLOWED)}"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if include := INCLUDE.match(line):
            target = included_folder(path, include[1])
            if target not in [None, folder, *ALLOWED[folder]]:
                yield f"{path}:{number}: {folder} may not include {include[1]} from {target}"
        for maker, pattern in SPECIFIC.items():
            if folder != KERNELS and (name := pattern.search(line.partition("//")[0])):
                yield f"{path}:{number}: {name[0]} is specific to {maker}, and belongs in {KERNELS}"


def main() -> None:
    if found := [fault for name in sys.argv[1:] for fault in faults(Path(name))]:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
