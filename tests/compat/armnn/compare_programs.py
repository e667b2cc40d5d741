"""compare_programs.py ORIGINAL FACADE: compares what two builds of programs.cpp print."""

import subprocess
import sys

import numpy as np

TOLERANCES = {
    "float": {"rtol": 1e-5, "atol": 1e-5},
    "quantized": {"rtol": 0, "atol": 1},
    "exact": {"rtol": 0, "atol": 0},
    "refused": {},
}
REFUSED_BY_BOTH = {"Merge", "StandIn", "Switch"}
NOT_IN_CPU_REF = "QuantizedLstm"


def results(*command):
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [line.split("\t") for line in text.splitlines()]
    return {name: (kind, np.array(values, float)) for name, kind, *values in rows}


def differences(expected, found):
    found = {name: row for name, row in found.items() if not name.startswith(NOT_IN_CPU_REF)}
    yield from (f"{name}: only one build has it" for name in sorted(expected.keys() ^ found.keys()))
    for name in sorted(expected.keys() & found.keys()):
        (kind, wanted), (found_kind, values) = expected[name], found[name]
        if kind == "refused" and name.split()[0] not in REFUSED_BY_BOTH:
            yield f"{name}: Arm NN refuses it"
        elif kind != found_kind or wanted.shape != values.shape:
            yield f"{name}: expected {wanted.size} {kind}, found {values.size} {found_kind}"
        elif not np.allclose(values, wanted, **TOLERANCES[kind]):
            worst = np.abs(values - wanted).argmax()
            yield f"{name}: element {worst} is {values[worst]}, not {wanted[worst]}"


def main():
    original, facade = sys.argv[1:]
    expected = results(original, "CpuRef")
    expected = {name: row for name, row in expected.items() if not name.startswith(NOT_IN_CPU_REF)}
    faults = [
        f"{backend}: {difference}"
        for backend in ("CpuRef", "CpuAcc")
        for difference in differences(expected, results(facade, backend))
    ]
    if faults or not expected:
        sys.exit("\n".join(faults) or "the programs print nothing")
    layers = {name.split()[0] for name in expected}
    print(f"{len(expected)} results of {len(layers)} layers agree, on CpuRef and on CpuAcc")


if __name__ == "__main__":
    main()
