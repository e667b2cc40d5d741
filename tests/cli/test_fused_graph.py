"""`junco inspect --dot --fused`, as Graphviz reads it."""

import json
import subprocess
from pathlib import Path

from harness import junco, onnx_model

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"


def drawn(model, *flags):
    """The labels of the nodes, and each edge's label between its ends' first lines."""
    dot = junco("inspect", model, "--dot", "--fused", *flags).stdout
    done = subprocess.run(
        ["dot", "-Tdot_json"], input=dot, capture_output=True, text=True, check=True
    )
    graph = json.loads(done.stdout)
    labels = [item["label"] for item in graph["objects"]]
    heads = [label.split("\\n")[0] for label in labels]
    return labels, {(heads[e["tail"]], e["label"], heads[e["head"]]) for e in graph["edges"]}


def test_a_composite_lists_its_nodes():
    model = onnx_model(
        """g (float[batch,2] x) => (float[?,2] y) <float[2,2] w = {1, 2, 3, 4}> {
        h = MatMul(x, w) t = Tanh(h) y = Mul(t, h) }""",
        'dense "\\l',
    )
    labels, edges = drawn(model)
    assert edges == {
        ("x", "float32[batch,2]", "product on cpu"),
        ("product on cpu", "float32[batch,2]", "y"),
    }
    assert all(part in labels[1] for part in ('matmul dense "\\\\l', "tanh", "multiply"))
    labels, _ = drawn(model, "--backend", "reference")
    assert sum(" on reference" in label for label in labels) == 3


def test_views_are_edges_and_extents_are_formulas():
    model = onnx_model("""g (float[batch,past,4] a, float[batch,fresh,4] b) => (float[?,4] y) {
        c = Concat<axis = 1>(a, b) f = Flatten<axis = 2>(c) y = Softmax(f) }""")
    _, edges = drawn(model)
    (into_softmax,) = (label for _, label, to in edges if to == "softmax on cpu")
    assert into_softmax == "float32[batch*past+batch*fresh,4]\\nview"
    _, edges = drawn(model, "--shape", "batch=1")
    assert ("softmax on cpu", "float32[past+fresh,4]", "y") in edges


def test_an_axis_without_a_name_is_called_after_its_input():
    _, edges = drawn(onnx_model("g (float[3,?] x) => (float[3,?] y) { y = Softmax(x) }"))
    assert ("x", "float32[3,x.shape[1]]", "softmax on cpu") in edges


def test_stages_are_joined():
    model = onnx_model("""g (float[n] x) => (float[?,?] y) {
        s = Softmax(x) at = NonZero(s) y = Cast<to = 1>(at) }""")
    _, edges = drawn(model)
    assert ("softmax on cpu", "float32[n]", "non_zero on reference") in edges
    (result,) = (label for _, label, to in edges if to == "y")
    assert result.startswith("float32[1,non_zero#1]")


def test_a_loop_has_its_body_beside_it():
    model = onnx_model("""g (float[n] x) => (float[?] y) <int64 turns = {100}> {
        y = Loop(turns, , x) <body = b (int64 i, bool c, float[?] a) => (bool d, float[?] e) {
            d = Identity(c) e = Softmax(a) }> }""")
    labels, edges = drawn(model)
    assert "a loop and its body" in labels
    assert ("x", "float32[n]", "loop on runtime") in edges
    assert sum(label.startswith("softmax on cpu") for label in labels) == 1


def test_a_static_model_is_one_chain():
    labels, edges = drawn(DEMO)
    assert sum(label.count("conv") for label in labels) >= 5
    assert any(label == "uint8[1,48,48,3]" for _, label, _ in edges)


def test_a_model_for_one_item_gets_a_batch_of_one():
    model = onnx_model("""g (float[batch,4] x) => (float[2,2] y) <int64[2] s = {2, 2}> {
        r = Reshape(x, s) y = Softmax(r) }""")
    assert ("x", "float32[2,2]\\nview", "softmax on cpu") in drawn(model)[1]


def test_extents_that_cannot_be_guessed():
    model = onnx_model("""g (float[n] x) => (float[5] y) <int64[1] s = {5}> {
        r = Reshape(x, s) y = Softmax(r) }""")
    assert "--shape" in junco("inspect", model, "--dot", "--fused", status=1).stderr
    assert drawn(model, "--shape", "n=5")[1]
    assert "--dot" in junco("inspect", model, "--fused", status=2).stderr
