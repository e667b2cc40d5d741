"""Each script runs on the real package and on Junco's stand-in, and must see the same."""

import gc
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert import interpreter as litert

import junco.onnxruntime
import junco.tflite
from running import seeded
from tflite_models import constant, model_of, options_of, packed, result
from tflite_subgraphs import X, counter_with_two_signatures, start_at, subgraphs

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
DENSE, _ = model_of(
    "FULLY_CONNECTED",
    [seeded((1, 3)), constant(seeded((2, 3)), "float32"), None],
    [result()],
    options_of("FullyConnectedOptions"),
)


def assert_alike(ours, theirs, where="result"):
    assert type(ours) is type(theirs), where
    if isinstance(ours, dict):
        assert list(ours) == list(theirs), where
        for key in ours:
            assert_alike(ours[key], theirs[key], f"{where}[{key!r}]")
    elif isinstance(ours, list | tuple):
        for i, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{where}[{i}]")
    elif isinstance(ours, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), where
        allowed = 1 if ours.itemsize == 1 else 1e-5  # LiteRT rounds quantized values its own way
        np.testing.assert_allclose(ours.astype(float), theirs, atol=allowed, err_msg=where)
    else:
        assert ours == theirs, where


def outcome(call, *kinds):
    """The first of `kinds` that it raises."""
    with pytest.raises(kinds) as caught:
        call()
    return next(kind for kind in kinds if isinstance(caught.value, kind))


def classify(tflite):
    interpreter = tflite.Interpreter(model_path=str(DEMO), num_threads=2)
    interpreter.allocate_tensors()
    (given,), (made,) = interpreter.get_input_details(), interpreter.get_output_details()
    yield given, made, interpreter.get_signature_list(), interpreter.num_subgraphs()
    interpreter.set_tensor(given["index"], seeded(tuple(given["shape"]), given["dtype"]))
    interpreter.invoke()
    yield interpreter.get_tensor(made["index"])
    interpreter.tensor(given["index"])()[0] = 200
    interpreter.invoke()
    yield interpreter.tensor(made["index"])().copy(), interpreter.get_tensor(given["index"])
    yield [interpreter.get_tensor_details()[index] for index in range(1, 12)]


def resize_a_batch(tflite):
    interpreter = tflite.Interpreter(model_path=str(DEMO))
    index = interpreter.get_input_details()[0]["index"]
    for batch in (3, 2):
        interpreter.resize_tensor_input(index, [batch, 48, 48, 3])
        interpreter.allocate_tensors()
        yield interpreter.get_input_details(), interpreter.get_output_details()
        interpreter.set_tensor(index, seeded((batch, 48, 48, 3), "uint8"))
        interpreter.invoke()
        yield interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    runner = interpreter.get_signature_runner()
    yield runner(**{name: seeded((4, 48, 48, 3), "uint8") for name in runner.get_input_details()})


def resize_what_the_file_fixes(tflite):
    interpreter = tflite.Interpreter(model_content=DENSE)
    yield outcome(lambda: interpreter.resize_tensor_input(0, [4, 3], strict=True), RuntimeError)
    for shape in [(4, 3), (2, 5, 3)]:
        interpreter.resize_tensor_input(0, np.array(shape))
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, seeded(shape))
        interpreter.invoke()
        yield interpreter.get_output_details(), interpreter.get_tensor(2), interpreter.get_tensor(1)


def stream_through_signatures(tflite):
    interpreter = tflite.Interpreter(model_content=packed(counter_with_two_signatures()))
    interpreter.allocate_tensors()
    add, scale = (interpreter.get_signature_runner(key) for key in ("add", "scale"))
    yield interpreter.get_signature_list(), scale.get_input_details(), add.get_output_details()
    yield add(in0=X), scale(in0=X), add(in0=X), scale(in0=X)
    yield outcome(lambda add=add: add(x=X), ValueError)
    del add, scale  # LiteRT will not invoke while they live
    gc.collect()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], X)
    interpreter.invoke()
    yield interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    yield outcome(interpreter.get_signature_runner, ValueError)


def invoke_on(interpreter, x):
    (given,), (made,) = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.resize_tensor_input(given["index"], x.shape)
    interpreter.allocate_tensors()
    before = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.set_tensor(given["index"], x)
    interpreter.invoke()
    return before, interpreter.get_tensor(made["index"])


