"""The range of an image's pixels."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import Port, echo_model, feed, junco, refusal, written
from PIL import Image
from test_execute_network import execute
from test_images import PIXELS, assert_close, photo

from onnx_models import model_of

IMAGENET = (PIXELS / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
RANGES = {"imagenet": IMAGENET, "0..1": PIXELS / 255, "-1..1": PIXELS / 127.5 - 1, "0..255": PIXELS}


@pytest.mark.parametrize("name", RANGES)
@pytest.mark.parametrize("order", ["rgb", "bgr"])
def test_named_ranges(name, order):
    array, _ = feed(Port((-1, 3, -1, -1)), photo(), "--range", name, "--channel-order", order)
    expected = RANGES[name][..., :: 1 if order == "rgb" else -1]
    assert_close(array, expected.transpose(0, 3, 1, 2), 1e-5)


@pytest.mark.parametrize(
    ("encoding", "stored"),
    [
        (("uint8", 1 / 128, 128), PIXELS),
        (("int8", 1 / 255, -128), PIXELS - 128.0),
        (("int8", 1 / 127.5, -1), PIXELS - 128.0),
        (("int8", 1 / 127), PIXELS - 128.0),
        (("int8", 0.018658, -14), IMAGENET / 0.018658 - 14),
        (("int8", 2.64 / 127), IMAGENET / 2.64 * 127),
        (("int8", 255 / 127), PIXELS / 255 * 127),
        (("int16", 1 / 128), PIXELS * 128.0),
        (("int32",), PIXELS),
    ],
)
def test_an_integer_input_shows_its_range(encoding, stored):
    array, messages = feed(Port((22, -1, -1), *encoding), photo())
    assert_close(array, stored[0], 0.51)
    assert "(pixel - " in messages


@pytest.mark.parametrize("encoding", [("float32",), ("float16",), ("int16", 1 / 32767)])
@pytest.mark.parametrize("channels", [1, 3])
def test_an_unknown_range_stops_a_run(encoding, channels):
    message = refusal([Port((1, 8, 8, channels), *encoding)], "--input", photo(), "--output=o.npz")
    assert re.findall(r"^  --range (\S+)", message, re.M) == list(RANGES)[channels == 1 :]
    assert "class" not in message
    assert not Path("o.npz").exists()


@pytest.fixture
def classifier():
    """Its best class is the one that lies nearest to the least value of its input."""
    Path("in").mkdir()
    for name in ("in/a.png", "in/b.png"):
        Image.new("RGB", (2, 2), (51, 51, 51)).save(name)
    nodes = "m = ReduceMin(x)\n f = Flatten(m)\n d = Sub(f, centres)\n a = Abs(d)\n y = Neg(a)"
    centres = {"centres": np.float32([[51, -0.6, 0.2, -1.2]])}
    return written(model_of(nodes, {"x": np.ones((1, 3, 5, 5), "float32")}, centres), "m.onnx")


@pytest.mark.parametrize("source", ["in/a.png", "in"])
def test_a_classifier_shows_its_best_class_under_each_range(classifier, source):
    done = junco("run", classifier, "--input", source, status=1)
    assert re.findall(r"class (\d)", done.stderr) == ["3", "2", "1", "0"]
    labels = written("ant\nbee\ncat\ndog")
    done = junco("run", classifier, "--input", source, "--labels", labels, status=1)
    assert re.findall(r"class .* (\w+)$", done.stderr, re.M) == ["dog", "cat", "bee", "ant"]
    assert done.stdout == ""


def test_only_results_need_the_range():
    model = echo_model(Port((1, 8, 8, 3)))
    for command in (["bench", "--seconds", "0.001"], ["inspect"], ["verify"]):
        junco(*command, model, "--input", photo())
    junco("run", model, "--input", "x.png", "--range", "0..255", "--output", "y.npy")
    checking = ["verify", model, "--input", "x.png", "--expected", "y.npy"]
    assert "--range" in junco(*checking, status=1).stderr
    junco(*checking, "--range", "0..255")

    execute(model, "-d", "x.png", "-N")
    assert "--range" in execute(model, "-d", "x.png", status=1).stderr
    execute(model, "-d", "x.png", "--range", "-1..1")
