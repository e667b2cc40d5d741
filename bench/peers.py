"""The other engines, each set up for its lowest latency in float32, behind one small interface."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

Arrays = list[NDArray[Any]]
Run = Callable[[], object]


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    suffixes: tuple[str, ...]
    # (model, inputs, threads) gives a call that runs once, on inputs that are already in place.
    prepare: Callable[[Path, Arrays, int], Run]


def prepare_litert(model: Path, inputs: Arrays, threads: int, **options: Any) -> Run:
    from ai_edge_litert.interpreter import Interpreter

    # XNNPACK is on by default.
    interpreter = Interpreter(str(model), num_threads=threads, **options)
    interpreter.allocate_tensors()
    for port, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], array)
    run: Run = interpreter.invoke
    return run


def prepare_onnx_runtime(model: Path, inputs: Arrays, threads: int) -> Run:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3  # errors only

    def open_session() -> Any:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    # It optimizes further when it is told the named extents beforehand.
    ports = open_session().get_inputs()
    for port, array in zip(ports, inputs, strict=True):
        for declared, extent in zip(port.shape, array.shape, strict=False):
            if isinstance(declared, str):
                options.add_free_dimension_override_by_name(declared, extent)
    session = open_session()
    binding = session.io_binding()
    for port, array in zip(ports, inputs, strict=True):
        binding.bind_cpu_input(port.name, array)
    for port in session.get_outputs():
        binding.bind_output(port.name)
    return lambda: session.run_with_iobinding(binding)


def prepare_openvino(model: Path, inputs: Arrays, threads: int) -> Run:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # so it reports no usage
    import openvino

    core = openvino.Core()
    network = core.read_model(model)
    if network.is_dynamic():
        network.reshape({i: openvino.PartialShape(list(x.shape)) for i, x in enumerate(inputs)})
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",  # it would take bfloat16 where the CPU has that
    }
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    request.infer(inputs)
    return lambda: request.infer(share_outputs=True)


PEERS = [
    Peer("LiteRT", "ai-edge-litert", (".tflite",), prepare_litert),
    Peer("ONNX Runtime", "onnxruntime", (".onnx",), prepare_onnx_runtime),
    Peer("OpenVINO", "openvino", (".tflite", ".onnx"), prepare_openvino),
]
