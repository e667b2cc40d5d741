"""Installs the build that holds $JUNCO, moves it, and uses it as another project would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from snippets import snippets_in

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JUNCO", ROOT / "build" / "junco")).resolve().parent
DEMO = ROOT / "examples" / "demo"


def run(*command, **options):
    done = subprocess.run(command, **options, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def same_setting(name):
    """The flag that gives another project this build's value of a CMake variable."""
    return "-D" + re.search(rf"^{name}:.*", (BUILD / "CMakeCache.txt").read_text(), re.M)[0]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


def build_outside(folder, prefix, scratch):
    source, build = shutil.copytree(folder, scratch / "source"), scratch / "build"
    settings = [same_setting("CMAKE_CXX_COMPILER"), same_setting("CMAKE_CXX_FLAGS")]
    run("cmake", "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    run("cmake", "--build", build)
    return build


def test_the_example_builds_and_runs_outside_the_checkout(prefix, tmp_path):
    build = build_outside(ROOT / "examples", prefix, tmp_path)
    answer = run(build / "classify", DEMO / "shapes_int8.tflite", DEMO / "labels.txt")
    label, probability = answer.split()
    assert label == "ring"
    assert 0.9 < float(probability) <= 1
    plugin = build / "Junco_Example_backend.so"
    assert "Plain loops in C" in run(prefix / "bin" / "junco", "devices", "--plugin", plugin)


def test_programs_for_the_arm_libraries_build_as_cpp14(prefix, tmp_path):
    build = build_outside(ROOT / "examples" / "compat", prefix, tmp_path)
    assert set(re.findall(r"-std=\S+", (build / "build.ninja").read_text())) == {"-std=gnu++14"}
    assert run(build / "armnn_dense").split() == ["15", "27"]
    assert run(build / "arm_compute_gemm").split() == ["58", "64", "139", "154"]


ORIGINAL_NAMES = {
    "armnn_dense": ("armnn armnnUtils armnnTfLiteParser armnnOnnxParser armnnSerializer", "15 27"),
    "arm_compute_gemm": ("arm_compute_graph arm_compute arm_compute_core", "58 64 139 154"),
}


def original_names(prefix):
    """The folder that has the facades under their originals' names."""
    (library,) = prefix.rglob("libarmnnDelegate.so")
    return library.parent


def pkg_config(folder, *names):
    found = os.environ | {"PKG_CONFIG_PATH": str(folder / "pkgconfig")}
    return run("pkg-config", "--cflags", "--libs", *names, env=found).split()


@pytest.mark.parametrize("example", ORIGINAL_NAMES)
def test_a_program_links_by_the_originals_names_and_by_pkg_config(example, prefix, tmp_path):
    names, answer = (text.split() for text in ORIGINAL_NAMES[example])
    folder = original_names(prefix)
    compiler = same_setting("CMAKE_CXX_COMPILER").partition("=")[2]
    own = pkg_config(folder.parents[2], "junco_armnn_delegate", "junco_arm_compute")
    source, program = ROOT / "examples" / "compat" / f"{example}.cpp", tmp_path / "program"
    run(compiler, "-c", source, f"-I{folder.parent / 'include'}", "-o", f"{program}.o")
    by_name = [f"-L{folder}", *(f"-l{name}" for name in names)]
    if not (folder / "libarmnn.so").exists():  # static libraries do not name what they need
        by_name += own
    headers = [Path(flag[2:]).resolve() for flag in pkg_config(folder, *names) if flag[:2] == "-I"]
    assert headers == [(folder.parent / "include").resolve()]
    for flags in (by_name, own, pkg_config(folder, *names)):
        run(compiler, f"{program}.o", *flags, f"-Wl,-rpath,{folder}", "-o", program)
        assert run(program).split() == answer


def test_cmake_finds_the_packages_of_arm_nn(prefix, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "main.cpp").write_text("""#include <armnn_delegate.hpp>
int main() {
  armnnDelegate::Delegate delegate(armnn::Compute::CpuAcc);
  return delegate.GetDelegate() == nullptr;
}""")
    (project / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.25)
project(app CXX)
find_package(Armnn REQUIRED CONFIG)
find_package(ArmnnDelegate REQUIRED CONFIG)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE Armnn::Armnn Armnn::armnnUtils ArmnnDelegate::ArmnnDelegate)
find_library(library armnnOnnxParser REQUIRED NO_CMAKE_SYSTEM_PATH)
find_path(headers arm_compute/core/Types.h REQUIRED NO_CMAKE_SYSTEM_PATH)""")
    run(build_outside(project, original_names(prefix).parent, tmp_path) / "app")


def test_the_originals_names_are_in_no_folder_that_is_searched_by_default(prefix):
    folder = original_names(prefix)
    assert folder.parts[-3:] == ("junco", "compat", "lib")
    assert {path.parent for path in prefix.rglob("libarm*")} == {folder}
    assert {path.parent for path in prefix.rglob("arm*.pc")} == {folder / "pkgconfig"}
    assert all(path.exists() for path in folder.iterdir())  # no link dangles


def test_litert_loads_the_installed_delegate_by_its_name(prefix):
    script = f"""
