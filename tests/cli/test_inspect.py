"""`junco inspect` and `junco verify`."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from harness import Port, echo_model, junco, saved

from onnx_models import model_of
from running import seeded

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
X, W = seeded((2, 300)), seeded((300, 4))
LAYERS = "[dense] h = MatMul(x, w)\n [find] at = NonZero(h)\n [soft] y = Softmax(h)"


def written(nodes=LAYERS, outputs="y at", name="model.onnx", **options):
    Path(name).write_bytes(model_of(nodes, {"x": X}, {"w": W}, outputs, **options))
    return name


def survey_of(*arguments, **options):
    return json.loads(junco("inspect", *arguments, "--json", **options).stdout)


def test_json_has_the_ports_the_work_and_the_placements():
    survey = survey_of(written())
    assert survey["blockers"] == []
    assert (
        survey["inputs"][0].items() >= {"name": "x", "dtype": "float32", "shape": [2, 300]}.items()
    )
    assert survey["outputs"][1]["shape"] == [2, None]
    assert survey["operators"]["matmul"] == 1
    assert (survey["weight_elements"], survey["weight_bytes"]) == (W.size, W.nbytes)
    assert (survey["plan"]["float_products"], survey["plan"]["integer_products"]) == (2400, 0)
    placed = {node["operator"]: node["backend"] for node in survey["nodes"]}
    assert placed.items() >= {"matmul": "cpu", "non_zero": "reference"}.items()


def test_text_shows_signatures_quantization_and_fallbacks():
    text = junco("inspect", DEMO).stdout
    for part in ("uint8[1,48,48,3] (scale", '"serving_default"', "5 conv", "integer", "arena"):
        assert part in text
    assert "FALLBACK" in junco("inspect", written()).stdout


def test_an_open_shape_leaves_the_plan_out_until_it_is_given():
    model = written(is_dynamic=True)
    survey = survey_of(model)
    assert survey["plan"] is None
    assert "--shape" in survey["why_no_plan"]
    assert survey_of(model, "--shape", "5,300")["plan"]["float_products"] == 6000


def test_all_blockers_are_listed():
    model = written("[one] a = com.microsoft.Nope(x)\n [two] y = com.microsoft.Never(x)", "a y")
    first, second = survey_of(model, status=1)["blockers"]
    assert ("Nope" in first, "Never" in second) == (True, True)
    assert junco("inspect", model, status=1).stdout.count("blocker ") == 2


def test_names_stay_text():
    name = '"]; x -> y [label="\\N &lt; \x1b'
    model = onnx.load(written())
    model.graph.node[0].name = name
    onnx.save(model, "model.onnx")
    assert "\x1b" not in junco("inspect", "model.onnx").stdout
    assert survey_of("model.onnx")["nodes"][0]["name"] == name
    dot = junco("inspect", "model.onnx", "--dot").stdout
    picture = subprocess.run(
        ["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True
    )
    texts = [
        element.text for element in ElementTree.fromstring(picture.stdout).iterfind(".//{*}text")
    ]
    assert name.replace("\x1b", "\\x1b") in texts
    assert {"matmul on cpu", "float32[2,300]"} <= set(texts)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_sound_model_verifies(threads):
    assert "agree with the reference" in junco("verify", DEMO, "--threads", threads).stdout
    assert not list(Path().iterdir())


def test_a_difference_is_named_and_its_excerpt_repeats_it():
    """With no tolerance, the order of a float sum is a difference."""
    model = written("[before] a = Abs(x)\n b = Softmax(a)\n [dense] y = MatMul(b, w)", "y")
    flags = ["--tolerance", "0"]
    first = junco("verify", model, "--input", saved(X), *flags, "--save", "case", status=1).stdout
    assert "the first difference is at" in first
    assert "before" not in first
    assert len(onnx.load("case.onnx").graph.node) == 1
    again = junco("verify", "case.onnx", "--input", "case.npz", *flags, status=1).stdout
    assert again.splitlines()[:3] == first.splitlines()[:3]


@pytest.mark.parametrize(
    ("expected", "status", "verdict"),
    [
        (np.float64(X) @ W, 0, "agrees with"),
        (X @ W + np.eye(2, 4, 2, "float32"), 1, "2 of 8 elements differ"),
        (X, 1, "expected float32[2,300]"),
    ],
)
def test_expected_outputs(expected, status, verdict):
    np.savez("expected.npz", y=expected)
    flags = ["--input", saved(X), "--expected", "expected.npz"]
    assert (
        verdict in junco("verify", written("y = MatMul(x, w)", "y"), *flags, status=status).stdout
    )


def test_a_misspelt_output_gets_a_suggestion():
    flags = ["--input", saved(X), "--expected", "scroes=x.npy"]
    done = junco("verify", echo_model(Port(X.shape, name="scores")), *flags, status=1)
    assert 'no output "scroes"' in done.stderr
    assert 'did you mean "scores"?' in done.stderr


def test_an_onnx_test_folder():
    for number, error in [(0, 0), (2, 0), (10, 1)]:
        folder = Path(f"case/test_data_set_{number}")
        folder.mkdir(parents=True)
        for name, array in [("input_0", X * number), ("output_0", X * number @ W + error * 100)]:
            onnx.save_tensor(onnx.numpy_helper.from_array(array, "other"), folder / f"{name}.pb")
    written("y = MatMul(x, w)", "y", "case/model.onnx")
    lines = junco("verify", "case", status=1).stdout.splitlines()
    assert [line.split()[2] for line in lines if "output_0" in line] == ["agrees"] * 2 + ["differs"]
    assert junco("run", "case").stdout == "y: float32[2,4]\n  0 0 0 0 0 0 0 0\n"


def test_branches_are_counted():
    branch = "{} = g () => (float[2,4] z) {{ z = MatMul(x, w) }}".format
    branches = f"{branch('then_branch')}, {branch('else_branch')}"
    nodes = f"n = ReduceMax(x)\n c = Cast <to = 9> (n)\n y = If <{branches}> (c)"
    survey = survey_of(written(nodes, "y"))
    assert survey["operators"]["matmul"] == 2
    assert W.size <= survey["weight_elements"] < 2 * W.size
