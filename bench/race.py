"""Times `junco bench` beside LiteRT, ONNX Runtime and OpenVINO, and prints a Markdown table.

The engines take turns on the same seeded inputs, each turn in a new process, so that a change in
the machine's speed reaches them all and no idle thread spins. Run nothing else meanwhile.
"""

import argparse
import json
import multiprocessing
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import metadata
from pathlib import Path

import numpy as np

from peers import PEERS, Arrays, Peer, Run
from workloads import seeded_inputs, trivial_model

ROOT = Path(__file__).resolve().parent.parent
JUNCO = "Junco"
MIN_RUNS = 5
METHOD = """\
Microseconds: the lowest of {rounds} rounds' medians, on {threads} thread(s) of {cpu}.
A peer's time is less its time on a one-operator model, which stands for the call from Python, but
never less than half. Speed-up is the fastest peer's time over Junco's.
"""

Times = dict[str, float]  # microseconds, for each engine that ran the model


def median_us(run: Run, seconds: float) -> float:
    def sample(duration: float) -> list[float]:
        times: list[float] = []
        deadline = time.perf_counter() + duration
        while (start := time.perf_counter()) < deadline or len(times) < MIN_RUNS:
            run()
            times.append(time.perf_counter() - start)
        return times

    sample(seconds / 4)  # warms up
    return statistics.median(sample(seconds)) * 1e6


def time_peer_here(peer: Peer, model: Path, inputs: Arrays, args: argparse.Namespace) -> float:
    whole = median_us(peer.prepare(model, inputs, args.threads), args.seconds)
    with tempfile.TemporaryDirectory() as folder:
        trivial = Path(folder, f"trivial{model.suffix}")
        trivial.write_bytes(trivial_model(model.suffix))
        call = median_us(peer.prepare(trivial, [np.ones(1, np.float32)], 1), args.seconds / 10)
    return max(whole - call, whole / 2)


def silence_logs() -> None:
    """A peer's log lines would land inside the table. Its errors still arrive as exceptions."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def time_peer(peer: Peer, model: Path, inputs: Arrays, args: argparse.Namespace) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), silence_logs) as process:
        return process.submit(time_peer_here, peer, model, inputs, args).result()


def time_junco(model: Path, inputs: Arrays, args: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "inputs.npz")
        np.savez(archive, *inputs)
        command = [args.junco, "bench", model, "--input", archive, "--json"]
        command += ["--threads", str(args.threads), "--seconds", str(args.seconds)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr or f"exit status {done.returncode}")
    return float(json.loads(done.stdout)["median_us"])


def report_failure(model: Path, what: str, error: Exception) -> None:
    print(f"{model.name}: {what}: {' '.join(str(error).split())[:300]}", file=sys.stderr)


def race(model: Path, peers: list[Peer], args: argparse.Namespace) -> Times:
    """An engine that fails in any round is reported and left out."""
    try:
        inputs = seeded_inputs(model, args.free_extent)
    except Exception as error:  # each format's library raises its own
        report_failure(model, "cannot read its inputs", error)
        return {}
    timers: dict[str, Callable[[Path, Arrays, argparse.Namespace], float]] = {JUNCO: time_junco}
    timers |= {p.name: partial(time_peer, p) for p in peers if model.suffix in p.suffixes}
    medians: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(args.rounds):
        for name in list(medians):
            try:
                medians[name].append(timers[name](model, inputs, args))
            except Exception as error:  # likewise, and a crash breaks the peer's process
                report_failure(model, f"{name} failed", error)
                del medians[name]
    return {name: min(values) for name, values in medians.items()}


def speed_up(times: Times) -> float | None:
    theirs = [value for name, value in times.items() if name != JUNCO]
    return min(theirs) / times[JUNCO] if theirs and JUNCO in times else None


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*: (.+)", info.read_text() if info.exists() else "", re.M)
    return found[1] if found else platform.machine()


def installed_peers() -> dict[Peer, str]:
    """Each with its version."""
    versions = {}
    for peer in PEERS:
        try:
            versions[peer] = metadata.version(peer.package)
        except metadata.PackageNotFoundError:
            print(f"{peer.name} is left out: {peer.package} is not installed", file=sys.stderr)
    return versions


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    demo = ROOT / "examples" / "demo" / "shapes_int8.tflite"
    add = parser.add_argument
    add("models", nargs="*", type=Path, default=[demo], help=".tflite or .onnx (default: the demo)")
    add("--junco", type=Path, default=ROOT / "build" / "junco", help="default: build/junco")
    add("--threads", type=int, default=1, help="for every engine (default: 1)")
    add("--rounds", type=int, default=3, help="turns for each engine and model (default: 3)")
    add("--seconds", type=float, default=0.5, help="the length of a turn (default: 0.5)")
    add("--free-extent", type=int, default=1, help="for an ONNX input's open axes (default: 1)")
    args = parser.parse_args()
    if min(args.threads, args.rounds, args.seconds, args.free_extent) <= 0:
        parser.error("--threads, --rounds, --seconds and --free-extent must be positive")
    for path in [args.junco, *args.models]:
        if not path.is_file():
            parser.error(f"{path}: no such file")
    for model in args.models:
        if model.suffix not in (".tflite", ".onnx"):
            parser.error(f"{model}: expected a .tflite or .onnx file")
    args.junco = args.junco.resolve()
    return args


def main() -> None:
    args = parse_arguments()
    suffixes = {model.suffix for model in args.models}
    peers = {p: version for p, version in installed_peers().items() if suffixes & set(p.suffixes)}
    versions = {JUNCO: subprocess.check_output([args.junco, "--version"], text=True).split()[-1]}
    versions |= {peer.name: version for peer, version in peers.items()}

    print(METHOD.format(rounds=args.rounds, threads=args.threads, cpu=cpu_name()))
    print_row("Model", *(f"{name} {version}" for name, version in versions.items()), "Speed-up")
    print_row("---", *["---:"] * (len(versions) + 1))
    ratios = []
    for model in args.models:
        times = race(model, list(peers), args)
        if ratio := speed_up(times):
            ratios.append(ratio)
        cells = [f"{times[name]:.1f}" if name in times else "-" for name in versions]
        print_row(f"`{model.name}`", *cells, f"{ratio:.2f}" if ratio else "-")
    if len(ratios) > 1:
        mean = statistics.geometric_mean(ratios)
        print_row(f"Geometric mean of {len(ratios)}", *[""] * len(versions), f"{mean:.2f}")
    if len(ratios) < len(args.models):
        sys.exit(f"{len(args.models) - len(ratios)} of {len(args.models)} models were not compared")


if __name__ == "__main__":
    main()