def resize_through_inner_tensors(tflite):
    model, main = subgraphs(1)
    image = ("FLOAT32", (1, 4, 4, 3))
    pool = options_of("Pool2DOptions", strideW=2, strideH=2, filterWidth=2, filterHeight=2)
    inner = main.add("RELU", [main.input(*image)], results=[image])
    main.finish(main.add("MAX_POOL_2D", [inner], pool, [("FLOAT32", (1, 2, 2, 3))]), signature="s")
    interpreter = tflite.Interpreter(model_content=packed(model))
    for shape in [(1, 8, 8, 3), (2, 6, 4, 5), (1, 4, 4, 3)]:
        yield invoke_on(interpreter, seeded(shape))
    runner = interpreter.get_signature_runner()
    yield runner(in0=seeded((3, 2, 2, 1))), runner.get_input_details(), runner.get_output_details()
    yield interpreter.get_tensor(0), interpreter.get_tensor(2)


def keep_variables_through_a_resize(tflite):
    """The main subgraph has no signature."""
    model, main, initializer, other = subgraphs(3)
    start_at(main, initializer, X)
    axes = main.constant(np.int32([0]))
    total = main.add("SUM", [main.input(), axes], options_of("ReducerOptions"), [("FLOAT32", ())])
    main.finish(main.add_to_variable(main.handle(), total))
    other.finish(other.add_to_variable(other.handle(), other.input()), signature="add")
    interpreter = tflite.Interpreter(model_content=packed(model))
    for length in (4, 6, 6, 3):
        yield invoke_on(interpreter, seeded((length,)))[1]
        yield interpreter.get_signature_runner("add")(in0=X)


def restart_a_recurrent_layer_at_a_resize(tflite):
    model, main = subgraphs(1)
    x, state = main.input("FLOAT32", (1, 2, 3)), main.tensor("FLOAT32", (1, 2))
    main.graph.tensors[state].isVariable = True
    weights = [main.constant(seeded(shape)) for shape in [(2, 3), (2, 2), (2,)]]
    options, results = options_of("SequenceRNNOptions"), [("FLOAT32", (1, 2, 2))]
    main.finish(main.add("UNIDIRECTIONAL_SEQUENCE_RNN", [x, *weights, state], options, results))
    interpreter = tflite.Interpreter(model_content=packed(model))
    for length in (2, 2, 3, 3):
        yield invoke_on(interpreter, seeded((1, length, 3)))


def make_tflite_mistakes(tflite):
    interpreter = tflite.Interpreter(model_content=DENSE)
    mistakes = [
        interpreter.invoke,
        lambda: interpreter.set_tensor(0, seeded((1, 3))),
        lambda: interpreter.allocate_tensors() or interpreter.set_tensor(0, np.ones((1, 3))),
        lambda: interpreter.set_tensor(0, seeded((3,))),
        lambda: interpreter.get_tensor(99),
        lambda: tflite.Interpreter(model_path="gone.tflite"),
        lambda: tflite.Interpreter(model_content=b"not a model"),
        lambda: tflite.Interpreter(),
        lambda: tflite.Interpreter(model_content=DENSE, num_threads=0),
    ]
    yield [outcome(mistake, ValueError, RuntimeError) for mistake in mistakes]


@pytest.mark.parametrize(
    "script",
    [
        classify,
        resize_a_batch,
        resize_what_the_file_fixes,
        resize_through_inner_tensors,
        keep_variables_through_a_resize,
        restart_a_recurrent_layer_at_a_resize,
        stream_through_signatures,
        make_tflite_mistakes,
    ],
)
def test_a_script_for_litert(script):
    assert_alike(list(script(junco.tflite)), list(script(litert)))


