"""Runs the snippets of the README and the manual. Their assertions state their results."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from decoders import write_chat_folder
from onnx_models import model_of
from snippets import ROOT, all_snippets, snippets_in

BUILD = Path(os.environ.get("JUNCO", ROOT / "build" / "junco")).resolve().parent
DEMO = ROOT / "examples" / "demo"
EXCERPTS = [snippet for snippet in all_snippets() if snippet.kind.startswith("cpp ")]  # of a file
CPP_PRELUDE = """
#include <algorithm>
#include <cassert>
#include <thread>
#include <junco/generator.hpp>
#include <junco/junco.hpp>
using namespace junco;

template <class T>
bool holds(const Tensor& tensor, std::initializer_list<T> expected) {
  return std::ranges::equal(tensor.values<T>(), expected);
}

// What the snippets take as given.
Graph graph = Graph::load("mobilenet.tflite");
Model model(graph);
Tensor image(model.inputs()[0].type), score(model.outputs()[0].type), scores = score;
std::vector<Tensor> frames = {image, image};
"""


@pytest.fixture
def folder(tmp_path):
    """Has a file for each name that the snippets use, and the checkout's two folders."""
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "photos").mkdir()
    for name in ("photo.jpg", "photos/a.png"):
        shutil.copy(DEMO / "star.png", tmp_path / name)
    shutil.copy(DEMO / "shapes_int8.tflite", tmp_path / "mobilenet.tflite")
    shutil.copy(DEMO / "labels.txt", tmp_path)
    inputs = {"x": np.ones((1, 4), "float32")}
    (tmp_path / "model.onnx").write_bytes(model_of("y = Relu(x)", inputs))
    np.savez(tmp_path / "inputs.npz", **inputs)
    write_chat_folder(tmp_path / "HuggingFaceTB" / "SmolLM2-135M-Instruct")
    return tmp_path


def run(command, folder, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_snippet_is_of_a_kind_that_is_run():
    elsewhere = {"cmake", "python ray", "sh slow"}  # tests/package, tests/python, tests/release
    kinds = {snippet.kind for snippet in all_snippets() if snippet not in EXCERPTS}
    assert kinds == {"c", "cpp", "python", "sh"} | elsewhere


@pytest.mark.parametrize("snippet", EXCERPTS, ids=str)
def test_excerpts(snippet):
    source = (ROOT / snippet.kind.removeprefix("cpp ")).read_text()
    for part in re.split(r"(?m)^ *\.\.\.\n", snippet.text):
        assert part in source


@pytest.mark.parametrize(
    "snippet",
    [
        pytest.param(snippet, marks=[pytest.mark.integration] if "opencl" in snippet.text else [])
        for snippet in snippets_in("sh")
    ],
    ids=str,
)
def test_commands(snippet, folder):
    path = f"{BUILD}:{os.environ['PATH']}"
    run(["bash", "-euo", "pipefail", "-c", snippet.text], folder, env=os.environ | {"PATH": path})


@pytest.mark.parametrize("page", sorted({snippet.page for snippet in snippets_in("python")}))
def test_python(page, folder):
    program = "\n".join(snippet.text for snippet in snippets_in("python") if snippet.page == page)
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    run([sys.executable, "-W", "error", "-c", program], folder, env=environment)


def build_and_run(source, folder):
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    library = next(path for path in BUILD.glob("src/libjunco.*") if path.suffix in (".so", ".a"))
    (folder / "snippets.cpp").write_text(source)
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
    linking = [library, "-lfmt", f"-Wl,-rpath,{library.parent}"]
    run([compiler, *flags, "snippets.cpp", *linking, "-o", "snippets"], folder)
    run(["./snippets"], folder)


def test_cpp(folder):
    """Whole programs are also files of their own, which the build runs."""
    fragments = [snippet.text for snippet in snippets_in("cpp") if "int main" not in snippet.text]
    assert len(fragments) >= 12
    blocks = "".join(f"{{\n{text}}}\n" for text in fragments)
    build_and_run(f"{CPP_PRELUDE}int main() {{\n{blocks}}}", folder)


@pytest.mark.parametrize("snippet", snippets_in("c"), ids=str)
def test_c(snippet, folder):
    build_and_run(snippet.text, folder)
