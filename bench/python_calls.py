"""Times a Python loop over `model(x)` beside `junco bench`, on one thread, in turns.

Run it with the package on the path: PYTHONPATH=build/python.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import junco
from timing import DEFAULT_JUNCO, print_header, print_row, time_junco


def time_python(model: junco.Model, inputs: list[np.ndarray], seconds: float) -> float:
    """The median of groups that are long enough for the clock not to count."""
    samples: list[float] = []
    group, end = 1, time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        for _ in range(group):
            model(*inputs)
        samples.append((time.perf_counter() - start) / group)
        group = max(int(1e-4 / samples[-1]), 1)
    return statistics.median(samples) * 1e6


def write_smallest_model(path: Path) -> Path:
    graph = junco.Graph()
    x = graph.input("x", junco.TensorType("float32", [16]))
    graph.output("y", graph.add(junco.ops.Unary("abs"), x))
    graph.save(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*", help="with static inputs")
    parser.add_argument("--junco", type=Path, default=DEFAULT_JUNCO)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.2)
    args = parser.parse_args()

    print_header("Model", "`junco bench`, µs", "Python, µs", "Added, µs", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for path in [write_smallest_model(Path(folder, "abs_of_16.onnx")), *args.models]:
            model = junco.load(path, threads=1)
            inputs = [
                np.ones([n or 1 for n in port.shape or ()], port.dtype) for port in model.inputs
            ]
            rounds = [
                (
                    time_junco(args.junco, path, inputs, 1, args.seconds),
                    time_python(model, inputs, args.seconds),
                )
                for _ in range(args.rounds)
            ]
            native, python = (min(times) for times in zip(*rounds, strict=True))
            figures = [native, python, python - native, python / native]
            print_row(f"`{path.name}`", *(f"{figure:.2f}" for figure in figures))


if __name__ == "__main__":
    main()
