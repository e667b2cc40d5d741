"""Keeps the table of Arm NN's headers true. As a script, it prints that table."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "compat" / "armnn" / "include"
OURS = INCLUDE / "armnn" / "descriptors"  # the parts of Descriptors.hpp


def table() -> str:
    folders = sorted({path.parent for path in INCLUDE.rglob("*.hpp")} - {OURS})
    rows = [
        f"| `{folder.relative_to(INCLUDE)}/` | "
        f"{', '.join(sorted(path.stem for path in folder.glob('*.hpp')))} |\n"
        for folder in folders
    ]
    return "| Folder | Headers |\n|---|---|\n" + "".join(rows)


def test_the_table_of_headers_is_current():
    page = (ROOT / "docs" / "migrating.md").read_text()
    assert f"\n\n{table()}\n" in page, f"the table is stale; run: python {__file__}"


if __name__ == "__main__":
    print(table(), end="")
