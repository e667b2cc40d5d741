"""PoCL runs a work-group's items in turn, which hides races. Oclgrind, a simulator, finds them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.integration

JUNCO = Path(os.environ.get("JUNCO", Path(__file__).parents[2] / "build/junco"))
ENVIRONMENT = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "JUNCO_DEVICE": "oclgrind",
    "JUNCO_CACHE": "",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_UNIFORM_WRITES": "1",
    "OCLGRIND_CHECK_API": "1",
    "OCLGRIND_MAX_ERRORS": "3",
}
FAMILIES = "conv depthwise conv_transpose fusion pool resize gather pad concat binary conversion"


def simulate(tests, **more):
    command = [JUNCO.parent / "tests/opencl/opencl_tests", f"--gtest_filter={tests}"]
    environment = os.environ | ENVIRONMENT | more
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_kernels_have_no_races_and_stay_in_their_buffers():
    cases = ":".join(f"*SmallOnes*/{family}" for family in FAMILIES.split())
    done = simulate(f"*Teams*:Plans.Refuse*:{cases}", JUNCO_TEST_CASES="2")
    assert re.sub(r"\d+ warnings? generated.\n", "", done.stderr) == ""
    assert done.returncode == 0, done.stdout
    assert f"PASSED  ] {7 + len(FAMILIES.split())} tests" in done.stdout


def test_composites_have_no_races_and_stay_in_their_buffers():
    done = simulate("Groups.*:Heads.Keep*:Heads.AreAddressed*")
    assert re.sub(r"\d+ warnings? generated.\n", "", done.stderr) == ""
    assert done.returncode == 0, done.stdout
    assert "PASSED  ] 8 tests" in done.stdout


def test_a_missing_barrier_is_found():
    done = simulate("*Teams.ReduceRows/0", JUNCO_OPENCL_OPTIONS="-Dbarrier=(void)")
    assert "data race" in done.stderr
