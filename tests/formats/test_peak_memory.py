"""The most memory that the command holds, to load a large model and run it once."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema

from onnx_models import model_of
from running import JUNCO, is_sanitized, seeded
from tflite_models import options_of, packed
from tflite_subgraphs import subgraphs

pytestmark = pytest.mark.skipif(is_sanitized(), reason="a sanitizer keeps freed memory")

LAYERS, SIDE = 24, 2048
X = seeded((1, SIDE))
SCALES = np.abs(seeded((SIDE, SIDE // 32))) / 512
# A child's peak starts at its parent's, so a small process starts the command.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * 1024)
sys.exit(status != 0)
"""


def peak_of(path, inputs):
    np.savez(path.parent / "in.npz", *inputs)
    command = [JUNCO, "run", path, "--input", "in.npz", "--output", "out.npz", "--threads", "1"]
    measured = [sys.executable, "-S", "-c", MEASURE, *command]
    done = subprocess.run(measured, cwd=path.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout.split()[-1])


def assert_held_once(path, inputs=(X,), spare=0):
    files = sum(file.stat().st_size for file in path.parent.iterdir())
    program_and_a_layer = 24 << 20
    assert files > 2 * program_and_a_layer
    assert peak_of(path, inputs) < files + spare + program_and_a_layer


def random_bytes(layer, *shape):
    return seeded(shape, "uint8", layer)


def float_layer(i):
    constants = {f"w{i}": seeded((SIDE, 256), seed=i), f"v{i}": seeded((256, SIDE), seed=i) / 999}
    return f"h{i} = MatMul(x{i}, w{i}) x{i + 1} = MatMul(h{i}, v{i})", constants


def half_layer(i):
    nodes = f"""w{i} = Cast<to = 1>(a{i}) h{i} = MatMul(x{i}, w{i})
                v{i} = Cast<to = 1>(b{i}) x{i + 1} = MatMul(h{i}, v{i})"""
    wide = {f"a{i}": seeded((SIDE, 384), seed=i), f"b{i}": seeded((384, SIDE), seed=i) / 999}
    return nodes, {name: array.astype("float16") for name, array in wide.items()}


def n_bits_layer(i):
    node = f"com.microsoft.MatMulNBits<K = {SIDE}, N = {SIDE}, block_size = 32>(x{i}, q{i}, s{i})"
    constants = {f"q{i}": random_bytes(i, SIDE, SIDE // 32, 16), f"s{i}": SCALES}
    return f"x{i + 1} = {node}", constants


def dequantized_layer(i):
    node = f"w{i} = DequantizeLinear<axis = 0, block_size = 32>(q{i}, s{i})"
    nibbles = (random_bytes(i, SIDE, SIDE) & 15).view(ml_dtypes.int4)
    return f"{node} x{i + 1} = MatMul(x{i}, w{i})", {f"q{i}": nibbles, f"s{i}": SCALES.T}


def gguf_layer(i):
    node = f'w{i} = DequantizePacked<format = "gguf:q4_0", shape = [{SIDE}, {SIDE}]>(q{i})'
    blocks = random_bytes(i, SIDE * SIDE // 32 * 18) & 0x9F
    return f"{node} x{i + 1} = Gemm<transB = 1>(x{i}, w{i})", {f"q{i}": blocks}


def saved(folder, model, is_external):
    path = folder / "model.onnx"
    onnx.save(onnx.load_from_string(model), path, save_as_external_data=is_external)
    return path


@pytest.mark.parametrize(
    "layer", [float_layer, half_layer, n_bits_layer, dequantized_layer, gguf_layer]
)
@pytest.mark.parametrize(("is_external", "is_dynamic"), [(False, False), (True, True)])
def test_onnx_layers(tmp_path, layer, is_external, is_dynamic):
    layers = [layer(i) for i in range(LAYERS)]
    constants = {name: array for _, own in layers for name, array in own.items()}
    nodes = " ".join(nodes for nodes, _ in layers)
    model = model_of(nodes, {"x0": X}, constants, f"x{LAYERS}", 29, is_dynamic)
    assert_held_once(saved(tmp_path, model, is_external))


def test_branches_share_their_weights(tmp_path):
    layers = [dequantized_layer(i) for i in range(LAYERS)]
    constants = {name: array for _, own in layers for name, array in own.items()}
    branch = f"g () => (x{LAYERS}) {{ {' '.join(nodes for nodes, _ in layers)} }}"
    inputs = {"flag": np.array(True), "x0": X}
    nodes = f"""a = If<then_branch = {branch}, else_branch = {branch}>(flag)
                other = Not(flag) y = If<then_branch = {branch}, else_branch = {branch}>(other)"""
    model = model_of(nodes, inputs, constants, "a y", is_dynamic=True)
    assert_held_once(saved(tmp_path, model, False), inputs.values())


def test_a_table_that_is_tied_to_the_head_is_held_twice_at_most(tmp_path):
    rows = LAYERS * SIDE
    nodes = f"""t = Reshape(q, shape)
        x = com.microsoft.GatherBlockQuantized<block_size = 32>(t, i, s)
        y = com.microsoft.MatMulNBits<K = {SIDE}, N = {rows}, block_size = 32>(x, q, s)"""
    constants = {
        "q": random_bytes(0, rows, SIDE // 32, 16),
        "s": np.tile(SCALES, (LAYERS, 1)),
        "shape": np.array([rows, -1]),
    }
    inputs = {"i": np.array([[3]])}
    path = saved(tmp_path, model_of(nodes, inputs, constants, is_dynamic=True), True)
    assert_held_once(path, inputs.values(), constants["q"].nbytes + constants["s"].nbytes)


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("is_being_written", [False, True])
def test_tflite_signatures_share_their_weights(tmp_path, is_dynamic, is_being_written):
    """A file that is open for writing cannot be mapped."""
    model, *graphs = subgraphs(3)
    for i in range(LAYERS):
        for array in (random_bytes(i, SIDE * SIDE // 2), SCALES.astype("float16")):
            model.buffers.append(options_of("Buffer", data=array.view("u1").ravel()))
    for graph in graphs:
        x = graph.input("FLOAT32", X.shape)
        if is_dynamic:
            graph.graph.tensors[x].shapeSignature = [-1, SIDE]
        for i in range(LAYERS):
            weights = graph.tensor("INT4", (SIDE, SIDE), 1 + 2 * i)
            details = options_of("BlockwiseQuantization", zeroPoints=-1, blockSize=32)
            details.scales = graph.tensor("FLOAT16", SCALES.shape, 2 + 2 * i)
            graph.graph.tensors[weights].quantization = options_of(
                "QuantizationParameters",
                detailsType=schema.QuantizationDetails.BlockwiseQuantization,
                details=details,
            )
            x = graph.add("FULLY_CONNECTED", [x, weights], results=[("FLOAT32", X.shape)])
        graph.finish(x, signature=f"s{graph.index}")
    path = tmp_path / "model.tflite"
    path.write_bytes(packed(model))
    with path.open("ab" if is_being_written else "rb"):
        assert_held_once(path)
