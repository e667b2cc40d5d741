"""Times a decoder's prompt and tokens, beside onnxruntime-genai and llama.cpp where installed.

Every engine is given the same seeded tokens, in a new process for each round. A figure is the
lowest of the rounds.
"""

import argparse
import importlib
import importlib.util
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from timing import cpu_name, new_process, print_header, print_row

CONTEXT = 1024
TIMED_TOKENS = 40
ROWS = ["A prompt of 128", "A token after 128", "A token after 968", "Load", "Peak memory, MB"]

# Takes more tokens, and gives the logits after the last.
Append = Callable[[NDArray[np.int32]], NDArray[Any]]
# Begins an empty text.
Start = Callable[[], Append]


def open_junco(module: Any, folder: Path, threads: int) -> Start:
    generator = module.Generator(folder, threads=threads)

    def start() -> Append:
        generator.rewind(0)
        return lambda tokens: np.asarray(generator.append(tokens))

    return start


def open_genai(module: Any, folder: Path, threads: int) -> Start:
    config = module.Config(str(folder))
    session = {"session_options": {"intra_op_num_threads": threads}}
    config.overlay(json.dumps({"model": {"decoder": session}}))
    model = module.Model(config)
    parameters = module.GeneratorParams(model)
    parameters.set_search_options(max_length=CONTEXT)

    def start() -> Append:
        generator = module.Generator(model, parameters)

        def append(tokens: NDArray[np.int32]) -> NDArray[Any]:
            generator.append_tokens(tokens)
            return np.asarray(generator.get_logits())

        return append

    return start


def open_llama(module: Any, file: Path, threads: int) -> Start:
    counts = {"n_ctx": CONTEXT, "n_threads": threads, "n_threads_batch": threads}
    model = module.Llama(str(file), flash_attn=True, verbose=False, **counts)

    def append(tokens: NDArray[np.int32]) -> NDArray[Any]:
        model.eval(tokens.tolist())
        logits = module.llama_get_logits_ith(model.ctx, -1)
        return np.ctypeslib.as_array(logits, (model.n_vocab(),)).copy()

    def start() -> Append:
        model.reset()
        return append

    return start


@dataclass(frozen=True)
class Engine:
    name: str
    module: str
    open: Callable[[Any, Path, int], Start]


JUNCO = Engine("Junco", "junco", open_junco)
GENAI = Engine("onnxruntime-genai", "onnxruntime_genai", open_genai)
LLAMA = Engine("llama.cpp", "llama_cpp", open_llama)


def milliseconds(append: Append, pieces: NDArray[np.int32]) -> float:
    """The mean time of a piece."""
    begin = time.perf_counter()
    for piece in pieces:
        append(piece)
    return (time.perf_counter() - begin) * 1e3 / len(pieces)


def status_mb(name: str) -> float:
    found = re.search(rf"^{name}:\s*(\d+)", Path("/proc/self/status").read_text(), re.M)
    return int(found[1]) * 1024 / 1e6 if found else float("nan")


def measure(engine: Engine, model: Path, threads: int) -> list[float]:
    """A figure for each of ROWS. Loading ends with a first token, as engines may defer work."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = importlib.import_module(engine.module)
    tokens = np.random.default_rng(0).integers(100, 10_000, CONTEXT, np.int32)
    before = status_mb("VmRSS")
    begin = time.perf_counter()
    start = engine.open(module, model, threads)
    append = start()
    append(tokens[:5])
    append(tokens[5:6])
    load = (time.perf_counter() - begin) * 1e3

    append = start()
    prompt = milliseconds(append, tokens[None, :128])
    early = milliseconds(append, tokens[128 : 128 + TIMED_TOKENS, None])
    milliseconds(append, tokens[128 + TIMED_TOKENS : 968].reshape(4, -1))
    late = milliseconds(append, tokens[968 : 968 + TIMED_TOKENS, None])
    return [prompt, early, late, load, status_mb("VmHWM") - before]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as onnxruntime-genai's builder writes it")
    parser.add_argument("--gguf", type=Path, help="the same model, for llama.cpp")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    models = {JUNCO: args.folder, LLAMA: args.gguf, GENAI: args.folder}
    engines = [x for x, path in models.items() if path and importlib.util.find_spec(x.module)]
    if JUNCO not in engines:
        parser.error("the package junco is not installed")
    best = np.full((len(engines), len(ROWS)), np.inf)
    for _ in range(args.rounds):
        for figures, engine in zip(best, engines, strict=True):
            with new_process() as process:
                found = process.submit(measure, engine, models[engine], args.threads).result()
            np.minimum(figures, found, out=figures)

    print(f"{cpu_name()}, threads: {args.threads}, milliseconds", end="\n\n")
    print_header("", *(engine.name for engine in engines), "Ratio")
    for row, (ours, *theirs) in zip(ROWS, best.T, strict=True):
        ratio = f"{min(theirs) / ours:.2f}" if theirs else "-"
        print_row(row, *(f"{x:.2f}" if x < 20 else f"{x:.0f}" for x in (ours, *theirs)), ratio)


if __name__ == "__main__":
    main()
