"""No command writes over what it reads, or writes what it was not asked to."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import JUNCO, Port, assert_same, echo_model, junco, saved, written
from test_execute_network import execute

from onnx_models import model_of
from running import seeded

X, W = seeded((2, 300)), seeded((300, 4))
READ = ["model.onnx", "weights.data", "x.npy"]


@pytest.fixture(autouse=True)
def model(work_in_a_scratch_folder):
    proto = onnx.load_from_string(model_of("y = MatMul(x, w)", {"x": X}, {"w": W}))
    onnx.save(proto, "model.onnx", save_as_external_data=True, location="weights.data")
    saved(X)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(*arguments, words="which this command reads"):
    before = contents()
    assert words in junco(*arguments, status=2).stderr
    assert contents() == before


def linked(make, path, name="other.npz"):
    make(path, name)
    return name


SPELLINGS = {
    "same": lambda path: path,
    "absolute": lambda path: Path(path).absolute(),
    "through a folder's link": lambda path: f"{linked(os.symlink, '.', 'here')}/{path}",
    "symbolic link": lambda path: linked(os.symlink, path),
    "hard link": lambda path: linked(os.link, path),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("file", [*READ, "labels.csv"])
def test_run_keeps_what_it_reads(file, spelling):
    flags = ["--input", "x=x.npy", "--labels", written("a\nb\nc\nd", "labels.csv")]
    assert_refused("run", "model.onnx", *flags, "--output", SPELLINGS[spelling](file))


@pytest.mark.parametrize("file", READ)
def test_the_other_commands_keep_what_they_read(file):
    for flag in ("--html", "--trace"):
        assert_refused("profile", "model.onnx", "--input", "x.npy", flag, file)
    linked(os.symlink, file, "case.npz")
    assert_refused("verify", "model.onnx", "--input", "x.npy", "--save", "case")
    before = contents()
    assert "reads" in execute("model.onnx", "-d", "x.npy", "-w", file, status=2).stderr
    assert contents() == before


def test_verify_keeps_the_expected_outputs():
    np.savez("y.npz", y=X @ W)
    assert_refused("verify", "model.onnx", "--input", "x.npy", "--expected=y.npz", "--save", "y")


def test_a_drawing_does_not_replace_its_model():
    assert "reads" in execute(linked(os.link, "model.onnx", "m.dot"), "-v", status=2).stderr


def test_the_files_of_a_test_folder_and_their_data_are_inputs():
    tensor = onnx.numpy_helper.from_array(X)
    Path("test_data_set_0").mkdir()
    written(tensor.raw_data, "test_data_set_0/x.data")
    onnx.external_data_helper.set_external_data(tensor, "x.data")
    tensor.ClearField("raw_data")
    onnx.save_tensor(tensor, "test_data_set_0/input_0.pb")
    for name in ("input_0.pb", "x.data"):
        assert_refused("run", ".", "--format", "npz", "--output", f"test_data_set_0/{name}")


def test_the_data_of_a_branch_is_an_input():
    branch = "{} = g () => (float[2,4] z) {{ z = MatMul(x, k) }}".format
    branches = f"{branch('then_branch')}, {branch('else_branch')}"
    nodes = f"n = ReduceMax(x)\n c = Cast <to = 9> (n)\n y = If <{branches}> (c)"
    proto = onnx.load_from_string(model_of(nodes, {"x": X}))
    for attribute in proto.graph.node[-1].attribute:
        attribute.g.initializer.append(onnx.numpy_helper.from_array(W, "k"))
    onnx.save(proto, "if.onnx", save_as_external_data=True, location="inner.npz")
    assert_refused("run", "if.onnx", "--input", "x.npy", "--output", "inner.npz")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_of_the_input_folder_is_kept(spelling):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/a.csv", "in/sub/b.csv"):
        np.savetxt(name, X, delimiter=",")
    output = SPELLINGS[spelling]("in/sub/b.csv")
    assert_refused("run", "model.onnx", "--input", "in", "--format=csv", "--output", output)


@pytest.mark.parametrize("spelling", [name for name in SPELLINGS if name != "hard link"])
@pytest.mark.parametrize("exists", [False, True])
def test_two_outputs_are_two_files(spelling, exists):
    if exists:
        written("old", "out")
    flags = ["--trace", "out", "--html", SPELLINGS[spelling]("out")]
    assert_refused("profile", "model.onnx", *flags, words="are one file")


def test_execute_networks_outputs_are_two_files_or_a_device():
    model = echo_model(Port((1,)), Port((1,), name="y"))
    assert "are one file" in execute(model, "-w", "out,./out", status=2).stderr
    execute(model, "-w", "/dev/null,/dev/null")


def test_verify_writes_only_when_asked():
    written("precious", "difference.onnx")
    before = contents()
    done = junco("verify", "model.onnx", "--input", "x.npy", "--tolerance", "0", status=1)
    assert "--save" in done.stdout
    assert contents() == before


@pytest.mark.parametrize("name", ["out.png", "out.json", "out.TXT", "out.onnx"])
def test_a_name_does_not_belie_its_format(name):
    assert_refused("run", "model.onnx", "--input", "x.npy", "--output", name, words=".npz")


def test_npy_holds_a_single_output():
    junco("run", echo_model(Port(X.shape)), "--input", "x.npy", "--output", "out.NPY")
    assert_same(np.load("out.NPY"), X)
    model = echo_model(Port(X.shape), Port(X.shape, name="y"))
    assert_refused("run", model, "--output", "out.npy", words="has 2 outputs")


def test_the_format_flag_allows_any_name():
    junco("run", echo_model(Port(X.shape)), "--input=x.npy", "--output=out.tmp", "--format=npz")
    with np.load("out.tmp") as archive:
        assert_same(archive["x"], X)


def test_standard_output_by_name_is_appended_to():
    flags = ["--input", "x.npy", "--format", "csv", "--output", "/dev/stdout"]
    with Path(written("earlier\n", "log")).open("a") as log:
        subprocess.run([JUNCO, "run", "model.onnx", *flags], stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nfile,y,error\n")
