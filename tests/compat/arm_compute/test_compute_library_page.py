"""Keeps the manual's page true. As a script, it prints the page's table of functions."""

import re
from pathlib import Path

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


def table() -> str:
    rows = [
        f"| {family.capitalize()} | {', '.join(f'`NE{name}`' for name in names)} |\n"
        for family, names in families().items()
    ]
    rows += [
        f"| Only as `{prefix}` | {', '.join(f'`{prefix}{name}`' for name in names)} |\n"
        for prefix, names in without_twins().items()
    ]
    return "| Family | Functions |\n|---|---|\n" + "".join(rows)


def test_the_table_of_functions_is_current():
    assert f"\n\n{table()}\n" in PAGE.read_text(), f"the table is stale; run: python {__file__}"


def test_every_function_has_a_test():
    tests = "".join(path.read_text() for path in HERE.glob("*_test.cpp"))
    declared = {name for names in families().values() for name in names}
    assert len(declared) > 90
    assert declared <= set(re.findall(r"\bNE(\w+)", tests))
    for prefix, names in without_twins().items():
        assert set(names) <= set(re.findall(rf"\b{prefix}(\w+)", tests))


def test_the_programs_are_those_that_the_build_runs():
    programs = [ROOT / "examples" / "compat" / "arm_compute_gemm.cpp", HERE / "native_gemm.cpp"]
    shown = re.findall(r"```cpp\n(.*?)```", PAGE.read_text(), flags=re.DOTALL)
    assert shown == [path.read_text() for path in programs]


if __name__ == "__main__":
    print(table(), end="")
