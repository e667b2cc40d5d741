"""Code for a wider instruction set must not be reachable from a narrower one's path.

The linker keeps one copy of each inline function, from any object, so the check is on the objects.
They are those beside $JUNCO, which may be built for another processor.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("JUNCO", Path(__file__).parents[2] / "build/junco")).parent
COMMANDS = json.loads((BUILD / "compile_commands.json").read_text())


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


COMPILER = next(shlex.split(c["command"])[0] for c in COMMANDS if c["file"].endswith(".cpp"))
MACHINE = output_of(COMPILER, "-dumpmachine").partition("-")[0]
if MACHINE not in ("x86_64", "aarch64"):
    pytest.skip("it has only the portable kernels", allow_module_level=True)
TOOLS = "" if os.uname().machine == MACHINE else f"{MACHINE}-linux-gnu-"

# In 64-bit code these bytes start nothing else, after any segment or address-size prefix.
X86_PREFIX = r"^ *\w+:\t(?:(?:2e|3e|26|36|64|65|67) )*"
EXTENSIONS = {
    "x86_64": {
        "VEX": X86_PREFIX + "c[45] ",
        "EVEX": X86_PREFIX + "62 ",
        "VEX VNNI": X86_PREFIX + r"c[45] .*\bvpdp",
        "EVEX VNNI": X86_PREFIX + r"62 .*\bvpdp",
    },
    "aarch64": {
        "dot": r"\t[su]dot\t",
        "float16": r"\tf(?!cvt[ln]?2?\t)\w+\t(h\d|v\d+\.[48]h)",
        "matrix": r"\t([su]|us)mmla\t",
        "bfloat16": r"\tbf(mmla|dot|cvt|mlal)",
    },
}[MACHINE]
ALLOWED = {None: set(), "portable": set()} | {
    "x86_64": {
        "avx2": {"VEX"},
        "avxvnni": {"VEX", "VEX VNNI"},
        "avx512": {"VEX", "EVEX"},
        "avx512vnni": {"VEX", "EVEX", "EVEX VNNI"},
    },
    "aarch64": {
        "neon": set(),
        "dotprod": {"dot", "float16"},
        "i8mm": {"dot", "matrix", "bfloat16"},
    },
}[MACHINE]


def shared_symbols(path, isa):
    """What the object offers the linker outside the instruction set's namespace."""
    flags = ["--defined-only", "--extern-only", "--format=just-symbols"]
    symbols = output_of(TOOLS + "nm", *flags, path)
    own = re.compile(rf"_Z[A-Z]*N[A-Z]*5junco7kernels{len(isa)}{isa}")
    holds_no_code = "DW.ref.__gxx_personality_v0"
    return [name for name in symbols.split() if not own.match(name) and name != holds_no_code]


def initializers(path):
    headers = output_of(TOOLS + "objdump", "--section-headers", path)
    return re.findall(r"\.(?:init_array|ctors)\b", headers)


def extensions(path):
    listing = output_of(TOOLS + "objdump", "--disassemble", "--insn-width=15", path)
    return {name for name, pattern in EXTENSIONS.items() if re.search(pattern, listing, re.M)}


def violations(path, isa):
    found = sorted(extensions(path) - ALLOWED[isa])
    return found + shared_symbols(path, isa) + initializers(path) if isa else found


@pytest.fixture(scope="module")
def objects():
    """The library's, by instruction set; None stands for the engine."""
    found = {}
    for entry in COMMANDS:
        words = shlex.split(entry["command"])
        path = Path(entry["directory"], words[words.index("-o") + 1])
        if target := re.search(r"/junco_(?:engine|kernels_(\w+))\.dir/.*\.o$", str(path)):
            found.setdefault(target[1], []).append(path)
    return found


def test_every_instruction_set_is_checked(objects):
    assert objects.keys() == ALLOWED.keys()


@pytest.mark.parametrize("isa", ALLOWED)
def test_objects_keep_to_their_instruction_set(objects, isa):
    found = {str(path): violations(path, isa) for path in objects[isa]}
    assert {path: faults for path, faults in found.items() if faults} == {}


ADD = "using V = float __attribute__((vector_size({}))); V add(V a, V b) {{ return a + b; }}"
ARM_FLAG = "-march=armv8.6-a+fp16"


def inside(isa, source):
    return f"namespace junco::kernels::{isa} {{ {source} }}"


def with_instruction(isa, text):
    return inside(isa, f'void f() {{ asm("{text}"); }}')


SHARED = "inline void f() {}" + inside("portable", "auto g() { return f; }")
PLANTED = [
    ("portable", "-O2", SHARED, ["_Z1fv"]),
    ("portable", "-O2", inside("portable", "int f(); int early = f();"), [".init_array"]),
] + {
    "x86_64": [
        ("avx2", "-mavx2", inside("avx2", ADD.format(32)), []),
        ("avx2", "-mavx512f", inside("avx2", ADD.format(64)), ["EVEX"]),
        (
            "avx2",
            "-mavx2",
            with_instruction("avx2", "{vex} vpdpbusd %ymm0, %ymm1, %ymm2"),
            ["VEX VNNI"],
        ),
        (None, "-mavx2", ADD.format(32), ["VEX"]),
    ],
    "aarch64": [
        ("neon", ARM_FLAG, with_instruction("neon", "fcvtn v0.4h, v1.4s"), []),
        ("neon", ARM_FLAG, with_instruction("neon", "fadd v0.8h, v1.8h, v2.8h"), ["float16"]),
        ("neon", ARM_FLAG, with_instruction("neon", "sdot v0.4s, v1.16b, v2.16b"), ["dot"]),
        (None, ARM_FLAG, with_instruction("neon", "smmla v0.4s, v1.16b, v2.16b"), ["matrix"]),
        (None, ARM_FLAG, with_instruction("neon", "bfcvtn v0.4h, v1.4s"), ["bfloat16"]),
    ],
}[MACHINE]


@pytest.mark.parametrize(("isa", "flag", "source", "expected"), PLANTED)
def test_a_planted_violation_is_found(tmp_path, isa, flag, source, expected):
    (tmp_path / "planted.cpp").write_text(source)
    path = tmp_path / "planted.o"
    output_of(COMPILER, "-std=c++20", "-O2", flag, "-c", tmp_path / "planted.cpp", "-o", path)
    assert violations(path, isa) == expected
