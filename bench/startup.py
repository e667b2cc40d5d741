"""Times a model's first answer, with the file cached: `junco run` beside LiteRT.

Junco's whole time is that of its process, from start to exit, with the inputs in an .npz file.
LiteRT is timed in a new Python process, after Python has started and LiteRT has been imported.
"""

import argparse
import importlib
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from peers import PEERS, Arrays
from timing import DEFAULT_JUNCO, DEMO_MODEL, cpu_name, new_process, print_header, print_row
from workloads import inputs_for

LITERT = next(peer for peer in PEERS if peer.name == "LiteRT")
MILLISECONDS = {"us": 1e-3, "ms": 1, "s": 1e3}

Sample = list[float]  # milliseconds: the load, the first run, and the whole process


def start_junco(junco: Path, model: Path, archive: Path, threads: int) -> Sample:
    command: list[str | Path] = [junco, "run", model, "--input", archive, f"--threads={threads}"]
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    whole = (time.perf_counter() - start) * 1e3
    parts = re.findall(r"([\d.]+) (us|ms|s) (?:to load|for the first)", done.stderr.decode())
    return [*(float(number) * MILLISECONDS[unit] for number, unit in parts), whole]


def start_litert_here(model: Path, inputs: Arrays, threads: int) -> Sample:
    importlib.import_module("ai_edge_litert.interpreter")
    start = time.perf_counter()
    run = LITERT.prepare(model, inputs, threads)
    loaded = time.perf_counter()
    run()
    return [(loaded - start) * 1e3, (time.perf_counter() - loaded) * 1e3]


def start_litert(model: Path, inputs: Arrays, threads: int) -> Sample:
    with new_process() as process:
        return process.submit(start_litert_here, model, inputs, threads).result()


def print_medians(engine: str, samples: list[Sample]) -> None:
    load, run, *whole = (statistics.median(column) for column in zip(*samples, strict=True))
    cells = [f"{value:.1f}" for value in [load, run, load + run, *whole]]
    print_row(engine, *cells, *["-"] * (4 - len(cells)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("model", nargs="?", type=Path, default=DEMO_MODEL, help="LiteRT runs only .tflite files")
    add("--junco", type=Path, default=DEFAULT_JUNCO, help="default: build/junco")
    add("--threads", type=int, default=1, help="for both engines (default: 1)")
    add("--rounds", type=int, default=15, help="processes for each engine (default: 15)")
    add("--pause", type=float, default=0, help="idle seconds before each start (default: 0)")
    args = parser.parse_args()
    if min(args.threads, args.rounds) <= 0 or args.pause < 0:
        parser.error("--threads and --rounds must be positive, and --pause not negative")

    def repeat(start: Callable[[], Sample]) -> list[Sample]:
        samples = []
        for _ in range(args.rounds):
            time.sleep(args.pause)
            samples.append(start())
        return samples

    inputs = inputs_for(args.model)
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "inputs.npz")
        np.savez(archive, *inputs)
        args.model.read_bytes()  # into the page cache
        ours = repeat(lambda: start_junco(args.junco.resolve(), args.model, archive, args.threads))
    is_shared = args.model.suffix in LITERT.suffixes
    theirs = repeat(lambda: start_litert(args.model, inputs, args.threads)) if is_shared else []

    print(f"Milliseconds: medians of {args.rounds} starts of `{args.model.name}`,", end=" ")
    print(f"on {args.threads} thread(s) of {cpu_name()}.\n")
    print_header("Engine", "Load", "First run", "Both", "Whole process")
    print_medians("Junco", ours)
    if theirs:
        print_medians(LITERT.name, theirs)


if __name__ == "__main__":
    main()
