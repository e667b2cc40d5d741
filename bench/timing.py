"""What the benchmarks share: timing `junco bench`, timing a peer in its own process, and tables."""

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
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np

from peers import Arrays, Peer, Run
from workloads import trivial_model

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_JUNCO = ROOT / "build" / "junco"
DEMO_MODEL = ROOT / "examples" / "demo" / "shapes_int8.tflite"
MIN_RUNS = 5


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


def time_peer_here(peer: Peer, model: Path, inputs: Arrays, threads: int, seconds: float) -> float:
    whole = median_us(peer.prepare(model, inputs, threads), seconds)
    with tempfile.TemporaryDirectory() as folder:
        trivial = Path(folder, f"trivial{model.suffix}")
        trivial.write_bytes(trivial_model(model.suffix))
        call = median_us(peer.prepare(trivial, [np.ones(1, np.float32)], 1), seconds / 10)
    return max(whole - call, whole / 2)


def silence_logs() -> None:
    """A peer's log lines would land inside the table. Its errors still arrive as exceptions."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), silence_logs)


class PeerProcess:
    """It drops the model after each turn, so that no idle thread spins."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.process = new_process()

    def time(self, model: Path, inputs: Arrays, threads: int, seconds: float) -> float:
        turn = self.process.submit(time_peer_here, self.peer, model, inputs, threads, seconds)
        try:
            return turn.result()
        except BrokenProcessPool:
            self.process = new_process()
            raise


def time_junco(
    junco: Path, model: Path, inputs: Arrays, threads: int, seconds: float, *flags: str
) -> float:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "inputs.npz")
        np.savez(archive, *inputs)
        command: list[str | Path] = [junco, "bench", model, "--input", archive, "--json"]
        command += ["--threads", str(threads), "--seconds", str(seconds), *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr or f"exit status {done.returncode}")
    return float(json.loads(done.stdout)["median_us"])


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*: (.+)", info.read_text() if info.exists() else "", re.M)
    return found[1] if found else platform.machine()


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))
