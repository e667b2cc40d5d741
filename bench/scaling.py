"""Times Junco on a model's inputs and on ten times as much, which should take ten times as long.

The larger inputs repeat the smaller, which bench/race.py describes.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np

from peers import Arrays
from timing import DEFAULT_JUNCO, cpu_name, print_header, print_row, time_junco
from workloads import inputs_for


def ten_times_the_batch(inputs: Arrays) -> Arrays:
    return [np.concatenate([array] * 10) if array.ndim > 0 else array for array in inputs]


def ten_times_the_pixels(inputs: Arrays) -> Arrays:
    """Twice the height and five times the width, with channels last if there are at most four."""
    return [
        np.tile(x, (1, 2, 5, 1) if x.shape[3] <= 4 else (1, 1, 2, 5)) if x.ndim == 4 else x
        for x in inputs
    ]


def compare(model: Path, small: Arrays, large: Arrays, args: argparse.Namespace) -> None:
    rounds = [
        [time_junco(args.junco, model, x, args.threads, args.seconds) for x in (small, large)]
        for _ in range(args.rounds)
    ]
    once, tenfold = (statistics.median(column) for column in zip(*rounds, strict=True))
    # By pairs, since the machine's speed drifts between rounds.
    ratio = statistics.median(second / first for first, second in rounds)
    shapes = (str(list(inputs[0].shape)) for inputs in (small, large))
    print_row(f"`{model.name}`", *shapes, f"{once:.0f}", f"{tenfold:.0f}", f"{ratio:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--batch", nargs="+", type=Path, default=[], help="models whose first axis is open")
    add("--pixels", nargs="+", type=Path, default=[], help="models with an open height and width")
    add("--junco", type=Path, default=DEFAULT_JUNCO, help="default: build/junco")
    add("--threads", type=int, default=1, help="default: 1")
    add("--rounds", type=int, default=25, help="turns for each size (default: 25)")
    add("--seconds", type=float, default=0.3, help="the length of a turn (default: 0.3)")
    add("--free-extent", type=int, default=1, help="for an ONNX input's open axes (default: 1)")
    args = parser.parse_args()
    if not args.batch and not args.pixels:
        parser.error("expected --batch MODEL or --pixels MODEL")
    if min(args.threads, args.rounds, args.seconds, args.free_extent) <= 0:
        parser.error("--threads, --rounds, --seconds and --free-extent must be positive")
    args.junco = args.junco.resolve()

    print(f"Microseconds: medians of {args.rounds} rounds, and of their ratios,", end=" ")
    print(f"on {args.threads} thread(s) of {cpu_name()}.\n")
    print_header("Model", "Small input", "Large input", "Small", "Large", "Ratio")
    for models, enlarge in ((args.batch, ten_times_the_batch), (args.pixels, ten_times_the_pixels)):
        for model in models:
            inputs = inputs_for(model, args.free_extent)
            compare(model, inputs, enlarge(inputs), args)


if __name__ == "__main__":
    main()
