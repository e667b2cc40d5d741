"""The opencl backend from the command line, and what happens when it cannot run."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same, junco, saved
from onnx import TensorProto, helper, numpy_helper, save

pytestmark = pytest.mark.integration

X = np.arange(-2048, 2048, dtype=np.float32).reshape(64, 64) % 5
WEIGHTS = np.tile(X, (1, 128))  # enough products for the launch to be tuned


@pytest.fixture(autouse=True)
def model():
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, X.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(WEIGHTS, "w")],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), "model.onnx")


def run(*flags, status=0, **environment):
    """The messages of a run, whose result must be right if it has one."""
    arguments = ["run", "model.onnx", "--input", saved(X), "--output", "y.npz", *flags]
    done = junco(*arguments, status=status, env=os.environ | environment)
    if status == 0:
        assert_same(np.load("y.npz")["y"], X @ WEIGHTS)
    return re.sub(r"time: .*\n", "", done.stderr)


@pytest.mark.parametrize(
    ("environment", "reason"),
    [
        ({"JUNCO_OPENCL_LIBRARY": "./missing.so"}, "there is no OpenCL loader"),
        ({"JUNCO_OPENCL_LIBRARY": "libm.so.6"}, "the loader lacks clBuildProgram"),
        ({"OCL_ICD_VENDORS": "./missing"}, "there is no device; install a driver"),
        ({"JUNCO_DEVICE": "abacus"}, 'there is no device "abacus"; there are 0 "'),
        ({"JUNCO_DEVICE": "99"}, 'there is no device "99"'),
        ({"JUNCO_OPENCL_OPTIONS": "-Dget_global_id=missing"}, "could not compile pack of pack.cl"),
        ({"JUNCO_OPENCL_MEMORY": "1000000"}, "has too little memory: 2097152 bytes are needed"),
    ],
)
def test_a_failure_is_explained_and_falls_back_if_it_may(environment, reason):
    assert reason in run("--backend", "opencl", status=1, **environment)
    warning = run("--backend", "opencl,cpu", "--strict", **environment)
    assert reason in warning
    assert "running on cpu instead" in warning


def test_the_flag_chooses_the_device_before_the_environment():
    assert run("--backend", "opencl", "--strict", "--device", "0", JUNCO_DEVICE="abacus") == ""


def test_the_cache_is_used_and_a_damaged_one_is_rebuilt():
    def states():
        return {path: path.stat().st_ino for path in Path("cache").iterdir()}

    assert run("--backend", "opencl", JUNCO_CACHE="cache") == ""
    first = states()
    assert len(first) == 3  # two programs and a launch
    run("--backend", "opencl", JUNCO_CACHE="cache")
    assert states() == first

    damages = [
        lambda _: b"",
        lambda text: text[:-1],
        lambda text: text[:-1] + bytes([text[-1] ^ 1]),
    ]
    damaged = {path: damage(path.read_bytes()) for path, damage in zip(first, damages, strict=True)}
    for path, text in damaged.items():
        path.write_bytes(text)
    assert run("--backend", "opencl", JUNCO_CACHE="cache") == ""
    assert states().keys() == first.keys()
    assert all(states()[path] != first[path] for path in first)


def test_a_cache_that_cannot_be_written_does_no_harm():
    assert run("--backend", "opencl", JUNCO_CACHE="model.onnx/cache") == ""


def test_profile_and_inspect_show_placements_and_transfers():
    flags = ["model.onnx", "--backend", "opencl,cpu"]
    report = json.loads(junco("profile", *flags, "--json", "--seconds", "0.01").stdout)
    assert [step["kernel"] for step in report["steps"]] == ["upload", "convolve", "download"]
    assert all(step["backend"] == "opencl" and step["is_on_device"] for step in report["steps"])
    assert report["steps"][1]["min_us"] > 0
    text = junco("inspect", *flags).stdout
    assert text.index("upload") < text.index("matmul") < text.index("download")


def test_devices_are_listed_and_tested():
    lines = junco("devices").stdout.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["backend", "cpu", "opencl"]
    assert all(" passed " in line for line in lines[1:])

    done = junco("devices", env=os.environ | {"OCL_ICD_VENDORS": "./missing"})
    assert len(done.stdout.splitlines()) == 2
    assert "install a driver" in done.stderr

    done = junco(
        "devices",
        status=1,
        env=os.environ | {"JUNCO_OPENCL_OPTIONS": "-Dget_global_id=get_group_id"},
    )
    assert "FAILED" in done.stdout
    assert "elements differ" in done.stderr
