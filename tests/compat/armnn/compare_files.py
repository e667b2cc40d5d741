"""compare_files.py ORIGINAL FACADE: each build of programs.cpp runs the other's .armnn files.

Arm NN 20.08 gets some of its own files wrong. A case may fail here only in just the way that it
fails there, and each layer needs a case that goes both ways.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from compare_programs import NOT_IN_CPU_REF, REFUSED_BY_BOTH, TOLERANCES, results

# Its reader gives every Fill one value, whoever wrote the file.
NEVER_READ_BY_ARM_NN = {"Fill"}


def cases(program, *folders):
    """The outputs of each case. The first folder is made, and gets the networks that were run."""
    for folder in folders[:1]:
        folder.mkdir()
    grouped = defaultdict(list)
    for name, row in results(program, "CpuRef", *folders).items():
        grouped[name.split(" slot ")[0]].append(row)
    return grouped


def has_run(outputs):
    return outputs[0][0] not in ("refused", "crashed")


def agree(a, b):
    if not has_run(a) or not has_run(b):
        return has_run(a) == has_run(b)
    return len(a) == len(b) and all(
        kind == other and x.shape == y.shape and np.allclose(x, y, **TOLERANCES[kind])
        for (kind, x), (other, y) in zip(a, b, strict=True)
    )


def compare(original, facade, root):
    """Yields the faults."""
    theirs, ours = root / "theirs", root / "ours"
    written = cases(original, theirs)
    expected = cases(facade, ours)
    at_home = cases(original, root / "at home", theirs)
    imported = cases(facade, root / "imported", theirs)
    exported = cases(original, root / "exported", ours)
    returned = cases(facade, root / "returned", root / "exported")

    counts = {"read": 0, "written": 0}
    proven = set()
    for name, wanted in expected.items():
        layer, file = name.split()[0], f"{name}.armnn"
        is_read = (root / "imported" / file).exists() and agree(imported[name], wanted)
        is_written = agree(exported[name], wanted)
        # What Arm NN cannot run must come back from it unharmed.
        if layer in REFUSED_BY_BOTH:
            copy = root / "returned" / file
            is_written = copy.exists() and copy.read_bytes() == (ours / file).read_bytes()
        elif layer == NOT_IN_CPU_REF:
            is_written = agree(returned[name], wanted)
        was_lost = written[name][0][0] == "crashed" or not agree(at_home[name], written[name])
        if not is_read and not (was_lost and agree(imported[name], at_home[name])):
            yield f"{name}: Junco misreads Arm NN's file"
        if not is_written and not (was_lost and agree(exported[name], at_home[name])):
            yield f"{name}: Arm NN misreads Junco's file"
        counts["read"] += is_read
        counts["written"] += is_written
        if is_read and (is_written or layer in NEVER_READ_BY_ARM_NN):
            proven.add(layer)
    layers = {name.split()[0] for name in expected}
    yield from (f"{layer}: no case goes both ways" for layer in sorted(layers - proven))
    print(
        f"Of {len(expected)} networks of {len(layers)} layers, {counts['read']} come from Arm NN's "
        f"files, and {counts['written']} go to them. Arm NN gets its own files of the others wrong"
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        if faults := list(compare(*sys.argv[1:], Path(scratch))):
            sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
