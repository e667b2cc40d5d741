"""What a file says besides its graph, other shapes for its inputs, and its signatures."""

import pickle

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose

import junco
import junco.tflite
from onnx_models import model_of
from running import seeded
from tflite_models import options_of, packed
from tflite_subgraphs import X, counter_with_two_signatures, start_at, subgraphs

DESCRIBED = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 17], producer_name: "tests", producer_version: "2",
     domain: "org.example", model_version: 3, doc_string: "é", metadata_props: ["k": "v"]>
    g (float[batch, 3] x, float[?] z) => (float[batch, 3] y) { y = Add(x, z) }
""").SerializeToString()
MEAN = model_of(
    "s = ReduceSum<keepdims=0>(x)\n n = Size(x)\n f = Cast<to=1>(n)\n y = Div(s, f)", {"x": X}
)


def test_an_onnx_files_metadata_and_axis_names(tmp_path):
    model = junco.load(DESCRIBED)
    assert model.metadata == junco.Metadata(
        "onnx", "é", "tests", "2", "org.example", 3, "g", "", {"k": "v"}, {}, {}
    )
    junco.Graph.load(DESCRIBED).save(tmp_path / "saved.onnx")
    for read in (model, junco.load(tmp_path / "saved.onnx")):
        names = [port.axis_names for port in read.inputs + read.outputs]
        assert names == [("batch", ""), (), ("batch", "")]
        assert (read.metadata.properties, read.metadata.version) == ({"k": "v"}, 3)
    assert junco.Model(junco.Graph.load(DESCRIBED)).metadata.format == ""


def test_a_tflite_files_metadata():
    file = counter_with_two_signatures()
    file.description = "a counter"
    file.buffers.append(options_of("Buffer", data=np.uint8([0, 255])))
    places = {"kept": len(file.buffers) - 1, "damaged": 99}
    file.metadata = [options_of("Metadata", name=k, buffer=v) for k, v in places.items()]
    metadata = junco.load(packed(file)).metadata
    assert (metadata.format, metadata.description) == ("tflite", "a counter")
    assert metadata.buffers == {"kept": b"\0\xff"}


@pytest.mark.parametrize("shape", [(2, 3), (None, 3), (-1, -1), None])
def test_all_shapes_follow_from_an_inputs_new_one(shape):
    model, x = junco.load(MEAN, input_shapes={"x": shape}), seeded((2, 3))
    assert model.inputs[0].shape == junco.TensorType("float32", shape).shape
    assert_allclose([model(x), pickle.loads(pickle.dumps(model))(x)], x.mean(), 1e-5)


def two_negations():
    file, *parts = subgraphs(2)
    for part, name in zip(parts, "ab", strict=True):
        part.finish(part.add("NEG", [part.add("RELU", [part.input()])]), signature=name)
    return packed(file)


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ({"t0": [6]}, [(6,), (6,)]),
        ({"b/in0": [2, 3]}, [(4,), (2, 3)]),
        ({"in0": [6], "a/t0": [5]}, [(5,), (6,)]),
    ],
)
def test_a_shape_goes_by_name_or_alias_and_signature(shapes, expected):
    model = junco.load(two_negations(), input_shapes=shapes)
    assert [model.signature(name).outputs[0].shape for name in "ab"] == expected


@pytest.mark.parametrize(
    ("content", "shapes", "message"),
    [
        (MEAN, {"z": [1]}, 'no input "z"; the model has "x"'),
        (two_negations(), {"c/in0": [1]}, 'no input "c/in0"; the model has "in0", "t0"'),
        (DESCRIBED, {"x": [1, 3], "z": [2]}, r'cannot take "x" as \[1,3\], "z" as \[2\]: .*Add'),
        (MEAN, {"x": [-2]}, "-2"),
        (MEAN, {"x": 4}, "input_shapes must map"),
    ],
    ids=range(5),
)
def test_shapes_that_do_not_fit(content, shapes, message, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(junco.BadInput, match=message):
        junco.load(tmp_path / "model", input_shapes=shapes)


def test_a_built_or_saved_graph_changes_only_its_open_extents(tmp_path):
    graph = junco.Graph.load(DESCRIBED)
    graph.save(tmp_path / "saved.onnx")
    for make, source in ((junco.Model, graph), (junco.load, tmp_path / "saved.onnx")):
        assert make(source, input_shapes={"x": [2, 3]}).outputs[0].shape == (2, 3)
        for shape in ([2, 4], [2, None], [3]):
            with pytest.raises(junco.BadInput, match="only open extents"):
                make(source, input_shapes={"x": shape})


def for_training(order):
    """Its "infer" multiplies by a variable, which "train" changes through a Flex operator."""
    file, *parts, initializer = subgraphs(3)
    infer, train = (parts[order.index(name)] for name in ("infer", "train"))
    start_at(infer, initializer, X)
    weights = infer.add("READ_VARIABLE", [infer.handle()])
    infer.finish(infer.add("MUL", [weights, infer.input()]), signature="infer")
    step = train.add("CUSTOM", [train.input()])
    file.operatorCodes[-1].customCode = "FlexReluGrad"
    train.finish(train.add_to_variable(train.handle(), step), signature="train")
    return packed(file)


@pytest.mark.parametrize("order", [("infer", "train"), ("train", "infer")])
def test_a_signature_that_cannot_run_blocks_only_itself(order):
    model = junco.load(for_training(order))
    assert (model.signatures, model.has_state) == (order, False)
    assert_allclose(model.signature("infer")(X), X * X)
    interpreter = junco.tflite.Interpreter(model_content=for_training(order))
    assert_allclose(interpreter.get_signature_runner("infer")(in0=X)["out"], X * X)

    uses = [
        lambda: model.signature("train"),
        lambda: junco.Session(model).select("train"),
        lambda: interpreter.get_signature_runner("train")(in0=X),
    ]
    if order[0] == "train":
        uses += [lambda: model(X), lambda: junco.Graph.load(for_training(order))]
    for use in uses:
        with pytest.raises(junco.Unsupported, match=r"cannot run:\n.*FlexReluGrad") as caught:
            use()
        assert model.metadata.unsupported_signatures == {"train": str(caught.value)}
