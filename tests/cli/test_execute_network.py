import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import JUNCO, Port, echo_model

DEMO = Path(__file__).parents[2] / "examples" / "demo"
SHAPES = DEMO / "shapes_int8.tflite"


def execute(model, *flags, status=0, **options):
    command = [JUNCO.with_name("ExecuteNetwork"), "-m", model, "-c", "CpuAcc", *flags]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def outputs(done):
    lines = done.stdout.splitlines()
    return [line.strip() for line in lines if not line.startswith(("Info: ", "Warning: "))]


def text_file(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_the_benchmark_recipe_prints_a_time_for_each_iteration_and_a_profile():
    done = execute(SHAPES, "-c", "CpuRef", "--iterations", "3", "-N", "-e", "--enable-fast-math")
    assert len(re.findall(r"^Info: Inference time: \d+\.\d\d ms$", done.stdout, re.M)) == 3
    runs = json.loads("".join(outputs(done)))["ArmNN"]["inference_measurements_#1"]
    assert len(runs["Wall clock time_#1"]["raw"]) == 3
    steps = [event for key, event in runs["Execute_#2"].items() if key.startswith("CpuAcc ")]
    assert len(steps) > 1
    assert all(step["type"] == "Event" for step in steps)


def test_details_name_each_steps_kernel():
    done = execute(SHAPES, "-N", "--output-network-details-only")
    (details,) = json.loads("".join(outputs(done)))["ArmNN"].values()
    assert any("gemm" in step["Kernel"] for step in details["Graph"])


@pytest.mark.parametrize(
    "content",
    ["1 -2.5\n3e1", "1,-2.5,30,\r\n", b"\xef\xbb\xbf+1\t-2.5:30", "1 -2.5 30".encode("utf-16")],
)
def test_text_holds_numbers(content):
    done = execute(echo_model(Port((3,))), "-d", text_file("x.txt", content))
    assert outputs(done) == ["x: 1.000000 -2.500000 30.000000"]


def test_text_may_come_through_a_pipe():
    done = execute(echo_model(Port((1,), "int32")), "-d", "/dev/stdin", input="7")
    assert outputs(done) == ["x: 7"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("1 2", "expected 3 numbers"),
        ("1\n2 x3", 'line 2, column 3: "x3"'),
        ("1 2 0.5", "0.5"),
        ("", "found 0"),
    ],
)
def test_bad_text_is_refused(content, words):
    model = echo_model(Port((3,), "uint8", scale=0.5))
    done = execute(model, "-d", text_file("x.txt", content), status=1)
    assert "x.txt" in done.stderr
    assert words in done.stderr


def test_quantized_values_are_stored_ones_unless_asked():
    model = echo_model(Port((2,), "uint8", scale=0.5, zero_point=10))
    data = text_file("x.txt", "12 3")
    assert outputs(execute(model, "-d", data)) == ["x: 12 3"]
    assert outputs(execute(model, "-d", data, "-l")) == ["x: 1.000000 -3.500000"]
    assert outputs(execute(model, "-d", data, "-q")) == ["x: 34 16"]


def test_names_set_the_order_and_files_serve_iterations():
    model = echo_model(Port((1,), "int32", name="a"), Port((1,), "int32", name="b"))
    data = ",".join(text_file(f"{number}.txt", str(number)) for number in range(4))
    flags = ["-i", "b,a", "-o", "b", "-d", data, "-I", "2"]
    assert outputs(execute(model, *flags, "-w", "first,second")) == ["b: 0", "b: 2"]
    assert Path("second").read_text() == "b, Signed32 : 2 "
    assert sorted(outputs(execute(model, *flags, "-P", "2"))) == ["b: 0", "b: 2"]
    assert '"c"' in execute(model, "-i", "c", status=1).stderr
    assert "whole sets" in execute(model, "-d", "0.txt", status=1).stderr


def test_an_open_shape_takes_the_flag_and_an_array():
    model = echo_model(Port((-1, 2), "int32"))
    assert outputs(execute(model)) == ["x: 0 0"]
    np.save("x.npy", np.arange(4).reshape(2, 2))
    assert outputs(execute(model, "-s", "2,2", "-d", "x.npy")) == ["x: 0 1 2 3"]
    assert "1x2" in execute(model, "-s", "1x2", status=2).stderr


def test_an_image_is_classified_alike_on_both_backends():
    scores, error = outputs(execute(SHAPES, "-d", DEMO / "star.png", "-B", "CpuRef"))
    best = np.argmax([float(score) for score in scores.split(": ")[1].split()])
    assert (DEMO / "labels.txt").read_text().split()[best] == "star"
    assert error == "Byte level root mean square error: 0"


def test_layers_can_be_printed_written_and_drawn():
    model = text_file("shapes.tflite", SHAPES.read_bytes())
    layers = [json.loads(line) for line in outputs(execute(model, "-N", "-p", "-v"))]
    assert len(layers) > 3
    assert all(len(layer["data"]) == np.prod(layer["shape"]) for layer in layers)
    assert Path("shapes.dot").read_text().count("->") >= len(layers)
    execute(model, "-N", "-F", env=os.environ | {"TMPDIR": "."})
    assert len(list(Path("ArmNNIntermediateLayerOutputs").iterdir())) == len(layers)


def test_flags_with_no_meaning_are_accepted_and_those_that_cannot_work_say_so():
    idle = ["--tuning-level", "2", "--save-cached-network", "-T", "delegate", "-f", "tflite-binary"]
    assert outputs(execute(echo_model(Port((1,))), *idle)) == ["x: 0.000000"]
    assert "interpreter" in execute(SHAPES, "-A", status=2).stderr
    assert "threshold" in execute(SHAPES, "-r", "1e-9", status=1).stderr
    assert "missing.tflite" in execute("missing.tflite", status=1).stderr
