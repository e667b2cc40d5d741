"""Times `junco bench` beside LiteRT, ONNX Runtime and OpenVINO, and prints Markdown tables.

The engines take turns on the same inputs, each in its own process, so that a change in the
machine's speed reaches them all. Run nothing else meanwhile. A model's inputs are the arrays of
NAME.in.npz or NAME.0.in.npz beside it, and otherwise seeded random ones.
"""

import argparse
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import metadata
from pathlib import Path

import chart
from peers import PEERS, Arrays, Peer
from timing import (
    DEFAULT_JUNCO,
    DEMO_MODEL,
    PeerProcess,
    cpu_name,
    print_header,
    print_row,
    time_junco,
)
from workloads import inputs_for

JUNCO = "Junco"
METHOD = """\
Microseconds: the lowest of {rounds} rounds' medians, on {cpu}.
A peer's time is less its time on a one-operator model, which stands for the call from Python, but
never less than half. Speed-up is the fastest peer's time over Junco's, and a loss is in bold."""

Times = dict[str, float]  # microseconds, for each engine that ran the model
Timer = Callable[[Path, Arrays, int, float], float]
SpeedUps = dict[Path, float]


def report_failure(model: Path, what: str, error: Exception) -> None:
    print(f"{model.name}: {what}: {' '.join(str(error).split())[:300]}", file=sys.stderr)


def race(model: Path, peers: list[PeerProcess], threads: int, args: argparse.Namespace) -> Times:
    """An engine that fails in any round is reported and left out."""
    try:
        inputs = inputs_for(model, args.free_extent)
    except Exception as error:  # each format's library raises its own
        report_failure(model, "cannot read its inputs", error)
        return {}
    timers: dict[str, Timer] = {JUNCO: partial(time_junco, args.junco)}
    timers |= {p.peer.name: p.time for p in peers if model.suffix in p.peer.suffixes}
    medians: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(args.rounds):
        for name in list(medians):
            try:
                medians[name].append(timers[name](model, inputs, threads, args.seconds))
            except Exception as error:  # likewise, and a crash breaks the peer's process
                report_failure(model, f"{name} failed", error)
                del medians[name]
    return {name: min(values) for name, values in medians.items()}


def speed_up(times: Times) -> float | None:
    theirs = [value for name, value in times.items() if name != JUNCO]
    return min(theirs) / times[JUNCO] if theirs and JUNCO in times else None


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return "-"
    return f"**{min(ratio, 0.99):.2f}**" if ratio < 1 else f"{ratio:.2f}"


def threads_text(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"


def print_table(
    versions: dict[str, str], peers: list[PeerProcess], threads: int, args: argparse.Namespace
) -> SpeedUps:
    """The models of each folder end with their mean."""
    print(f"\n### {threads_text(threads)}\n")
    print_header("Model", *(f"{name} {version}" for name, version in versions.items()), "Speed-up")
    ratios: SpeedUps = {}
    for folder in dict.fromkeys(model.parent for model in args.models):
        for model in (model for model in args.models if model.parent == folder):
            times = race(model, peers, threads, args)
            if ratio := speed_up(times):
                ratios[model] = ratio
            cells = [f"{times[name]:.1f}" if name in times else "-" for name in versions]
            print_row(f"`{model.name}`", *cells, ratio_text(ratio))
        own = [ratio for model, ratio in ratios.items() if model.parent == folder]
        if len(own) > 1:
            mean = ratio_text(statistics.geometric_mean(own))
            print_row(f"Geometric mean of these {len(own)}", *[""] * len(versions), mean)
    losses = [f"`{model.name}` ({ratio_text(x)})" for model, x in ratios.items() if x < 1]
    print(f"\nLosses: {', '.join(losses) or 'none'}.", flush=True)
    return ratios


def installed_peers() -> dict[Peer, str]:
    """Each with its version."""
    versions = {}
    for peer in PEERS:
        try:
            versions[peer] = metadata.version(peer.package)
        except metadata.PackageNotFoundError:
            print(f"{peer.name} is left out: {peer.package} is not installed", file=sys.stderr)
    return versions


def counts(text: str) -> list[int]:
    return [int(count) for count in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", type=Path, default=[DEMO_MODEL], help=".tflite or .onnx files")
    add("--junco", type=Path, default=DEFAULT_JUNCO, help="default: build/junco")
    add("--threads", type=counts, default=[1], help="a table for each, such as 1,2 (default: 1)")
    add("--chart", type=Path, help="also draw the speed-ups in this .svg file")
    add("--rounds", type=int, default=3, help="turns for each engine and model (default: 3)")
    add("--seconds", type=float, default=0.3, help="the length of a turn (default: 0.3)")
    add("--free-extent", type=int, default=1, help="for an ONNX input's open axes (default: 1)")
    args = parser.parse_args()
    if min(*args.threads, args.rounds, args.seconds, args.free_extent) <= 0:
        parser.error("--threads, --rounds, --seconds and --free-extent must be positive")
    for path in [args.junco, *args.models]:
        if not path.is_file():
            parser.error(f"{path}: no such file")
    for model in args.models:
        if model.suffix not in (".tflite", ".onnx"):
            parser.error(f"{model}: expected a .tflite or .onnx file")
    if args.chart and not args.chart.parent.is_dir():
        parser.error(f"{args.chart.parent}: no such folder")
    args.junco = args.junco.resolve()
    args.models = list(dict.fromkeys(args.models))
    return args


def main() -> None:
    args = parse_arguments()
    suffixes = {model.suffix for model in args.models}
    peers = {p: version for p, version in installed_peers().items() if suffixes & set(p.suffixes)}
    versions = {JUNCO: subprocess.check_output([args.junco, "--version"], text=True).split()[-1]}
    versions |= {peer.name: version for peer, version in peers.items()}

    print(METHOD.format(rounds=args.rounds, cpu=cpu_name()))
    processes = [PeerProcess(peer) for peer in peers]
    tables = {n: print_table(versions, processes, n, args) for n in args.threads}
    if args.chart and any(tables.values()):
        series = {
            threads_text(n): {model.name: ratio for model, ratio in ratios.items()}
            for n, ratios in tables.items()
        }
        title = f"Junco's speed-up over the fastest of {', '.join(peer.name for peer in peers)}"
        args.chart.write_text(chart.draw(title, series))
    if missing := [m for m in args.models if any(m not in ratios for ratios in tables.values())]:
        sys.exit(f"{len(missing)} of {len(args.models)} models were not compared")


if __name__ == "__main__":
    main()
