"""A decoder's cache through ONNX Runtime's interface, as plain arrays and bound to one buffer."""

import numpy as np
import onnxruntime
import pytest

import junco
import junco.onnxruntime
from onnx_models import model_of
from running import assert_close, seeded

TOKENS = seeded((1, 6, 128))
EMPTY = np.zeros((1, 2, 0, 16), "float32")
NODE = (
    "y, key, value = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2, do_rotary=1>"
    "(x, , , past_key, past_value, last, total, cos, sin)"
)


def feed_for(first, end):
    return {"x": TOKENS[:, first:end], "last": np.int32([end - 1]), "total": np.array(end, "int32")}


MODEL = model_of(
    NODE,
    feed_for(0, 1) | {"past_key": EMPTY, "past_value": EMPTY},
    {"cos": seeded((8, 8)), "sin": seeded((8, 8), seed=1)},
    outputs="y key value",
    is_dynamic=True,
)
PIECES = [(0, 3), (3, 4), (4, 6)]


def run_plainly(ort):
    session, key, value, results = ort.InferenceSession(MODEL), EMPTY, EMPTY, []
    for piece in PIECES:
        y, key, value = session.run(None, feed_for(*piece) | {"past_key": key, "past_value": value})
        results += [y, key, value]
    return results


def run_in_place(ort):
    session, results = ort.InferenceSession(MODEL), []
    binding = session.io_binding()
    binding.bind_output("y")
    caches = {name: np.full((1, 2, 8, 16), 7, "float32") for name in ("key", "value")}
    for name, cache in caches.items():
        shared = ort.OrtValue.ortvalue_from_numpy(cache)
        binding.bind_ortvalue_input(f"past_{name}", shared)
        binding.bind_ortvalue_output(name, shared)
    for piece in PIECES:
        for name, x in feed_for(*piece).items():
            binding.bind_cpu_input(name, x)
        binding.bind_output("y")
        session.run_with_iobinding(binding)
        results += binding.copy_outputs_to_cpu()
    return [*results, *caches.values()]


@pytest.mark.parametrize("loop", [run_plainly, run_in_place])
def test_no_later_run_changes_a_result(loop):
    assert_close(loop(junco.onnxruntime), loop(onnxruntime))


def test_both_ways_give_the_same_bits():
    plain, in_place = run_plainly(junco.onnxruntime), run_in_place(junco.onnxruntime)
    assert_close(plain[::3], in_place[:9:3], tolerance=0)
    assert (in_place[-1][:, :, 6:] == 7).all()


def test_a_bound_output_must_be_writable():
    session = junco.onnxruntime.InferenceSession(MODEL)
    binding, y = session.io_binding(), np.zeros((1, 1, 64), "float32")
    y.flags.writeable = False
    for name, x in (feed_for(0, 1) | {"past_key": EMPTY, "past_value": EMPTY}).items():
        binding.bind_cpu_input(name, x)
    binding.bind_ortvalue_output("y", junco.onnxruntime.OrtValue.ortvalue_from_numpy(y))
    with pytest.raises(junco.BadInput, match='output "y" is read-only'):
        session.run_with_iobinding(binding)
