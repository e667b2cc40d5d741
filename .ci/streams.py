"""streams.py FOLDER: runs the stateful models of FOLDER/cases/models beside their own engines.

Each gets 100 consecutive frames, then a reset, then the same frames again.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]
BUILD = Path("build")
FRAMES = 100
# Models whose state is in the session.
TFLITE = ["okay_nabu_wakeword_int8", "mnist_lstm_f32", "mnist_lstm_int8"]
# Models whose caller carries the state: each input after the first takes the output of its shape.
ONNX = ["silero_vad", "dtln_stage1", "gtcrn_stream"]


def read_arrays(path: Path) -> Arrays:
    with np.load(path) as archive:
        return [archive[key] for key in archive.files]


def frames_like(sample: NDArray[Any]) -> Arrays:
    random = np.random.default_rng(0)
    return [random.permuted(sample) for _ in range(FRAMES)]


def run_junco(model: Path, inputs: Arrays, steps: list[str]) -> Arrays:
    with tempfile.TemporaryDirectory() as name:
        given, results = Path(name) / "in.npz", Path(name) / "out.npz"
        np.savez(given, *inputs)
        subprocess.run([BUILD / "tests" / "stream", model, given, results, *steps], check=True)
        return read_arrays(results)


def stream_tflite(model: Path, sample: Arrays) -> tuple[Arrays, Arrays]:
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    peer = Interpreter(str(model), experimental_op_resolver_type=resolver)
    peer.allocate_tensors()
    frames, expected = frames_like(sample[0]), []
    for frame in frames:
        peer.set_tensor(peer.get_input_details()[0]["index"], frame)
        peer.invoke()
        expected.append(peer.get_tensor(peer.get_output_details()[0]["index"]))
    steps = ["run"] * FRAMES
    return run_junco(model, frames * 2, [*steps, "reset", *steps]), expected * 2


def carried(inputs: Arrays, outputs: Arrays) -> Arrays:
    """The next run's inputs after the first."""
    return [next((y for y in outputs[1:] if y.shape == x.shape), x) for x in inputs[1:]]


def stream_onnx(model: Path, sample: Arrays) -> tuple[Arrays, Arrays]:
    peer = onnxruntime.InferenceSession(model)
    names = [port.name for port in peer.get_inputs()]
    got, expected = [], []
    ours = theirs = sample[1:]
    for frame in frames_like(sample[0]):
        outputs = run_junco(model, [frame, *ours], ["run"])
        got.append(outputs[0])
        ours = carried(sample, outputs)
        outputs = peer.run(None, dict(zip(names, [frame, *theirs], strict=True)))
        expected.append(outputs[0])
        theirs = carried(sample, outputs)
    return got, expected


def main() -> None:
    folder = Path(sys.argv[1]) / "cases" / "models"
    index = json.loads((folder / "index.json").read_text())
    failed = []
    for name in TFLITE + ONNX:
        case = index[f"{name}.0"]
        stream = stream_tflite if name in TFLITE else stream_onnx
        got, expected = stream(folder / case["model"], read_arrays(folder / f"{name}.0.in.npz"))
        error = np.abs(np.array(got, float) - np.array(expected, float)).max()
        print(f"{name}: off by at most {error:.3g}, of {case['atol'][0]:.3g} allowed")
        if not error <= case["atol"][0]:
            failed.append(name)
    if failed:
        sys.exit(f"these differ from their own engine: {', '.join(failed)}")


if __name__ == "__main__":
    main()
