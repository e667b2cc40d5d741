"""The commands on .armnn files that flatc writes, in older forms and with faults."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import JUNCO, assert_same, junco, saved

SCHEMA = Path(__file__).parents[2] / "compat/armnn/src/files/schema.fbs"


def info(shape, kind="Float32", **more):
    return {"extents": list(shape), "type": kind, **more}


def tensor(array):
    array = np.float32(array)
    items = array.view(np.int32).ravel().tolist()
    return {"info": info(array.shape), "elements_type": "Ints", "elements": {"items": items}}


def base(number, name, sources=(), outputs=()):
    return {
        "id": number,
        "name": name,
        "inputs": [{"index": i, "source": {"layer": s, "slot": 0}} for i, s in enumerate(sources)],
        "outputs": [{"index": i, "info": output} for i, output in enumerate(outputs)],
    }


def one_layer(kind, x, y, slots=1, **fields):
    """The oldest form: no versions, and lists of the layers' ids, which are not their places."""
    tables = {
        "Output": {"binding": {"base": base(30, "y", [20]), "id": 5}},
        kind: {"base": base(20, "middle", [10] * slots, [y]), **fields},
        "Input": {"binding": {"base": base(10, "x", outputs=[x]), "id": 6}},
    }
    layers = [{"layer_type": key, "layer": table} for key, table in tables.items()]
    return {"layers": layers, "inputs": [10], "outputs": [30]}


def armnn_file(content):
    Path("model.json").write_text(json.dumps(content))
    subprocess.run(["flatc", "--binary", "--no-warnings", SCHEMA, "model.json"], check=True)
    return Path("model.bin").rename("model.armnn").name


def result(content, x):
    junco("run", armnn_file(content), "--input", saved(x), "--output", "y.npy")
    return np.load("y.npy")


X = np.float32([[[[1, 4], [16, -64]]]])
HALVES = {"views": 2, "rank": 4, "origins": [{"items": [0, 0, 0, 0]}, {"items": [0, 1, 0, 0]}]}


@pytest.mark.parametrize(
    ("kind", "slots", "fields", "expected"),
    [
        ("Abs", 1, {}, abs(X)),
        ("Addition", 2, {}, X + X),
        ("Equal", 2, {}, X == X),
        ("Greater", 2, {}, X > X),
        ("Merger", 2, {"descriptor": HALVES}, np.hstack([X, X])),
        ("Reshape", 1, {"descriptor": {"shape": [2**32 - 1, 1]}}, X.reshape(-1, 1)),
        ("ResizeBilinear", 1, {"descriptor": {"width": 1, "height": 1}}, X[:, :, :1]),
    ],
)
def test_layers_in_forms_that_arm_nn_no_longer_writes(kind, slots, fields, expected):
    y = info(expected.shape, "Boolean" if expected.dtype == bool else "Float32")
    assert_same(result(one_layer(kind, info(X.shape), y, slots, **fields), X), expected)


def with_constant(content, stored, slot=None):
    """Give the middle layer a further input slot, with a Constant layer on it."""
    layer = {"base": base(40, "constant", outputs=[slot or stored["info"]]), "tensor": stored}
    content["layers"].append({"layer_type": "Constant", "layer": layer})
    content["layers"][1]["layer"]["base"]["inputs"] = base(20, "", [10, 40])["inputs"]
    return content


@pytest.mark.parametrize("is_held", [False, True])
@pytest.mark.parametrize("is_newer", [False, True])
def test_the_version_says_how_depthwise_weights_lie(is_newer, is_held):
    weights = np.arange(8).reshape(1, 2, 2, 2)  # [M, I, H, W], or [1, H, W, I * M]
    x = np.float32([1, 10, 100, 1000]).repeat(2).reshape(1, 2, 2, 2)
    fields = {"descriptor": {"stride_x": 1, "stride_y": 1, "layout": "NHWC"}}
    fields |= {"weights": tensor(weights)} if is_held else {}
    content = one_layer("DepthwiseConvolution2d", info(x.shape), info([1, 1, 1, 2]), **fields)
    content = content if is_held else with_constant(content, tensor(weights))
    content["versions"] = {"has_newer_depthwise": int(is_newer)}
    assert result(content, x).ravel().tolist() == ([6420, 7531] if is_newer else [3210, 7654])


def test_a_constants_bytes_have_the_type_of_its_slot():
    mislabelled = tensor(np.int32([2, 0]).view(np.float32))
    content = one_layer("Gather", info([3]), info([2]))
    content = with_constant(content, mislabelled, info([2], "Signed32"))
    assert result(content, np.float32([4, 5, 6])).tolist() == [6, 4]


def test_a_reshapes_descriptor_overrules_its_slot():
    content = one_layer("Reshape", info(X.shape), info(X.shape), descriptor={"shape": [4]})
    assert_same(result(content, X), X.ravel())


