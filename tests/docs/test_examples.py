"""Compiles and runs the C++ examples of the manual, whose assertions state its results."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = """
#include <algorithm>
#include <cassert>
#include <junco/junco.hpp>
using namespace junco;

template <class T>
bool holds(const Tensor& tensor, std::initializer_list<T> expected) {
  return std::ranges::equal(tensor.values<T>(), expected);
}
"""


def test_the_examples_compile_and_their_assertions_hold(tmp_path):
    page = "".join((ROOT / "docs" / name).read_text() for name in ("compute.md", "migrating.md"))
    examples = re.findall(r"```cpp\n(.*?)```", page, flags=re.DOTALL)
    assert len(examples) >= 7
    assert all("assert(" in example for example in examples)
    source = tmp_path / "examples.cpp"
    source.write_text(PRELUDE + "int main() {" + "".join(f"{{\n{e}}}\n" for e in examples) + "}")

    build = Path(os.environ["JUNCO"]).parent
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    library = next(path for path in build.rglob("libjunco.*") if path.suffix in (".so", ".a"))
    program = tmp_path / "examples"
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
    linking = [library, "-lfmt", f"-Wl,-rpath,{library.parent}"]
    subprocess.run([compiler, *flags, source, *linking, "-o", program], check=True)
    subprocess.run([program], check=True)
