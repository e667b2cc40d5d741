import onnx
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded

X = {"x": seeded((2, 3))}


def refusal(model):
    with pytest.raises(RefusedError) as caught:
        run(model, X.values())
    return str(caught.value)


def test_nodes_may_come_in_any_order():
    check("y = Mul(t, x) t = Add(x, x)", X, expected=[2 * X["x"] * X["x"]])


def test_one_error_lists_every_blocker():
    message = refusal(model_of("t = Frobnicate(x) u = Add<odd=1>(t, x) y = my.Own(u)", X))
    for text in ("Frobnicate, opset 21", '"odd" is not supported', "my.Own"):
        assert text in message


@pytest.mark.parametrize(
    ("nodes", "text"),
    [
        ("t = Add(y, x) y = Add(t, x)", "cycle"),
        ("y = Add(x, missing)", '"missing"'),
        ("y = Add(x)", "expected at least 2 operands"),
        ("y = ArgMax<axis=1.5>(x)", "must be INT"),
    ],
)
def test_a_faulty_graph_is_explained(nodes, text):
    assert text in refusal(model_of(nodes, X))


def test_a_constant_must_fill_its_shape():
    model = onnx.load_from_string(model_of("y = Add(x, w)", X, {"w": X["x"]}))
    model.graph.initializer[0].raw_data = b"1234"
    assert "needs 24 bytes, but has 4" in refusal(model.SerializeToString())


def test_every_truncation_is_refused():
    model = onnx.load_from_string(model_of("y = Add(x, w)", X, {"w": X["x"]}))
    del model.opset_import[1:]
    whole = model.SerializeToString()
    for length in range(len(whole)):
        assert refusal(whole[:length])


def test_what_onnx_runtime_saved_for_itself_is_explained():
    assert "ORT_ENABLE_EXTENDED" in refusal(model_of("y = com.microsoft.nchwc.ReorderInput(x)", X))
    assert ".ort format" in refusal(b"\x14\0\0\0ORTM" + bytes(32))
