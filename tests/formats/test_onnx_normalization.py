"""ONNX's normalizations, and ONNX Runtime's fused forms of them."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded

X = seeded((2, 6, 4, 5))
TOKENS = seeded((2, 3, 20))


def parameters(shape, names, dtype="float32"):
    return {name: abs(seeded(shape, dtype, seed)) for seed, name in enumerate(names.split())}


@pytest.mark.parametrize(
    ("attributes", "shape", "opset"), [("", (6,), 7), ("<spatial=0>", (6, 4, 5), 7), ("", (6,), 15)]
)
def test_batch_normalization(attributes, shape, opset):
    nodes = f"y = BatchNormalization{attributes}(x, s, b, m, v)"
    check(nodes, {"x": X}, parameters(shape, "s b m v"), opset=opset)


def test_batch_normalization_with_the_statistics_of_its_input():
    nodes = "y, mean, variance = BatchNormalization<training_mode=1>(x, s, b, m, v)"
    check(nodes, {"x": X}, parameters((6,), "s b m v"), outputs="y mean variance")


@pytest.mark.parametrize(
    ("node", "count", "opset"),
    [
        ("InstanceNormalization(x, s, b)", 6, 7),
        ("GroupNormalization<num_groups=3>(x, s, b)", 6, 21),
        ("GroupNormalization<num_groups=3>(x, s, b)", 3, 18),
        ("LayerNormalization<axis=-1>(x, s, b)", 5, 12),
        ("SimplifiedLayerNormalization<axis=-1>(x, s)", 5, 14),
        ("LpNormalization<axis=1, p=1>(x)", 1, 7),
        ("MeanVarianceNormalization<axes=[1, 3]>(x)", 1, 13),
        ("LRN<size=3, alpha=0.5>(x)", 1, 7),
        ("LRN<size=21, alpha=0.5, beta=0.3, bias=2.0>(x)", 1, 13),
    ],
)
def test_normalizations(node, count, opset):
    check(f"y = {node}", {"x": X}, parameters((count,), "s b"), opset=opset)


def test_an_even_window_reaches_further_forwards():
    x = np.float32([1, 2, 3]).reshape(1, 3, 1)
    expected = x / np.float32([5, 13, 9]).reshape(1, 3, 1)
    check("y = LRN<size=2, alpha=2.0, beta=1.0, bias=0.0>(x)", {"x": x}, expected=[expected])


def test_a_large_mean_does_not_swamp_the_variance():
    x = np.tile(np.float32([4095, 4097]), (2, 300))
    constants = {"s": np.ones(600, "float32")}
    check("y = LayerNormalization<epsilon=0.0>(x, s)", {"x": x}, constants, [x - 4096])


def test_half_precision_layers():
    inputs = {"x": (300 * TOKENS).astype("float16")}
    nodes = "y, mean, factor = LayerNormalization(x, s, b)"
    constants = parameters((20,), "s b", "float16")
    check(nodes, inputs, constants, tolerance=2e-3, outputs="y mean factor")


def test_rms_normalization_has_the_type_of_its_scale():
    x, constants = TOKENS.astype("float16"), parameters((20,), "s")
    wide = x.astype("float32")
    expected = wide / np.sqrt((wide**2).mean(-1, keepdims=True) + 1e-5) * constants["s"]
    check("y = RMSNormalization(x, s)", {"x": x}, constants, [expected], opset=23)


@pytest.mark.parametrize(
    "node",
    [
        "SkipLayerNormalization(x, skip, s)",
        "SkipLayerNormalization<epsilon=0.1>(x, skip, s, b, bias)",
        "SkipSimplifiedLayerNormalization(x, skip, s, bias)",
    ],
)
def test_skip_connections(node):
    inputs = {"x": TOKENS, "skip": seeded((1, 3, 20))}
    nodes = f'y, "", "", sum = com.microsoft.{node}'
    check(nodes, inputs, parameters((20,), "s b bias"), outputs="y sum")


@pytest.mark.parametrize(
    "operands",
    [
        'ids, "", words, places, "", s, b',
        "ids, parts, words, places, segments, s, b, mask",
        "ids, parts, words, places, segments, s, b, mask, order",
    ],
)
def test_embeddings(operands):
    inputs = {
        "ids": np.int32([[1, 6, 0], [3, 3, 2]]),
        "parts": np.int32([[0, 1, 1], [0, 0, 1]]),
        "mask": np.int32([[1, 1, 1], [1, 0, 0]]),
        "order": np.int32([[4, 0, 2]]),
    }
    constants = parameters((7, 20), "words places segments") | parameters((20,), "s b")
    nodes = f"y, lengths, sum = com.microsoft.EmbedLayerNormalization({operands})"
    check(nodes, inputs, constants, outputs="y lengths sum")


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("GroupNormalization<num_groups=4>(x, s, s)", "4 groups do not divide 6 channels"),
        ("InstanceNormalization(x, s, s)", r"operand 1 must be \[6\], not \[3\]"),
        ("LayerNormalization(x, s)", r"scale \[3\] does not broadcast"),
        ("LpNormalization<p=3>(x)", "p must be 1 or 2"),
        ("LRN(x)", "size must be positive"),
    ],
)
def test_refusals(node, message):
    with pytest.raises(RefusedError, match=message):
        run(model_of(f"y = {node}", {"x": X}, parameters((3,), "s")), [X])
