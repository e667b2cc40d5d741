"""check_folders.py FILE...: checks what each C++ file includes, and what it knows of the machine.

Run it from the root of the checkout. docs/architecture.md explains the order of the folders.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include/junco"
PLATFORM = "src/platform"
KERNELS = "src/kernels"
COMPOSE = "src/compose"
# Each includes only itself and those before it.
LAYERS = [
    PUBLIC,
    PLATFORM,
    "src/core",
    KERNELS,
    "src/ops",
    "src/graph",
    "src/passes",
    COMPOSE,
    "src/formats",
    "src/backends",
    "src/plan",
    "src/runtime",
    "src/generate",
    "src/io",
    "src/inspect",
]
# What each folder may include besides itself.
ALLOWED = {layer: LAYERS[:position] for position, layer in enumerate(LAYERS)} | {
    COMPOSE: [PUBLIC],
    "src/c": [PUBLIC],
    "cli": [PUBLIC, PLATFORM, "src/io", "src/inspect", "compat"],
    "python": [PUBLIC, PLATFORM],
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
# Besides the kernels, these ask what the processor has.
ASK_THE_PROCESSOR = [PLATFORM, "bench/avx2_only.cpp"]

# Only these may know the operating system.
KNOW_THE_SYSTEM = [PLATFORM, "tests", "bench", "examples"]
PLATFORM_HEADER = "platform/platform.hpp"
# The others may include the C++ library, whose headers have no extension, and these libraries.
LIBRARY_HEADER = re.compile(
    r"(fmt|flatbuffers|protozero|nlohmann|CLI|CL|nanobind|libexif|speex|mapbox|sanitizer)/.*"
    r"|(png|jpeglib|jerror|zip|sndfile|utf8|stdbool|stddef|stdint|\w*intrin|cpuid|arm_\w+)\.h"
)
# What a standard header, the compiler or a path would let in.
SYSTEM_NAME = re.compile(
    r"\b(csignal|__linux__|__APPLE__|__ANDROID__|_WIN32|__GLIBC__|pthread_\w+|fileno|fseeko|popen)\b"
    r'|(?<=")/(proc|sys|dev)/'
)


def folder_of(path: Path) -> str | None:
    return next((folder for folder in ALLOWED if path.is_relative_to(folder)), None)


def included_folder(includer: Path, name: str) -> str | None:
    """The folder of the project that holds the header, or None if it is another's or generated."""
    candidates = [includer.parent / name, *(Path(base, name) for base in INCLUDE_PATH)]
    header = next((path for path in candidates if path.is_file()), None)
    return folder_of(Path(os.path.normpath(header))) if header else None


def system_use(path: Path, code: str) -> str | None:
    """What a line of code knows of the operating system, if anything."""
    if name := SYSTEM_NAME.search(code):
        return name[0]
    if not (include := INCLUDE.match(code)):
        return None
    header = include[1]
    if (folder := included_folder(path, header)) is not None:
        return header if folder == PLATFORM and header != PLATFORM_HEADER else None
    is_foreign = "<" in include[0] and "." in header and not LIBRARY_HEADER.fullmatch(header)
    return header if is_foreign else None


def faults(path: Path) -> Iterator[str]:
    folder = folder_of(path)
    if folder is None:
        yield f"{path}: its folder is not one of {', '.join(ALLOWED)}"
        return
    may_know_system = folder in KNOW_THE_SYSTEM
    may_know_processor = any(path.is_relative_to(place) for place in [KERNELS, *ASK_THE_PROCESSOR])
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if include := INCLUDE.match(line):
            target = included_folder(path, include[1])
            if target not in [None, folder, *ALLOWED[folder]]:
                yield f"{path}:{number}: {folder} may not include {include[1]} from {target}"
        code = line.partition("//")[0]
        if not may_know_system and (use := system_use(path, code)):
            yield f"{path}:{number}: {use} is specific to a system, and belongs in {PLATFORM}"
        for maker, pattern in SPECIFIC.items():
            if not may_know_processor and (name := pattern.search(code)):
                yield f"{path}:{number}: {name[0]} is specific to {maker}, and belongs in {KERNELS}"


def main() -> None:
    if found := [fault for name in sys.argv[1:] for fault in faults(Path(name))]:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
