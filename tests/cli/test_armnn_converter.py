import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import JUNCO, assert_same, junco, onnx_model, saved, written

import test_tflite_recurrent as recurrent
from tflite_models import peer_results

DEMO = Path(__file__).parents[2] / "examples" / "demo"


def convert(model, *flags, status=0):
    command = [JUNCO.with_name("ArmnnConverter"), "-m", model, "-p", "model.armnn", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert Path("model.armnn").exists() == (status == 0)
    return done


def outputs(model, *flags):
    junco("run", model, *flags, "--output", "out.npz")
    with np.load("out.npz") as archive:
        return dict(archive)


def model_of(shape, body, result="float"):
    """`x` is the input, and a name such as `w_2x3` a random constant of that shape."""
    model = onnx.load(onnx_model(f"g (float{shape} x) => ({result}[] y) {{ {body} }}"))
    random = np.random.default_rng(1)
    for name in sorted(set(re.findall(r"\bw_[\dx]+", body))):
        values = random.uniform(-1, 1, [int(extent) for extent in name[2:].split("x")])
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(values), name))
    onnx.save(model, "model.onnx")
    return "model.onnx"


def ints(name, *values):
    return f"{name} = Constant<value_ints={list(values)}>() "


IMAGE = [1, 4, 5, 6]
MODELS = {
    "conv": "y = Conv<pads=[1,0,2,1], strides=[2,1], dilations=[1,2]>(x, w_3x4x3x2, w_3)",
    "same padding": 'y = Conv<auto_pad="SAME_LOWER", strides=[2,2]>(x, w_3x4x2x3)',
    "groups": "y = Conv<group=2>(x, w_6x2x3x3, w_6)",
    "depthwise and a constant": "a = Conv<group=4>(x, w_8x1x3x2) y = Mul(a, w_8x1x5)",
    "transposed": "y = ConvTranspose<strides=[2,3], pads=[1,0,0,1], dilations=[2,1]>(x, w_4x2x3x3)",
    "longer": "y = ConvTranspose<strides=[3,2], output_padding=[2,1]>(x, w_4x2x2x2, w_2)",
    "six axes": ints("s", 2, 2, 5, 1, 2, 3)
    + "a = Reshape(x, s) b = Transpose<perm=[4,3,1,5,0,2]>(a)"
    " y = Flatten(b)",
    "max pool": "y = MaxPool<kernel_shape=[2,3], strides=[2,2], ceil_mode=1>(x)",
    "average": "y = AveragePool<kernel_shape=[3,2], pads=[1,1,0,0], count_include_pad=1>(x)",
    "products": "a = MatMul(x, w_6x5) y = MatMul(a, x)",
    "activations": "a = HardSigmoid(x) b = Elu(x) c = PRelu(b, w_4x1x1) y = Div(c, a)",
    "softplus": "a = Softplus(x) b = Sqrt(a) y = Abs(b)",
    "select": "a = Less(x, w_6) y = Where(a, x, w_5x1)",
    "softmax": "y = LogSoftmax<axis=1>(x)",
    "norm": "y = LayerNormalization<axis=2>(x, w_5x6, w_6)",
    "reduce": "a = ReduceMax<axes=[1]>(x) y = ReduceMean<axes=[-1], keepdims=0>(a)",
    "resize": ints("s", 1, 4, 9, 8) + 'y = Resize<mode="linear">(x, , , s)',
    "pad": ints("p", 0, 0, 1, 2, 0, 0, 2, 0) + 'y = Pad<mode="reflect">(x, p)',
    "slice": ints("b", -1) + ints("e", -99) + ints("a", 3) + ints("s", -2) + "y = Slice(x,b,e,a,s)",
    "gather": ints("i", -1, 0, 2) + "y = Gather<axis=2>(x, i)",
    "join": "a = Transpose(x) b = Flatten<axis=0>(a) c = Flatten(x) y = Concat<axis=0>(b,c)",
    "gru": ints("s", 4, 5, 6) + "a = Reshape(x, s) y = GRU<hidden_size=2>(a, w_1x6x6, w_1x6x2)",
    "lstm": ints("s", 4, 5, 6) + "a = Reshape(x, s) y = LSTM<hidden_size=2>(a, w_1x8x6, w_1x8x2)",
}


