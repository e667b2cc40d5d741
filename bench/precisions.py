"""Prints what `--precision` costs each float model in accuracy and gains in speed, in Markdown.

The error is the worst over the outputs of the RMS difference from float32's result, over that
result's RMS. The speed-up is the median of pairs of turns on one thread. A model's inputs are the
arrays of NAME.in.npz or NAME.0.in.npz beside it, and otherwise seeded random ones.
"""

import argparse
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from peers import Arrays
from timing import DEFAULT_JUNCO, print_header, print_row, time_junco
from workloads import inputs_for


def outputs_of(command: list[str], model: Path, inputs: Arrays, precision: str) -> Arrays:
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(given, *inputs)
        flags = [f"--input={given}", f"--output={written}", f"--precision={precision}"]
        subprocess.run([*command, "run", model, *flags], check=True, stdout=subprocess.DEVNULL)
        with np.load(written) as archive:
            return [array.astype(np.float64) for array in archive.values()]


def worst_error(outputs: Arrays, exact: Arrays) -> float:
    pairs = zip(outputs, exact, strict=True)
    return max(float(np.linalg.norm(y - x) / np.linalg.norm(x)) for y, x in pairs if x.any())


def speed_up(junco: Path, model: Path, inputs: Arrays, precision: str, rounds: int) -> float:
    def time(name: str) -> float:
        return time_junco(junco, model, inputs, 1, 0.1, f"--precision={name}")

    return statistics.median(time("f32") / time(precision) for _ in range(rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--junco", default=str(DEFAULT_JUNCO), help="it may start with an emulator")
    parser.add_argument("--precisions", default="bf16", help="with commas between")
    parser.add_argument("--rounds", type=int, default=15, help="0 times nothing")
    args = parser.parse_args()

    command, precisions = shlex.split(args.junco), args.precisions.split(",")
    figures = ["error", "speed-up"] if args.rounds else ["error"]
    print_header("Model", *(f"{name} {figure}" for name in precisions for figure in figures))
    for model in args.models:
        inputs = inputs_for(model)
        exact = outputs_of(command, model, inputs, "f32")
        cells = []
        for name in precisions:
            cells.append(f"{worst_error(outputs_of(command, model, inputs, name), exact):.2%}")
            if args.rounds:
                cells.append(f"{speed_up(Path(args.junco), model, inputs, name, args.rounds):.2f}")
        print_row(f"`{model.stem}`", *cells)


if __name__ == "__main__":
    main()