from ai_edge_litert.interpreter import Interpreter, load_delegate
delegate = load_delegate("libarmnnDelegate.so", {{"logging-severity": "info"}})
interpreter = Interpreter("{DEMO / "shapes_int8.tflite"}", experimental_delegates=[delegate])
interpreter.allocate_tensors()
interpreter.invoke()
"""
    log = run(sys.executable, "-c", script, env={"LD_LIBRARY_PATH": str(original_names(prefix))})
    assert re.search(r"takes (\d+) of \1 nodes", log)


def test_every_header_of_the_facades_is_cpp14(prefix, tmp_path):
    folder = prefix / "include" / "junco" / "compat"
    source = tmp_path / "all.cpp"
    source.write_text("".join(f'#include "{path}"\n' for path in sorted(folder.rglob("*.h*"))))
    compiler = same_setting("CMAKE_CXX_COMPILER").partition("=")[2]
    flags = ["-std=c++14", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run(compiler, *flags, f"-I{folder}", source)


def test_the_installed_command_names_the_demo_picture(prefix):
    flags = ["--input", DEMO / "star.png", "--labels", DEMO / "labels.txt"]
    output = run(prefix / "bin" / "junco", "run", DEMO / "shapes_int8.tflite", *flags)
    labels = (DEMO / "labels.txt").read_text().split()
    assert next(word for word in output.split() if word in labels) == "star"


def test_the_package_names_no_path_of_the_checkout(prefix):
    files = list(prefix.rglob("*.cmake")) + list(prefix.rglob("*.pc"))
    assert files
    assert not [file for file in files if str(ROOT) in file.read_text()]


def test_installed_headers_include_only_each_other_and_the_standard_library(prefix):
    text = "".join(header.read_text() for header in prefix.rglob("*.h*"))
    names = {name for name in re.findall(r'#include [<"](.+?)[>"]', text) if "." in name}
    names -= {"stddef.h", "stdint.h"}  # C's
    names -= set(re.findall(r'__has_include\([<"](.+?)[>"]', text))  # if the program has them
    names -= {"mapbox/variant.hpp"}  # whose type Arm NN's TContainer is
    assert "junco/tensor.hpp" in names
    folders = [prefix / "include", prefix / "include" / "junco" / "compat"]
    assert not [name for name in names if not any((folder / name).exists() for folder in folders)]


def test_no_library_needs_the_packed_relocations_of_glibc_2_36(prefix):
    libraries = list(prefix.rglob("*.so"))
    if not libraries:
        pytest.skip("this build has no ELF shared library")
    assert [path.name for path in libraries if b"GLIBC_ABI_DT_RELR" in path.read_bytes()] == []


def test_no_library_shares_its_flatbuffers_with_a_program_that_has_tflite(prefix):
    for library in prefix.rglob("libjunco*.so"):
        assert "flatbuffers" not in run("nm", "-D", library), library.name


def test_the_shared_library_exports_only_the_public_api(prefix):
    library = next(prefix.rglob("libjunco.so"), None)
    if library is None:
        pytest.skip("this build has no ELF shared library")
    headers = "".join(header.read_text() for header in prefix.rglob("*.hpp"))
    c_header = (prefix / "include" / "junco" / "junco.h").read_text()
    marked = set(re.findall(r"(?:class|struct) JUNCO_API (\w+)", headers))
    marked |= set(re.findall(r"^JUNCO_API [^(]*?(\w+)\(", headers, re.M))
    symbols = run("nm", "-D", "--demangle", "--defined-only", "--format=just-symbols", library)
    c_names = set(re.findall(r"^JUNCO_API [^(]*?(\w+)\(", c_header, re.M))
    exported = {
        re.sub(r"^(?:[a-z ]+ for )?junco::(\w+).*", r"\1", symbol)
        for symbol in symbols.splitlines()
    }
    assert exported == marked | c_names


def describe_demo_from_c(prefix, scratch):
    """Builds the C example as strict C99, with nothing but pkg-config's flags."""
    (pc_file,) = prefix.rglob("junco.pc")
    found = os.environ | {"PKG_CONFIG_PATH": str(pc_file.parent)}
    flags = run("pkg-config", "--cflags", "--libs", "junco", env=found).split()
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, ROOT / "examples" / "describe.c", *flags, "-o", scratch / "describe")
    model = prefix / "share" / "junco" / "demo" / "shapes_int8.tflite"
    return run(scratch / "describe", model, env={"LD_LIBRARY_PATH": str(pc_file.parents[1])})


def test_a_c_program_builds_with_pkg_config(prefix, tmp_path):
    assert re.fullmatch(r"\S+: \d+ bytes\n", describe_demo_from_c(prefix, tmp_path))


@pytest.mark.parametrize("kind", ["DEB", "TGZ"])
def test_the_packages_hold_a_working_junco(kind, tmp_path):
    if kind == "DEB" and not shutil.which("dpkg-shlibdeps"):
        pytest.skip("this system does not make Debian packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", kind, "-B", tmp_path / "made")
    (package,) = (tmp_path / "made").glob("junco*")
    if kind == "DEB":
        assert "libzip" in run("dpkg-deb", "--field", package, "Depends")
        run("dpkg-deb", "--extract", package, tmp_path / "unpacked")
    else:
        shutil.unpack_archive(package, tmp_path / "unpacked")
    (prefix,) = (tmp_path / "unpacked").iterdir()
    demo = prefix / "share" / "junco" / "demo"
    flags = ["--input", demo / "star.png", "--labels", demo / "labels.txt"]
    answer = run(prefix / "bin" / "junco", "run", demo / "shapes_int8.tflite", *flags)
    assert answer.split()[2] == "star"
    assert "bytes" in describe_demo_from_c(prefix, tmp_path)


@pytest.mark.parametrize("snippet", snippets_in("cmake"), ids=str)
def test_the_manuals_cmake_lines_link_a_program(snippet, prefix, tmp_path):
    source = "compat/armnn_dense.cpp" if "armnn" in snippet.text else "classify.cpp"
    project = tmp_path / "project"
    project.mkdir()
    heading = "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\n"
    program = f"add_executable(app {ROOT / 'examples' / source})\n"
    (project / "CMakeLists.txt").write_text(heading + program + snippet.text)
    assert (build_outside(project, prefix, tmp_path) / "app").exists()
