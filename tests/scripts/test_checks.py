"""The lint scripts, on small made-up checkouts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run_script(name, *arguments, **options):
    command = [sys.executable, ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("file", "line", "fault"),
    [
        ("src/graph/a.cpp", '#include "core/x.hpp"', None),
        ("src/core/a.cpp", "#include <fmt/format.h>", None),
        ("src/core/a.cpp", '#include "graph/x.hpp"', "src/core may not include graph/x.hpp"),
        ("src/core/a.cpp", "#  include <graph/x.hpp>", "from src/graph"),
        ("src/core/a.cpp", '#include "../graph/x.hpp"', "from src/graph"),
        ("include/junco/a.hpp", '#include "core/x.hpp"', "from src/core"),
        ("cli/a.cpp", '#include "io/x.hpp"', None),
        ("cli/a.cpp", '#include "core/x.hpp"', "from src/core"),
        ("examples/a.cpp", '#include "io/x.hpp"', "from src/io"),
        ("tests/core/a.cpp", '#include "graph/x.hpp"', None),
        ("src/kernels/simd/a.hpp", "#include <immintrin.h>", None),
        ("src/graph/a.cpp", "#include <immintrin.h>", "immintrin.h is specific to x86"),
        ("src/core/a.cpp", "#ifdef __AVX2__", "__AVX2__ is specific"),
        ("src/core/a.cpp", "_mm_pause();", "_mm_pause is specific"),
        ("src/core/a.cpp", "#if defined(__aarch64__)", "__aarch64__ is specific to Arm"),
        ("src/graph/a.cpp", "y = vmaxq_f32(a, b);", "vmaxq_f32 is specific to Arm"),
        ("src/core/a.cpp", "pause();  // as _mm_pause does", None),
        ("bench/avx2_only.cpp", "#include <cpuid.h>", None),
        ("bench/a.cpp", "#include <cpuid.h>", "cpuid.h is specific to x86"),
        ("src/platform/linux/a.cpp", "#include <unistd.h>", None),
        ("src/platform/linux/a.cpp", '#include "core/x.hpp"', "from src/core"),
        ("tests/core/a.cpp", "#include <sys/mman.h>", None),
        ("src/core/a.cpp", "#include <sys/mman.h>", "sys/mman.h is specific to a system"),
        ("cli/a.cpp", "#include <windows.h>", "belongs in src/platform"),
        ("python/src/a.cpp", "#include <csignal>", "csignal is specific to a system"),
        ("src/io/a.cpp", "#ifdef __linux__", "__linux__ is specific to a system"),
        ("cli/a.cpp", 'read("/proc/cpuinfo");', "/proc/ is specific to a system"),
        ("src/io/a.cpp", "#include <png.h>", None),
        ("python/src/a.cpp", '#include "platform/platform.hpp"', None),
        ("src/core/a.cpp", '#include "platform/x.hpp"', "platform/x.hpp is specific to a system"),
        ("src/other/a.cpp", "", "its folder is not one of"),
    ],
)
def test_folder_rules(tmp_path, file, line, fault):
    for folder in ["platform", "core", "graph", "io"]:
        write(tmp_path / "src" / folder / "x.hpp")
    write(tmp_path / "src/platform/platform.hpp")
    write(tmp_path / file, line)
    done = run_script("check_folders.py", file, cwd=tmp_path)
    assert done.returncode == (1 if fault else 0)
    assert fault in done.stderr if fault else not done.stderr


@pytest.mark.skipif(not shutil.which("clang-tidy-16"), reason="scripts/lint installs clang-tidy")
def test_tidy_skips_only_what_has_passed_unchanged(tmp_path):
    configuration = (ROOT / ".clang-tidy").read_text()
    good, bad = "int fine();\n", "int BadName();\n"

    def tidy(clone, header=good, flags=("",), config=configuration):
        root = tmp_path / clone
        source = root / "a.cpp"
        write(source, '#include "a.hpp"\n')
        write(root / "a.hpp", header)
        write(root / ".clang-tidy", config)
        entry = {"directory": str(root / "build"), "file": str(source)}
        entries = [entry | {"command": f"c++ -I{root} {f} -o a.o -c {source}"} for f in flags]
        write(root / "build" / "compile_commands.json", json.dumps(entries))
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        done = run_script("tidy.py", "--each-isa", "build", cwd=root, env=environment)
        return done.returncode, done.stdout.splitlines()[-1].removeprefix("clang-tidy: ")

    assert tidy("first") == (0, "1 clean")
    assert tidy("second") == (0, "1 cached")
    assert tidy("second", config=configuration + "# changed\n") == (0, "1 clean")
    assert tidy("second", flags=["-fno-tree-pre"]) == (0, "1 clean")  # a flag that clang rejects
    assert tidy("second", header=bad) == (1, "1 faulty")
    assert tidy("second", header=bad) == (1, "1 faulty")
    wide_only = f"#ifdef WIDE\n{bad}#endif\n"
    assert tidy("second", header=wide_only, flags=["", "-DWIDE"]) == (1, "1 clean, 1 faulty")


@pytest.mark.skipif(not shutil.which("clang-tidy-16"), reason="scripts/lint installs clang-tidy")
def test_tidy_sees_the_files_of_a_batch(tmp_path):
    batch = tmp_path / "build" / "Unity" / "unity_0_cxx.cxx"
    write(batch, f'#include "{tmp_path}/a.cpp"\n#include "{tmp_path}/b.cpp"\n')
    write(tmp_path / "a.cpp", "int fine();\n")
    write(tmp_path / "b.cpp", "int BadName();\n")
    write(tmp_path / ".clang-tidy", (ROOT / ".clang-tidy").read_text())
    entry = {"directory": str(tmp_path), "file": str(batch), "command": f"c++ -o a.o -c {batch}"}
    write(tmp_path / "build" / "compile_commands.json", json.dumps([entry]))
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = run_script("tidy.py", "build", "b.cpp", cwd=tmp_path, env=environment)
    assert done.returncode == 1
    assert "b.cpp:1:5" in done.stdout