def test_the_version_says_what_the_lists_hold():
    content = one_layer("Abs", info([1]), info([1]))
    content |= {"inputs": [6], "outputs": [5], "versions": {"lists_binding_ids": 1}}
    assert result(content, np.float32([-3])).tolist() == [3]


def test_slots_that_an_input_or_an_output_cannot_have_are_passed_over():
    content = one_layer("Abs", info([1]), info([1]))
    content["layers"][0]["layer"]["binding"]["base"] = base(30, "y", [20], [info([7])])
    content["layers"][2]["layer"]["binding"]["base"] = base(10, "x", [99], [info([1])])
    assert result(content, np.float32([-3])).tolist() == [3]


def test_a_type_may_have_its_older_number():
    x = info([2], "OlderQAsymmU8", scale=0.5, offset=10)
    assert result(one_layer("Dequantize", x, info([2])), np.uint8([0, 13])).tolist() == [-5, 1.5]


def dense():
    fields = {"descriptor": {}, "weights": tensor([[1, 2, 3], [4, 5, 6]])}
    return one_layer("FullyConnected", info([1, 2]), info([1, 3]), **fields)


def changed(path, value):
    """`dense()` with one field set, or removed by None. The path starts in the middle layer."""
    content = dense()
    place = content["layers"][1]["layer"]
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in steps:
        place = place[step]
    if value is None:
        del place[last]
    else:
        place[last] = value
    return content


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("descriptor", None, 'layer 1 (FullyConnected "middle"): its descriptor is missing'),
        ("descriptor.has_bias", True, "its bias is missing"),
        ("weights", None, "it must have 2 input and 1 output slots, and has 1 and 1"),
        ("weights.info.extents", [2, 4], "weights is Float32 [2,4], but has 6 elements of 4 bytes"),
        ("weights.info.type", 40, "a tensor's type has the unknown value 40"),
        ("weights.info.extents", [1] * 9, "dimensions, not 9"),
        ("weights.info.are_specified", [True], "has 2 dimensions, but says of 1"),
        ("base", None, "layer 1: its base is missing"),
        ("base.id", 30, "it has the id 30, and so has layer 0"),
        ("base.inputs.0.source", None, "input slot 0 is not connected"),
        ("base.inputs.0.source.layer", 11, "reads from the id 11, which no layer has"),
        ("base.inputs.0.source.slot", 1, "reads from output slot 1 of layer 2, which has 1"),
        ("base.inputs.0.source.layer", 20, "is in a cycle"),
        ("base.inputs.0.index", 3, "one has the index 3"),
        ("base.outputs.0.info.extents", [65536, 65536], "2^32 elements"),
        (
            "base.outputs.0.info.extents",
            [1, 4],
            '"middle": output slot 0 is set to the shape [1,4]',
        ),
    ],
)
def test_a_fault_is_named_with_its_place(path, value, words):
    message = junco("run", armnn_file(changed(path, value)), status=1).stderr
    assert "model.armnn: " in message
    assert words in message


def test_a_list_may_not_name_a_layer_that_is_absent():
    done = junco("run", armnn_file(dense() | {"outputs": [31]}), status=1)
    assert "lists an Output layer with the id 31, but has none" in done.stderr


@pytest.mark.parametrize(
    ("kind", "x", "slots", "descriptor", "words"),
    [
        ("Resize", [1, 2, 2, 1], 1, {"height": 2**30, "width": 1}, "is set to the shape"),
        ("BatchMatMul", [30000, 30000], 2, {"adjoint_x": True}, "an adjoint of more than"),
    ],
)
def test_a_small_file_cannot_ask_for_a_vast_table(kind, x, slots, descriptor, words):
    content = one_layer(kind, info(x), info(x), slots, descriptor=descriptor)
    assert words in junco("run", armnn_file(content), status=1, timeout=10).stderr


def test_the_limit_on_nodes_holds():
    assert "--max-nodes" in junco("bench", armnn_file(dense()), "--max-nodes=1", status=1).stderr


def test_every_command_opens_a_file():
    model = armnn_file(dense())
    report = json.loads(junco("inspect", model, "--json").stdout)
    assert [port["name"] for port in report["inputs"] + report["outputs"]] == ["x", "y"]
    assert "middle" in junco("inspect", model, "--dot", "--fused").stdout
    assert "middle" in junco("profile", model, "--seconds=0.01").stdout
    junco("bench", model, "--seconds=0.01")
    x, y = saved(np.float32([[1, 10]])), saved(np.float32([[41, 52, 63]]), "y.npy")
    junco("verify", model, "--input", x, "--expected", y)
    command = [JUNCO.with_name("ExecuteNetwork"), "-m", model, "-c", "CpuAcc", "-d", x]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "y: 41.000000 52.000000 63.000000" in done.stdout
