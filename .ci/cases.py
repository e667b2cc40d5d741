"""cases.py FOLDER [SUITE]: runs FOLDER/cases, or SUITE, with FOLDER/tools/accuracy.

Every suite runs under each set of flags, and its cases tagged "integer" must give the same bits
under all of them. The reference backend runs QDQ pairs in floats, so for those models it is
`junco verify` that holds each quantized step to the reference's bits.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SUITES = ["models", "tflite-ops", "onnx-ops", "exports", "traps"]


def flag_sets() -> list[str]:
    cpu = Path("/proc/cpuinfo")
    has_avx2 = cpu.exists() and "avx2" in cpu.read_text().split()
    return ["", "--backend reference", "--isa avx2 --threads 2" if has_avx2 else "--threads 2"]


def run_cases(tool: Path, folder: Path, flags: str, *more: str) -> dict[str, str]:
    """Returns a digest of each case's outputs. Exits if a case fails. `more` is for the tool."""
    print(folder.name, flags, *more, flush=True)
    with tempfile.NamedTemporaryFile("r") as digests:
        arguments = [str(folder), "--timeout=600", f"--flags={flags}", f"--digests={digests.name}"]
        if subprocess.run([sys.executable, tool, *arguments, *more], check=False).returncode != 0:
            sys.exit(1)
        return dict(line.removeprefix(f"{folder.name}/").split() for line in digests)


def check_suite(tool: Path, folder: Path, *more: str) -> None:
    index = json.loads((folder / "index.json").read_text())
    runs = {flags: run_cases(tool, folder, flags, *more) for flags in flag_sets()}
    exact = [case for case in runs[""] if "integer" in index[case].get("tags", [])]
    differences = [
        f"{case}: the bits change with {flags}"
        for flags, digests in runs.items()
        for case in exact
        if digests[case] != runs[""][case]
    ]
    if differences:
        sys.exit("\n".join(differences))
    print(f"{len(exact)} integer cases give the same bits under every set of flags")


def output_bits(model: Path, inputs: Path, scratch: Path) -> list[tuple[object, ...]]:
    output = scratch / "out.npz"
    command = ["build/junco", "run", str(model), f"--input={inputs}", f"--output={output}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{inputs.name}: {done.stderr}")
    with np.load(output) as archive:
        return [
            (name, array.dtype, array.shape, array.tobytes()) for name, array in archive.items()
        ]


def check_saving(folder: Path) -> None:
    """Each model must give the same bits after Graph::load and Graph::save."""
    index = json.loads((folder / "index.json").read_text())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for case, entry in index.items():
            model, saved = folder / entry["model"], scratch / "saved.onnx"
            subprocess.run(["build/tests/resave", model, saved], check=True)
            inputs = folder / f"{case}.in.npz"
            if output_bits(saved, inputs, scratch) != output_bits(model, inputs, scratch):
                sys.exit(f"{case}: the bits change when the model is saved")
    print(f"{len(index)} cases of {folder.name} give the same bits when saved")


def check_qdq(folder: Path) -> None:
    """Each model with QDQ pairs must pass `junco verify`."""
    index = json.loads((folder / "index.json").read_text())
    models = {case: folder / entry["model"] for case, entry in index.items()}
    cases = [case for case, model in models.items() if b"DequantizeLinear" in model.read_bytes()]
    for case in cases:
        command = ["build/junco", "verify", str(models[case]), f"--input={folder / case}.in.npz"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{case}: {done.stdout}{done.stderr}")
    print(f"{len(cases)} QDQ cases of {folder.name} agree with the reference step by step")


def main() -> None:
    material = Path(sys.argv[1])
    tool = material / "tools" / "accuracy"
    if len(sys.argv) > 2:
        check_suite(tool, Path(sys.argv[2]))
        return
    for name in SUITES:
        check_suite(tool, material / "cases" / name)
    check_suite(tool, material / "cases" / "faults", "--tag=wrong")
    for name in ("models", "exports"):
        check_saving(material / "cases" / name)
        check_qdq(material / "cases" / name)


if __name__ == "__main__":
    main()
