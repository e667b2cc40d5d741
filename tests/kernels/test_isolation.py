"""Code for a wider instruction set must not be reachable from a narrower one's path.

The linker keeps one copy of each inline function, from any object, so the check is on the objects.
"""

import json
import os
import platform
import re
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it decodes x86-64")

# In 64-bit code these bytes start nothing else, after any segment or address-size prefix.
ENCODINGS = {"c4": "VEX", "c5": "VEX", "62": "EVEX"}
INSTRUCTION = re.compile(r"^ *\w+:\t(?:(?:2e|3e|26|36|64|65|67) )*(c4|c5|62) .*\t(.*)$", re.M)
ALLOWED = {
    None: set(),
    "portable": set(),
    "avx2": {"VEX"},
    "avxvnni": {"VEX", "VEX VNNI"},
    "avx512": {"VEX", "EVEX"},
    "avx512vnni": {"VEX", "EVEX", "EVEX VNNI"},
}


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def shared_symbols(path, isa):
    """What the object offers the linker outside the instruction set's namespace."""
    symbols = output_of("nm", "--defined-only", "--extern-only", "--format=just-symbols", path)
    own = re.compile(rf"_Z[A-Z]*N[A-Z]*5junco7kernels{len(isa)}{isa}")
    holds_no_code = "DW.ref.__gxx_personality_v0"
    return [name for name in symbols.split() if not own.match(name) and name != holds_no_code]


def initializers(path):
    return re.findall(r"\.(?:init_array|ctors)\b", output_of("objdump", "--section-headers", path))


def encodings(path):
    listing = output_of("objdump", "--disassemble", "--insn-width=15", path)
    return {
        ENCODINGS[byte] + (" VNNI" if re.search(r"\bvpdp", text) else "")
        for byte, text in INSTRUCTION.findall(listing)
    }


def violations(path, isa):
    found = sorted(encodings(path) - ALLOWED[isa])
    return found + shared_symbols(path, isa) + initializers(path) if isa else found


@pytest.fixture(scope="module")
def library():
    """The compiler, and the library's objects by instruction set; None stands for the engine."""
    build = Path(os.environ.get("JUNCO", Path(__file__).parents[2] / "build/junco")).parent
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        path = Path(entry["directory"], words[words.index("-o") + 1])
        if target := re.search(r"/junco_(?:engine|kernels_(\w+))\.dir/.*\.o$", str(path)):
            objects.setdefault(target[1], []).append(path)
            compiler = words[0]
    return compiler, objects


def test_every_instruction_set_is_checked(library):
    assert library[1].keys() == ALLOWED.keys()


@pytest.mark.parametrize("isa", ALLOWED)
def test_objects_keep_to_their_instruction_set(library, isa):
    found = {str(path): violations(path, isa) for path in library[1][isa]}
    assert {path: faults for path, faults in found.items() if faults} == {}


ADD = "using V = float __attribute__((vector_size({}))); V add(V a, V b) {{ return a + b; }}"
DOT = 'void dot() { asm("{vex} vpdpbusd %ymm0, %ymm1, %ymm2"); }'


def inside(source):
    return f"namespace junco::kernels::avx2 {{ {source} }}"


@pytest.mark.parametrize(
    ("isa", "flag", "source", "expected"),
    [
        ("avx2", "-mavx2", inside(ADD.format(32)), []),
        ("avx2", "-mavx512f", inside(ADD.format(64)), ["EVEX"]),
        ("avx2", "-mavx2", inside(DOT), ["VEX VNNI"]),
        (None, "-mavx2", ADD.format(32), ["VEX"]),
        ("avx2", "-mavx2", "inline void f() {}" + inside("auto g() { return f; }"), ["_Z1fv"]),
        ("avx2", "-mavx2", inside("int f(); int early = f();"), [".init_array"]),
    ],
)
def test_a_planted_violation_is_found(library, tmp_path, isa, flag, source, expected):
    (tmp_path / "planted.cpp").write_text(source)
    path = tmp_path / "planted.o"
    output_of(library[0], "-std=c++20", "-O2", flag, "-c", tmp_path / "planted.cpp", "-o", path)
    assert violations(path, isa) == expected
