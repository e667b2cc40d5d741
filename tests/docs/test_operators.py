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