@pytest.fixture
def onnx_file(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17], producer_name: "tests", doc_string: "é",
         metadata_props: ["names": "{0: 'cat'}"]>
        rank (float[batch, ?, 3] x, int64 count, float[3] bias = {1, 2, 3})
          => (float[batch, ?, 3] y, int64[batch, ?] best, double twice) {
          y = Add(x, bias)
          best = ArgMax <axis = -1, keepdims = 0> (y)
          real = Cast <to = 11> (count)
          twice = Add(real, real)
        }""")
    onnx.save(model, tmp_path / "rank.onnx")
    return tmp_path / "rank.onnx"


FEED = {"count": np.array(4), "x": seeded((2, 5, 3))}


def describe_and_run(ort, path):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.execution_mode = ort.ExecutionMode.ORT_SEQUENTIAL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    yield [
        (port.name, port.type, port.shape) for port in session.get_inputs() + session.get_outputs()
    ]
    meta = session.get_modelmeta()
    yield (
        meta.producer_name,
        meta.graph_name,
        meta.description,
        meta.version,
        meta.custom_metadata_map,
    )
    yield (
        session.get_providers(),
        session.get_session_options().intra_op_num_threads,
        ort.get_device(),
    )
    yield session.run(None, FEED), session.run(["twice", "y"], FEED, ort.RunOptions())
    yield session.run([], FEED | {"x": FEED["x"].tolist()})
    yield session.run(None, FEED | {"x": FEED["x"][:, ::2]})


def bind_values(ort, path):
    session = ort.InferenceSession(path.read_bytes())
    values = {name: ort.OrtValue.ortvalue_from_numpy(array) for name, array in FEED.items()}
    (best,) = session.run_with_ort_values(["best"], values)
    yield (
        best.numpy(),
        best.shape(),
        best.data_type(),
        best.device_name(),
        session.run(["y"], values),
    )
    binding, y = session.io_binding(), np.zeros((2, 5, 3), "float32")
    binding.bind_cpu_input("x", FEED["x"])
    binding.bind_ortvalue_input("count", values["count"])
    binding.bind_output("twice")
    binding.bind_ortvalue_output("y", ort.OrtValue.ortvalue_from_numpy(y))
    session.run_with_iobinding(binding)
    yield binding.copy_outputs_to_cpu(), y


def bind_buffers(ort, path):
    session = ort.InferenceSession(path)
    binding, y = (
        session.io_binding(),
        ort.OrtValue.ortvalue_from_shape_and_type([2, 5, 3], np.float32),
    )
    for name, x in FEED.items():
        binding.bind_input(name, "cpu", 0, x.dtype.type, x.shape, x.ctypes.data)
    binding.bind_output("y", "cpu", 0, onnx.TensorProto.FLOAT, y.shape(), y.data_ptr())
    binding.synchronize_inputs()
    session.run_with_iobinding(binding)
    binding.synchronize_outputs()
    yield y.numpy(), binding.get_outputs()[0].data_ptr() == y.data_ptr()
    binding.bind_output("y", "cpu", 0, np.float32, [2, 5, 2], y.data_ptr())
    yield outcome(lambda: session.run_with_iobinding(binding), Exception)


def make_onnx_mistakes(ort, path):
    with pytest.warns(UserWarning, match="CUDAExecutionProvider"):
        session = ort.InferenceSession(
            path, providers=["CUDAExecutionProvider", "CPUExecutionProvider"]
        )
    yield session.get_providers(), outcome(lambda: session.run(None, {"x": FEED["x"]}), ValueError)
    yield outcome(lambda: session.run(["z"], FEED), Exception)
    yield outcome(lambda: session.run(None, FEED | {"x": seeded((3,))}), Exception)


@pytest.mark.parametrize(
    "script", [describe_and_run, bind_values, bind_buffers, make_onnx_mistakes]
)
def test_a_script_for_onnx_runtime(script, onnx_file):
    assert_alike(list(script(junco.onnxruntime, onnx_file)), list(script(onnxruntime, onnx_file)))


def test_what_the_stand_ins_cannot_do_is_refused(onnx_file):
    with pytest.raises(ValueError, match="no input 'bias'"):
        junco.onnxruntime.InferenceSession(onnx_file).run(None, FEED | {"bias": seeded((3,))})
    with pytest.raises(ValueError, match="found TFLite"):
        junco.onnxruntime.InferenceSession(DEMO)
    with pytest.raises(ValueError, match="found an ONNX"):
        junco.tflite.Interpreter(onnx_file)
    with pytest.raises(ValueError, match="not an allocated input or output"):
        junco.tflite.Interpreter(DEMO).get_tensor(18)
