"""emulated.py FOLDER [--full]: runs FOLDER/cases on emulated processors, from an x86-64 machine.

The models tagged "first" must pass on each. The cases tagged "integer" must give the same bits on
each Arm processor as here. --full runs every suite on Arm, and compares more ways of running.
"""

import json
import subprocess
import sys
from pathlib import Path

from cases import SUITES, run_cases

ARM_CPUS = ["cortex-a53", "cortex-a76", "max"]
X86_CPUS = ["Nehalem", "Haswell"]
HERE = "--junco=build/junco"


def on_arm(cpu: str) -> str:
    return f"--junco=qemu-aarch64 -cpu {cpu} build-arm64/junco"


def on_x86(cpu: str) -> str:
    return f"--junco=qemu-x86_64 -cpu {cpu} build/junco"


def host_isas() -> list[str]:
    script = (
        "import sys; sys.path[:0] = ['build/python']; import junco as j; print(*j.available_isas())"
    )
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def ways_to_run(is_full: bool) -> list[tuple[str, str]]:
    """Each is a command and its flags."""
    ways = [(on_arm(cpu), "--threads 1") for cpu in ARM_CPUS]
    if is_full:
        ways += [(on_arm(cpu), "--threads 3") for cpu in ARM_CPUS]
        ways += [(HERE, f"--isa {isa} --threads {n}") for isa in host_isas() for n in (1, 3)]
        ways.append((HERE, "--backend reference"))
    return ways


def check_bits(tool: Path, folder: Path, ways: list[tuple[str, str]]) -> None:
    index = json.loads((folder / "index.json").read_text())
    if not any("integer" in case.get("tags", []) for case in index.values()):
        return
    expected = run_cases(tool, folder, "", HERE, "--tag=integer")
    for command, flags in ways:
        digests = run_cases(tool, folder, flags, command, "--tag=integer")
        if changed := [case for case in expected if digests[case] != expected[case]]:
            sys.exit(f"{', '.join(changed)}: the bits change with {command} {flags}")
    print(f"{len(expected)} integer cases give the same bits in {len(ways)} other ways")


def main() -> None:
    material = Path(sys.argv[1])
    is_full = sys.argv[2:] == ["--full"]
    tool, cases = material / "tools" / "accuracy", material / "cases"
    for command in [*map(on_arm, ARM_CPUS), *map(on_x86, X86_CPUS)]:
        run_cases(tool, cases / "models", "", command, "--tag=first")
    for name in SUITES:
        check_bits(tool, cases / name, ways_to_run(is_full))
        if is_full:
            run_cases(tool, cases / name, "", on_arm("max"))


if __name__ == "__main__":
    main()
