"""The delegate's options, in LiteRT and in `junco.tflite`, and its interface for C++."""

import ctypes
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import junco.tflite
from delegating import LIBRARY, invoke, opened
from running import assert_close, seeded
from tflite_models import constant, model_of, options_of, result

WEIGHTS = seeded((2, 3))
DENSE, INPUTS = model_of(
    "FULLY_CONNECTED",
    [seeded((1, 3)), constant(WEIGHTS, "float32"), None],
    [result()],
    options_of("FullyConnectedOptions"),
)
EXPECTED = [INPUTS[0] @ WEIGHTS.T]
BOTH = pytest.mark.parametrize("tflite", [litert, junco.tflite], ids=["litert", "junco"])


def all_keys():
    with pytest.raises(ValueError, match='no option "colour"') as caught:
        litert.load_delegate(str(LIBRARY), {"colour": "red"})
    return str(caught.value).partition("it has:")[2].split()


@BOTH
def test_a_script_that_sets_every_option_runs(tflite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = dict.fromkeys(all_keys(), 0)
    assert len(options) == 29
    options |= {"backends": "EthosNAcc,CpuAcc,CpuRef", "logging-severity": "error"}
    options |= {"dynamic-backends-path": ""}
    delegate = tflite.load_delegate(str(LIBRARY), options)
    interpreter = tflite.Interpreter(model_content=DENSE, experimental_delegates=[delegate])
    assert_close(invoke(interpreter, INPUTS), EXPECTED)


@BOTH
def test_a_dynamic_backend_may_be_listed(tflite, capfd):
    options = {"backends": "example", "dynamic-backends-path": str(LIBRARY.parent / "examples")}
    options |= {"enable-internal-profiling": 1, "logging-severity": "error"}
    operands = [seeded((2, 3)), seeded((2, 3))]
    model, inputs = model_of("MUL", operands, [result()], options_of("MulOptions"))
    delegates = [tflite.load_delegate(str(LIBRARY), options)]
    interpreter = tflite.Interpreter(model_content=model, experimental_delegates=delegates)
    assert_close(invoke(interpreter, inputs), [inputs[0] * inputs[1]])
    del interpreter, delegates
    if tflite is litert:  # junco.tflite prints no profile
        assert '"example ' in capfd.readouterr().out


def test_a_dynamic_backend_that_does_not_load_is_explained(tmp_path):
    (tmp_path / "Acme_Npu_backend.so").write_text("no library")
    options = {"backends": "Npu", "dynamic-backends-path": str(tmp_path)}
    reason = "Acme_Npu_backend.so: cannot load the plug-in"
    with pytest.raises(ValueError, match=reason):
        litert.load_delegate(str(LIBRARY), options)
    with pytest.warns(match=reason), pytest.raises(ValueError, match="none of the backends Npu"):
        junco.tflite.load_delegate(str(LIBRARY), options)


@BOTH
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 2}, 'no option "threads"'),
        ({"backends": "EthosNAcc"}, "none of the backends EthosNAcc"),
        ({"number-of-threads": -1}, '"number-of-threads": expected a whole number'),
        ({"enable-fast-math": "yes"}, '"enable-fast-math": "yes" is not true, false, 1 or 0'),
    ],
)
def test_a_bad_option_is_named(tflite, options, message):
    with pytest.raises(ValueError, match=message):
        tflite.load_delegate(str(LIBRARY), options)


def test_the_stand_in_maps_the_options_and_refuses_other_delegates():
    def settings(options, **more):
        delegates = [junco.tflite.load_delegate("/opt/libarmnnDelegate.so.29", options)]
        interpreter = junco.tflite.Interpreter(None, DENSE, delegates, **more)
        return interpreter._options["backends"], interpreter._options["threads"]

    assert settings(None, num_threads=3) == (["cpu"], 3)
    assert settings({"number-of-threads": 2}, num_threads=3) == (["cpu"], 2)
    assert settings({"backends": "CpuRef,CpuAcc"}) == (["reference", "cpu"], 1)
    with pytest.raises(ValueError, match="no delegate but Arm NN's"):
        junco.tflite.load_delegate("libedgetpu.so.1")


@pytest.mark.parametrize(("option", "threads"), [({}, "2"), ({"number-of-threads": 1}, "1")])
def test_the_interpreters_threads_count_unless_the_option_is_set(option, threads, capfd):
    invoke(opened(DENSE, {"logging-severity": "debug"} | option, num_threads=2), INPUTS)
    assert re.findall(r"for (\d+) threads", capfd.readouterr().out) == [threads]


@pytest.mark.parametrize(
    ("option", "backend"), [({}, "CpuAcc"), ({"backends": "CpuRef"}, "CpuRef")]
)
def test_the_profile_is_printed_when_the_interpreter_goes(option, backend, capfd):
    options = {"enable-internal-profiling": 1, "logging-severity": "error"} | option
    assert_close(invoke(opened(DENSE, options), INPUTS), EXPECTED)
    assert backend in json.dumps(json.loads(capfd.readouterr().out)["ArmNN"])


def test_a_profiled_result_may_have_a_shape_that_depends_on_data(capfd):
    model, inputs = model_of("WHERE", [np.array([False, True])], [result("int64")])
    assert_close(invoke(opened(model, {"enable-internal-profiling": 1}), inputs), [np.int64([[1]])])
    assert "ArmNN" in capfd.readouterr().out


def test_the_graph_is_drawn(tmp_path):
    invoke(opened(DENSE, {"serialize-to-dot": tmp_path / "graph.dot"}), INPUTS)
    assert "matmul" in (tmp_path / "graph.dot").read_text()
    with pytest.raises(RuntimeError, match="cannot write"):
        invoke(opened(DENSE, {"serialize-to-dot": tmp_path / "no" / "graph.dot"}), INPUTS)


def test_a_delegate_from_cpp_calls_back_and_reports_what_the_callback_throws():
    library = ctypes.CDLL(LIBRARY.parent / "tests/compat/delegate/libwatching_delegate.so")
    library.create_watching.restype = ctypes.c_void_p
    seen = []

    @ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_float)
    def watch(first):
        seen.append(first)
        return not np.isnan(first)

    pointer = library.create_watching(watch)
    delegate = SimpleNamespace(_get_native_delegate_pointer=lambda: pointer)
    interpreter = litert.Interpreter(model_content=DENSE, experimental_delegates=[delegate])
    assert_close(invoke(interpreter, INPUTS), EXPECTED)
    assert seen[-1] == pytest.approx(EXPECTED[0][0, 0])
    with pytest.raises(RuntimeError, match="a callback threw"):
        invoke(interpreter, [INPUTS[0] * np.nan])
    del interpreter
    library.delete_watching(ctypes.c_void_p(pointer))
