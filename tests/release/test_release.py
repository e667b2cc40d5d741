"""Each way of getting Junco, from a new clone. Without a warm ccache, each takes minutes."""

import os
import subprocess
import sys

import pytest

from snippets import ROOT, snippets_in

DEMO = ROOT / "examples" / "demo"
CASES = ROOT.parent / "shared"
# Nothing of the checkout may help.
ALONE = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "JUNCO")}


def run(*command, env=ALONE, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", ROOT, tmp_path / "junco")
    return tmp_path / "junco"


@pytest.fixture
def programs(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "environment")
    return tmp_path / "environment" / "bin"


def check_installation(programs):
    flags = ["--input", DEMO / "star.png", "--labels", DEMO / "labels.txt"]
    assert run(programs / "junco", "run", DEMO / "shapes_int8.tflite", *flags).split()[2] == "star"
    script = "import junco, junco.tflite; print(junco.ops.ArgMax()([1, 5, 2]), junco.__file__)"
    index, path = run(programs / "python", "-c", script, cwd=programs).split()
    assert index == "1"
    assert path.startswith(str(programs.parent))
    if (CASES / "cases").is_dir():
        accuracy = [sys.executable, CASES / "tools" / "accuracy", CASES / "cases" / "models"]
        run(*accuracy, "--tag", "first", "--junco", programs / "junco")


def test_a_wheel_brings_the_package_and_the_command(clone, programs, tmp_path):
    run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "wheels", clone)
    run("rm", "-rf", clone)
    run(programs / "pip", "install", *(tmp_path / "wheels").iterdir())
    assert "FOLDER_OR_REPO" in run(programs / "junco-chat", "--help")
    check_installation(programs)


def test_so_does_a_git_url(programs):
    run(programs / "pip", "install", f"git+file://{ROOT}")
    check_installation(programs)


FETCH_CONTENT = """include(FetchContent)
FetchContent_Declare(junco GIT_REPOSITORY ${CMAKE_SOURCE_DIR}/../junco GIT_TAG HEAD)
FetchContent_MakeAvailable(junco)"""


@pytest.mark.parametrize(
    "lines", ["add_subdirectory(../junco junco)", FETCH_CONTENT], ids=["add", "fetch"]
)
def test_the_library_builds_inside_another_project(lines, clone, tmp_path):
    """With none of the command's dependencies."""
    project = tmp_path / "project"
    project.mkdir()
    (project / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\n{lines}\n"
        f"add_executable(app {clone}/examples/classify.cpp)\n"
        "target_link_libraries(app PRIVATE junco::junco)\n"
    )
    absent = ["CLI11", "JPEG", "PNG", "PkgConfig", "Python"]
    flags = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent]
    run("cmake", "-S", project, "-B", project / "build", "-GNinja", *flags)
    run("cmake", "--build", project / "build")
    answer = run(project / "build" / "app", DEMO / "shapes_int8.tflite", DEMO / "labels.txt")
    assert answer.split()[0] == "ring"


@pytest.mark.parametrize("snippet", snippets_in("sh slow"), ids=str)
def test_the_commands_that_build(snippet, clone, programs, tmp_path):
    """`.ci/run` runs scripts/test itself."""
    lines = [line for line in snippet.text.splitlines() if not line.startswith("scripts/test ")]
    script = "\n".join(lines).replace("~/.local", str(tmp_path / "prefix"))
    environment = ALONE | {"PATH": f"{programs}:{os.environ['PATH']}"}
    run("bash", "-euo", "pipefail", "-c", script, cwd=clone, env=environment)
