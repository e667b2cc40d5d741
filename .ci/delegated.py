"""delegated.py FOLDER [SUITE...]: runs FOLDER's TFLite cases in LiteRT, through the delegate.

FOLDER/tools/accuracy judges the results. The suite "models" must also leave no node to LiteRT.
"""

import contextlib
import ctypes
import importlib
import json
import os
import re
import runpy
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

sys.path.append(str(Path(__file__).parents[1] / "tests" / "formats"))
delegating = importlib.import_module("delegating")

SUITES = ["models", "tflite-ops", "faults"]
OPTIONS = {"backends": "CpuAcc", "logging-severity": "info"}


@contextlib.contextmanager
def output_into(file: IO[str]) -> Iterator[None]:
    """Takes what libraries print too."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(file.fileno(), 1)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def can_open(model: Path) -> bool:
    """LiteRT refuses a builtin that it has no kernel for, before it asks any delegate."""
    try:
        delegating.opened(model.read_bytes())
    except ValueError:
        return False
    return True


def fault_of(tool: dict[str, Any], folder: Path, name: str, case: dict[str, Any]) -> str | None:
    try:
        interpreter = delegating.opened((folder / case["model"]).read_bytes(), OPTIONS)
        got = delegating.invoke(interpreter, tool["arrays"](folder / f"{name}.in.npz"))
    except (RuntimeError, ValueError) as error:
        return " ".join(str(error).split())
    for i, pair in enumerate(zip(got, tool["arrays"](folder / f"{name}.out.npz"), strict=True)):
        if fault := tool["mismatch"](*pair, case, i):
            return f"output {i}: {fault}"
    return None


def check_suite(tool: dict[str, Any], folder: Path) -> bool:
    index = json.loads((folder / "index.json").read_text())
    listed = {name: case for name, case in index.items() if case["model"].endswith(".tflite")}
    cases = {name: case for name, case in listed.items() if can_open(folder / case["model"])}
    with tempfile.TemporaryFile("w+") as file:
        with output_into(file):
            faults = {name: fault_of(tool, folder, name, case) for name, case in cases.items()}
        file.seek(0)
        log = file.read()
    failed = [f"FAIL {name}: {fault}" for name, fault in faults.items() if fault]
    counts = re.findall(r"takes (\d+) of (\d+) nodes", log)
    taken, nodes = (sum(int(pair[side]) for pair in counts) for side in (0, 1))
    left = Counter(re.findall(r"keeps node \d+ (.*)", log))
    print(*failed, *(f"left to LiteRT: {n} of {why}" for why, n in left.most_common()), sep="\n")
    print(
        f"{folder.name}: {len(cases) - len(failed)} passed, {len(failed)} failed, and LiteRT cannot"
        f" open {len(listed) - len(cases)}; {taken} of {nodes} nodes were delegated"
    )
    return taken > 0 and not failed and not (folder.name == "models" and left)


def main() -> None:
    material = Path(sys.argv[1])
    tool = runpy.run_path(str(material / "tools" / "accuracy"))
    verdicts = [check_suite(tool, material / "cases" / name) for name in sys.argv[2:] or SUITES]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