@pytest.mark.parametrize("name", MODELS)
def test_a_converted_onnx_model_gives_the_same_results(name):
    model = model_of(IMAGE, MODELS[name])
    convert(model)
    x = saved(np.float32(np.random.default_rng(2).uniform(-2, 2, IMAGE)))
    expected, found = (outputs(file, "--input", x)["y"] for file in (model, "model.armnn"))
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def test_a_converted_int8_model_gives_the_same_bits():
    model = DEMO / "shapes_int8.tflite"
    report = json.loads(junco("inspect", model, "--json").stdout)
    source, target = report["inputs"][0]["name"], report["outputs"][0]["name"]
    convert(model, "-f", "tflite-binary", "-i", source, "-o", target)
    picture = ["--input", DEMO / "star.png", "--range", "0..1"]
    assert_same(outputs("model.armnn", *picture)[target], outputs(model, *picture)[target])


@pytest.mark.parametrize("features", recurrent.FEATURES)
def test_a_tflite_lstm_starts_from_zeros_and_says_so(features):
    weights = recurrent.Weights("float")
    builtin, x, options = recurrent.forward_lstm(True, features, "float32")
    layer, width = weights.lstm(features)
    state = [recurrent.variable((recurrent.BATCH, size)) for size in (width, recurrent.UNITS)]
    operands = [x, *layer, *state, *weights.norms(features)]
    data, inputs = recurrent.twice(builtin, operands, options)
    done = convert(written(data, "model.tflite"))
    assert "each run starts from zeros" in done.stdout
    found = list(outputs("model.armnn", "--input", saved(x)).values())
    np.testing.assert_allclose(found, peer_results(data, inputs), atol=1e-5)


def test_open_shapes_are_given_in_the_order_of_the_names():
    model = onnx_model("g (float[N,2] a, float[M,2] b) => (float[] y) { y = Concat<axis=0>(a, b) }")
    assert 'input "a" is [?,2], and needs a whole shape' in convert(model, status=1).stderr
    convert(model, "-f", "onnx-binary", "-i", "b", "a", "-s", "3,2", "1,2", "-o", "y")
    report = json.loads(junco("inspect", "model.armnn", "--json").stdout)
    assert {port["name"]: port["shape"] for port in report["inputs"]} == {"a": [1, 2], "b": [3, 2]}


def test_only_the_inputs_that_are_named_need_a_shape():
    model = onnx_model("g (float a, float[N] b) => (float[] y) { y = Add(a, b) }")
    convert(model, "-i", "b", "-s", "2")
    np.savez("in.npz", a=np.float32([1]), b=np.float32([2, 3]))
    assert outputs("model.armnn", "--input", "in.npz")["y"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = Erf(x)", "Arm NN has no such function"),
        ("y = MaxPool<kernel_shape=[2,2], dilations=[2,2]>(x)", "pooling has no dilation"),
        (ints("s", 1, 4, 9, 8) + 'y = Resize<mode="cubic">(x, , , s)', "does not sample in this"),
        ("a = NonZero(x) y = Cast<to=1>(a)", "Arm NN has no such layer"),
    ],
)
def test_a_node_that_has_no_layer_is_named(body, words):
    message = convert(model_of(IMAGE, body), status=1).stderr
    assert re.search(f'node ".*", .*, cannot be stored: .*{words}', message)


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["-o", "z"], 1, '"z" is listed twice, or is not among the model\'s outputs'),
        (["-s", "2,x"], 2, "expected extents"),
        (["-s", "3"], 1, 'input "x" is [2], so it cannot be [3]'),
        (["-f", "caffe-binary"], 2, "caffe-binary"),
    ],
)
def test_bad_flags_are_refused(flags, status, words):
    assert words in convert(model_of([2], "y = Relu(x)"), *flags, status=status).stderr


def test_the_model_is_not_replaced():
    model = model_of([2], "y = Relu(x)")
    before = Path(model).read_bytes()
    command = [JUNCO.with_name("ArmnnConverter"), "-m", model, "-p", model]
    assert subprocess.run(command, capture_output=True).returncode != 0
    assert Path(model).read_bytes() == before
