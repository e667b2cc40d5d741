"""Models the AArch64 GEMM kernels' inner loops with llvm-mca, and prints a Markdown table.

A figure is the share of a core's multiply rate that the loop reaches, with all its data in the
first cache. That rate is the same model's, for the loop's multiplications alone. Nothing is timed.
It fails if a loop keeps a vector on the stack, or if a widest tile misses the goal on every core
that runs out of order. Run scripts/test-arm64 first, which builds the kernels.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import print_header, print_row

OBJDUMP = "llvm-objdump-19"
MCA = "llvm-mca-19"
TURNS = 200
GOAL = 0.85
ISAS = ["neon", "dotprod", "i8mm"]


@dataclass(frozen=True)
class Core:
    name: str  # LLVM's
    isa: str
    is_in_order: bool


CORES = [
    Core("cortex-a53", "neon", is_in_order=True),
    Core("cortex-a55", "dotprod", is_in_order=True),
    Core("cortex-a72", "neon", is_in_order=False),
    Core("neoverse-n1", "dotprod", is_in_order=False),
    Core("neoverse-v1", "i8mm", is_in_order=False),
    Core("neoverse-v2", "i8mm", is_in_order=False),
]
PRODUCTS = {
    "FloatByElement": "float32",
    "Float16ByElement": "float16",
    "Bfloat16ByMatrix": "bfloat16",
    "Int16ByElement": "int8",
    "Int8ByElement": "int8",
    "Int8ByMatrix": "int8",
}

KERNEL = re.compile(r"^\w+ <.*multiply_in_tiles<.*::(\w+), (\d)[,>].*>:\n((?:.+\n)+)", re.M)
LINE = re.compile(r"^ *(\w+):\s+(.*?)(?: *<.*| *//.*)?$", re.M)
BRANCH = re.compile(r"(?:b|b\.\w+|cbn?z|tbn?z)\s.*0x(\w+)$")
MULTIPLY = re.compile(r"(?:fmla|smlal|sdot|smmla|bfmmla)\s")
SPILL = re.compile(r"stu?[rp]\s|st1\s|ld\w+\s+[qd{].*\[(?:sp|x29)")


@dataclass(frozen=True)
class Loop:
    isa: str
    product: str
    vectors: int
    lines: list[str]

    @property
    def multiplies(self) -> list[str]:
        return [line for line in self.lines if MULTIPLY.match(line)]

    @property
    def spills(self) -> list[str]:
        return [line for line in self.lines if SPILL.match(line)]


def inner_loops(listing: str) -> Iterator[list[str]]:
    """Those that hold no other branch."""
    block: list[tuple[int, str]] = []
    for address, text in LINE.findall(listing):
        block.append((int(address, 16), text))
        if branch := BRANCH.match(text):
            start = int(branch[1], 16)
            if block[0][0] <= start < block[-1][0]:
                body = [line for at, line in block[:-1] if at >= start]
                yield [*body, text.replace(f"0x{branch[1]}", "top")]
            block = []


def main_loops(build: Path, isa: str) -> Iterator[Loop]:
    """Of each kernel, the loop with the most multiplications."""
    path = build / f"src/kernels/CMakeFiles/junco_kernels_{isa}.dir/families/gemm.cpp.o"
    command = [OBJDUMP, "--disassemble", "--demangle", "--no-show-raw-insn", str(path)]
    for product, vectors, listing in KERNEL.findall(subprocess.check_output(command, text=True)):
        loops = [Loop(isa, product, int(vectors), lines) for lines in inner_loops(listing)]
        yield max(loops, key=lambda loop: len(loop.multiplies))


def figure(name: str, lines: list[str], core: Core) -> float:
    command = [MCA, "-mtriple=aarch64", f"-mcpu={core.name}", f"-iterations={TURNS}"]
    report = subprocess.check_output(command, input="\n".join(["top:", *lines]), text=True)
    return float(re.findall(rf"{name}: +([\d.]+)", report)[0])


def share_of_peak(loop: Loop, core: Core) -> float | None:
    if ISAS.index(core.isa) < ISAS.index(loop.isa):
        return None
    least_cycles = figure("Block RThroughput", loop.multiplies, core)
    return least_cycles * TURNS / figure("Total Cycles", loop.lines, core)


def report(loop: Loop) -> float:
    """Prints the loop's row, and returns its best share on a core that runs out of order."""
    shares = {core: share_of_peak(loop, core) for core in CORES}
    instruction = loop.multiplies[0].split()[0]
    counts = f"{len(loop.multiplies)} of {len(loop.lines)}"
    cells = [f"{share:.0%}" if share else "" for share in shares.values()]
    name = f"{PRODUCTS[loop.product]}, `{instruction}`"
    print_row(name, str(loop.vectors), counts, str(len(loop.spills)), *cells)
    return max(share or 0 for core, share in shares.items() if not core.is_in_order)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", default=Path("build-arm64"))
    parser.add_argument("--all", action="store_true", help="model the narrower tiles too")
    args = parser.parse_args()

    loops = [loop for isa in ISAS for loop in main_loops(args.build, isa)]
    loops.sort(key=lambda loop: (list(PRODUCTS).index(loop.product), -loop.vectors))
    widest = max(loop.vectors for loop in loops)
    faults = [f"{name} has no kernel" for name in PRODUCTS.keys() - {x.product for x in loops}]
    cores = [core.name + (" (in order)" if core.is_in_order else "") for core in CORES]
    print_header("Loop", "Vectors", "Multiplies", "Spills", *cores)
    for loop in loops:
        faults += [f"{loop.product}, {loop.vectors} wide, spills: {line}" for line in loop.spills]
        if (loop.vectors == widest or args.all) and report(loop) < GOAL and loop.vectors == widest:
            faults.append(f"{loop.product} is below {GOAL:.0%}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
