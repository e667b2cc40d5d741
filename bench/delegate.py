"""Times TFLite models in LiteRT through the delegate, beside `junco bench`, as a Markdown table.

It fails if a model takes both over 5% and over 2 microseconds longer through the delegate. The two
take turns on the same inputs. Run nothing else meanwhile.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from peers import Arrays, Run, prepare_litert
from timing import (
    DEFAULT_JUNCO,
    DEMO_MODEL,
    cpu_name,
    median_us,
    new_process,
    print_header,
    print_row,
    time_junco,
)
from workloads import inputs_for, trivial_model

ALLOWED_SHARE, ALLOWED_US = 0.05, 2.0
METHOD = """\
Microseconds: the lowest of {rounds} rounds' medians, on {cpu}, with {threads} thread(s).
The delegate's time is less that of LiteRT's own ReLU of one float, which stands for the call from
Python.
"""


def prepare_call() -> Run:
    """Runs neither XNNPACK nor the delegate, so that none of the delegate's cost is taken off."""
    from ai_edge_litert.interpreter import OpResolverType

    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
        file.write(trivial_model(".tflite"))
        file.flush()
        inputs = [np.ones(1, np.float32)]
        return prepare_litert(Path(file.name), inputs, 1, experimental_op_resolver_type=resolver)


def time_delegate(
    library: Path, model: Path, inputs: Arrays, threads: int, seconds: float
) -> tuple[float, float]:
    """The time of a whole `invoke`, and that of the call alone."""
    from ai_edge_litert.interpreter import load_delegate

    delegate = load_delegate(str(library), {"backends": "CpuAcc"})
    run = prepare_litert(model, inputs, threads, experimental_delegates=[delegate])
    return median_us(run, seconds), median_us(prepare_call(), seconds / 10)


def compare(model: Path, args: argparse.Namespace) -> tuple[float, float]:
    """The command's time and the delegate's."""
    inputs = inputs_for(model)
    library = args.junco.parent / "libarmnnDelegate.so"
    rounds = []
    with new_process() as process:
        for _ in range(args.rounds):
            turn = (model, inputs, args.threads, args.seconds)
            command = time_junco(args.junco, *turn)
            rounds.append((command, *process.submit(time_delegate, library, *turn).result()))
    command, whole, call = map(min, zip(*rounds, strict=True))
    return command, whole - call


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", type=Path, default=[DEMO_MODEL], help=".tflite files")
    add("--junco", type=Path, default=DEFAULT_JUNCO, help="default: build/junco")
    add("--threads", type=int, default=1, help="default: 1")
    add("--rounds", type=int, default=25, help="turns for each side and model (default: 25)")
    add("--seconds", type=float, default=0.1, help="the length of a turn (default: 0.1)")
    args = parser.parse_args()
    if min(args.threads, args.rounds, args.seconds) <= 0:
        parser.error("--threads, --rounds and --seconds must be positive")
    args.junco = args.junco.resolve()
    return args


def main() -> None:
    args = parse_arguments()
    print(METHOD.format(rounds=args.rounds, cpu=cpu_name(), threads=args.threads))
    print_header("Model", "`junco bench`", "Delegate", "Difference", "Share")
    slow = []
    for model in args.models:
        command, delegated = compare(model, args)
        more = delegated - command
        cells = f"{command:.1f}", f"{delegated:.1f}", f"{more:+.1f}", f"{more / command:+.1%}"
        print_row(f"`{model.name}`", *cells)
        if more > max(ALLOWED_SHARE * command, ALLOWED_US):
            slow.append(model.name)
    if slow:
        sys.exit(f"too slow through the delegate: {', '.join(slow)}")


if __name__ == "__main__":
    main()
