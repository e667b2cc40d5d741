import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import JUNCO, assert_same, junco, onnx_model, saved, written

ROOT = Path(__file__).parents[2]
EXAMPLE = JUNCO.parent / "examples" / "Junco_Example_backend.so"
X = np.array([[1, -2], [3, 4]], "float32")


@pytest.fixture
def model():
    return onnx_model(
        "g (float[2,2] x) => (float[2,2] y, float[2,2] z)"
        "{ a = MatMul(x, x)  z = Sub(a, x)  b = Abs(z)  y = Mul(b, a) }"
    )


def backends_in_profile(model, *flags):
    report = json.loads(junco("profile", model, *flags, "--json").stdout)
    return {step["backend"] for step in report["steps"]}


def test_a_model_runs_on_a_plugin_and_verifies(model):
    flags = ["--plugin", EXAMPLE, "--input", saved(X)]
    junco("run", model, *flags, "--output", "out.npz")
    with np.load("out.npz") as archive:
        assert_same(archive["y"], abs(X @ X - X) * (X @ X))
    junco("verify", model, *flags)
    assert "example" in junco("inspect", model, "--plugin", EXAMPLE, "--dot", "--fused").stdout


def test_a_plugin_comes_first_unless_backends_are_listed(model):
    assert backends_in_profile(model, "--plugin", EXAMPLE) == {"example", "cpu"}
    assert backends_in_profile(model, "--plugin", EXAMPLE, "--backend", "cpu") == {"cpu"}
    listed = backends_in_profile(model, "--backend", "example,reference", "--plugin", EXAMPLE)
    assert listed == {"example", "reference"}


def test_a_plugin_is_loaded_only_from_the_path_given(model):
    shutil.copy(EXAMPLE, ".")
    assert '"example"' in junco("run", model, "--backend", "example", status=2).stderr
    assert "example" in backends_in_profile(model, "--plugin", EXAMPLE.name)
    refusal = junco("run", model, "--plugin", "absent.so", status=1).stderr
    assert "absent.so: cannot load the plug-in" in refusal


def test_no_output_replaces_a_plugin(model):
    shutil.copy(EXAMPLE, "mine.so")
    flags = ["--input", saved(X), "--format", "npz", "--output", "mine.so"]
    assert "mine.so" in junco("run", model, "--plugin", "mine.so", *flags, status=2).stderr


def test_devices_tests_a_plugin():
    lines = junco("devices", "--plugin", EXAMPLE).stdout.splitlines()
    assert lines[-1].split()[:3] == ["example", "passed", "Plain"]


def execute_network(model, path):
    flags = ["-c", "example", "--dynamic-backends-path", path, "-e", "-d", written("1 -2 3 4")]
    command = [JUNCO.with_name("ExecuteNetwork"), "-m", model, *flags]
    return subprocess.run(command, capture_output=True, text=True)


def test_execute_network_loads_dynamic_backends(model):
    done = execute_network(model, EXAMPLE.parent)
    assert done.returncode == 0, done.stderr
    assert '"example ' in done.stdout
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("z: "))
    assert [float(word) for word in line.split()[1:]] == list((X @ X - X).flat)

    done = execute_network(model, "absent")
    assert done.returncode == 1
    assert "absent: cannot load the plug-in" in done.stderr


def test_both_programs_say_why_a_run_failed(model):
    source = (ROOT / "examples" / "plugin.c").read_text()
    failing = 'strcpy(error->message, "overheated"); return JUNCO_OTHER_ERROR;'
    start_of_run = "const Program* program = handle;"
    written(source.replace(start_of_run, start_of_run + failing), "a.c")
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT / 'include'}", "a.c", "-oa.so"], check=True)
    reason = 'the plug-in "example" failed to run: overheated'
    assert reason in junco("run", model, "--plugin", "a.so", "--input", saved(X), status=1).stderr
    done = execute_network(model, "a.so")
    assert done.returncode == 1
    assert reason in done.stderr
