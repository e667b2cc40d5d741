import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("JUNCO", ROOT / "build" / "junco")).parent


def test_the_list_of_operators_is_current():
    program = BUILD / "tests" / "list_operators"
    current = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    page = (ROOT / "docs" / "operators.md").read_text()
    assert page == current, f"the page is stale; run: {program} > docs/operators.md"


def test_the_table_of_arm_nn_layers_is_current():
    program = BUILD / "tests" / "compat" / "armnn" / "list_armnn_layers"
    current = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    assert f"\n\n{current}\n" in (ROOT / "docs" / "migrating.md").read_text()
