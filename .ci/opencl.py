"""opencl.py FOLDER [SUITE...]: runs FOLDER/cases on the opencl backend.

The models tagged "first" and each SUITE must run there alone. With any SUITE, every other case must
run there beside the cpu backend. The cases tagged "integer" must give the cpu backend's bits.
"""

import json
import sys
from pathlib import Path

from cases import SUITES, run_cases

ALONE = "--backend opencl --strict"


def check(tool: Path, folder: Path, flags: str, *more: str) -> None:
    index = json.loads((folder / "index.json").read_text())
    digests = run_cases(tool, folder, flags, *more)
    exact = [case for case in digests if "integer" in index[case].get("tags", [])]
    on_cpu = run_cases(tool, folder, "", "--tag=integer") if exact else {}
    if changed := [case for case in exact if digests[case] != on_cpu[case]]:
        sys.exit(f"{', '.join(changed)}: the bits change with {flags}")
    print(f"{len(exact)} integer cases give the cpu backend's bits")


def main() -> None:
    material, *large = map(Path, sys.argv[1:])
    tool, cases = material / "tools" / "accuracy", material / "cases"
    check(tool, cases / "models", ALONE, "--tag=first")
    for folder in large:
        check(tool, folder, ALONE)
    for name in SUITES if large else []:
        check(tool, cases / name, "--backend opencl,cpu")


if __name__ == "__main__":
    main()
