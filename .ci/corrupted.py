"""corrupted.py SHARED [COUNT]: runs damaged copies of the reference models with tight resources.

Each must end in an answer, or in exit status 1 with a message.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

JUNCO = "build/junco"
SECONDS = 10
ADDRESS_BYTES = 4 * 10**9
ODD_WORDS = [0, 1, 2, 255, 1 << 16, 1 << 24, (1 << 31) - 1, 1 << 31, (1 << 32) - 1]


def place_in(content: bytearray, choice: random.Random) -> int:
    """Mostly near an end, where a file keeps its structure. The rest is weights."""
    distance = choice.randrange(min(len(content), choice.choice([256, 4096, 65536, len(content)])))
    return choice.choice([distance, len(content) - 1 - distance])


def damaged(content: bytearray, choice: random.Random) -> bytearray:
    kind = choice.choice(["cut", "bits", "bits", "bytes", "words", "words"])
    if kind == "cut":
        return content[: place_in(content, choice)]
    for _ in range(choice.choice([1, 1, 2, 8])):
        at = place_in(content, choice)
        if kind == "bits":
            content[at] ^= 1 << choice.randrange(8)
        elif kind == "bytes":
            content[at] = choice.randrange(256)
        else:
            content[at & ~3 : (at & ~3) + 4] = choice.choice(ODD_WORDS).to_bytes(4, "little")
    return content


def outcome_of(model: Path, seed: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / model.name
        copy.write_bytes(damaged(bytearray(model.read_bytes()), random.Random(seed)))
        command = ["prlimit", f"--as={ADDRESS_BYTES}", JUNCO, "run", str(copy), "--threads", "1"]
        command += ["--input", str(model.with_suffix(".0.in.npz"))]
        try:
            done = subprocess.run(command, capture_output=True, timeout=SECONDS)
        except subprocess.TimeoutExpired:
            return f"FAILED: {model}, seed {seed}: no end in {SECONDS} s"
    if done.returncode == 0:
        return "answered"
    if done.returncode == 1 and done.stderr.strip():
        return "refused"
    return f"FAILED: {model}, seed {seed}: status {done.returncode}"


def main() -> None:
    cases = Path(sys.argv[1]) / "cases"
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    models = sorted(
        path
        for folder in ("models", "exports")
        for path in (cases / folder).iterdir()
        if path.suffix in (".onnx", ".tflite") and path.with_suffix(".0.in.npz").exists()
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(lambda i: outcome_of(models[i % len(models)], i), range(count)))
    print(f"{count} damaged copies of {len(models)} models:")
    for outcome, times in sorted(outcomes.items()):
        print(f"  {times} {outcome}")
    sys.exit(any(outcome.startswith("FAILED") for outcome in outcomes))


if __name__ == "__main__":
    main()
