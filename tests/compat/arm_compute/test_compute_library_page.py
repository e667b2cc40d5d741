"""Keeps the manual's page true. As a script, it prints the page's generated tables."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
PAGE = ROOT / "docs" / "migrating-compute-library.md"
HEADERS = ROOT / "compat" / "arm_compute" / "include" / "arm_compute"
DECLARATION = re.compile(r"JUNCO_ACL_(?:FUNCTION|CLASS|TEMPLATE|INSTANCE)\(\s*(\w+)")


def families() -> dict[str, list[str]]:
    """The functions of each header that NEFunctions.h includes."""
    umbrella = (HEADERS / "runtime" / "NEON" / "NEFunctions.h").read_text()
    return {
        family: sorted(DECLARATION.findall((HEADERS / "detail" / f"{family}.h").read_text()))
        for family in re.findall(r"detail/(\w+)\.h", umbrella)
    }


def without_twins() -> dict[str, list[str]]:
    """The CPP functions, and the CL ones that have no NE twin."""
    runtime = HEADERS / "runtime"
    plain = (runtime / "CPP" / "CPPFunctions.h").read_text()
    device = (runtime / "CL" / "CLOnlyFunctions.h").read_text()
    return {
        "CPP": sorted(
            re.findall(r"^(?:JUNCO_ACL_CPP\(|class CPP)(\w+)", plain, flags=re.MULTILINE)
        ),
        "CL": sorted(re.findall(r"^JUNCO_ACL_CL_ONLY\((\w+)", device, flags=re.MULTILINE)),
    }


def operators() -> dict[str, list[str]]:
    """The stateless operators of each namespace."""
    newer = (HEADERS / "runtime" / "experimental" / "Operators.h").read_text()
    everything = "".join(path.read_text() for path in HEADERS.rglob("*.h"))
    plain = re.findall(r"^JUNCO_ACL_OPERATOR(?:_CLASS)?\(\s*(\w+)", newer, flags=re.MULTILINE)
    older = re.findall(r"^JUNCO_ACL_(NE|CL)_OPERATOR\((\w+)", everything, flags=re.MULTILINE)
    return {
        "`experimental::op`": sorted(f"Cpu{name}" for name in plain),
        "`experimental::op::ll`": re.findall(r"^class (Cpu\w+)", newer, flags=re.MULTILINE),
        "`experimental`": sorted(prefix + name for prefix, name in older),
    }


def layers() -> dict[str, list[str]]:
    """The graph frontend's layers, under the header's "Family" comments."""
    header = (HEADERS / "graph" / "frontend" / "Layers.h").read_text()
    parts = re.split(r"// Family: (\w+)\.", header)[1:]
    return {
        family: sorted(re.findall(r"^struct (\w+)", text, flags=re.MULTILINE))
        for family, text in zip(parts[::2], parts[1::2], strict=True)
    }


def functions() -> dict[str, list[str]]:
    rows = {
        family.capitalize(): [f"NE{name}" for name in names] for family, names in families().items()
    }
    for prefix, names in without_twins().items():
        rows[f"Only as `{prefix}`"] = [prefix + name for name in names]
    return rows


def table(headings: str, rows: dict[str, list[str]]) -> str:
    lines = [
        f"| {key} | {', '.join(f'`{name}`' for name in names)} |\n" for key, names in rows.items()
    ]
    return f"| {headings} |\n|---|---|\n" + "".join(lines)


TABLES = {
    "Family | Functions": functions,
    "Namespace | Operators": operators,
    "Family | Layers": layers,
}


def words_in(folder: Path) -> set[str]:
    return {
        word for path in folder.glob("*_test.cpp") for word in re.findall(r"\w+", path.read_text())
    }


@pytest.mark.parametrize("headings", TABLES)
def test_the_table_is_current(headings):
    text = table(headings, TABLES[headings]())
    assert f"\n\n{text}\n" in PAGE.read_text(), f"the table is stale; run: python {__file__}"


@pytest.mark.parametrize(
    ("rows", "folder", "least"), [(operators, HERE, 28), (layers, HERE / "graph", 42)]
)
def test_every_operator_and_layer_has_a_test(rows, folder, least):
    declared = {name for names in rows().values() for name in names}
    assert len(declared) >= least
    assert declared <= words_in(folder)


def test_every_function_has_a_test():
    tests = "".join(path.read_text() for path in HERE.glob("*_test.cpp"))
    declared = {name for names in families().values() for name in names}
    assert len(declared) > 90
    assert declared <= set(re.findall(r"\bNE(\w+)", tests))
    for prefix, names in without_twins().items():
        assert set(names) <= set(re.findall(rf"\b{prefix}(\w+)", tests))


def test_the_programs_are_those_that_the_build_runs():
    examples = ROOT / "examples" / "compat"
    programs = [
        examples / "arm_compute_graph.cpp",
        examples / "arm_compute_gemm.cpp",
        HERE / "native_gemm.cpp",
    ]
    shown = re.findall(r"```cpp\n(.*?)```", PAGE.read_text(), flags=re.DOTALL)
    assert shown == [path.read_text() for path in programs]


if __name__ == "__main__":
    print("\n".join(table(headings, rows()) for headings, rows in TABLES.items()), end="")
