"""ONNX Runtime's own attention operators."""

import numpy as np
import onnx
import pytest

from onnx_models import check, model_of, peer_session
from running import seeded


def arrays(**shapes):
    return {name: seeded(shape, seed=i) for i, (name, shape) in enumerate(shapes.items())}


def ints(values):
    return np.array(values, "int32")


MASKS = {
    "ends": ints([4, 2]),
    "ends and starts": ints([4, 3, 1, 0]),
    "keys": ints([[1, 1, 0, 1], [1, 0, 0, 0]]),
    "queries and keys": np.tril(np.ones((2, 4, 4), "int32")),
}


@pytest.mark.parametrize("mask", MASKS)
def test_attention(mask):
    inputs = arrays(x=(2, 4, 5), bias=(1, 2, 4, 4)) | {"mask": MASKS[mask]}
    node = (
        "y = com.microsoft.Attention<num_heads=2, qkv_hidden_sizes=[8, 8, 6]>"
        "(x, w, b, mask, , bias)"
    )
    check(node, inputs, arrays(w=(5, 22), b=(22,)))


def test_attention_with_a_past():
    node = (
        "y, present = com.microsoft.Attention<num_heads=2, unidirectional=1, scale=0.2>"
        "(x, w, b, , past)"
    )
    inputs = arrays(x=(2, 3, 5), past=(2, 2, 2, 6, 4))
    check(node, inputs, arrays(w=(5, 24), b=(24,)), outputs="y present")


@pytest.mark.parametrize("columns", [(), (24,)])
def test_quantized_attention(columns):
    inputs = {"x": seeded((2, 4, 8), "uint8"), "mask": MASKS["keys"]}
    constants = {
        "w": seeded((8, 24), "uint8"),
        "b": seeded((24,)),
        "xs": np.float32(0.01),
        "ws": np.asarray(abs(seeded(columns)) / 100),
        "xz": np.uint8(120),
        "wz": seeded(columns, "uint8"),
    }
    node = "y = com.microsoft.QAttention<num_heads=2>(x, w, b, xs, ws, mask, xz, wz)"
    check(node, inputs, constants)


@pytest.mark.parametrize(
    ("attributes", "operands"),
    [
        ("", "k, v, b, mask, bias"),
        (", scale=0.3", "pk, pv, b"),
        (", unidirectional=1", "q, q, , , , pk, pv"),
    ],
)
def test_multi_head_attention(attributes, operands):
    inputs = arrays(q=(2, 3, 8), k=(2, 4, 8), v=(2, 4, 8), bias=(2, 1, 3, 4))
    inputs |= arrays(pk=(2, 2, 5, 4), pv=(2, 2, 5, 4)) | {"mask": MASKS["keys"]}
    results = "y" if operands.startswith("pk") else "y, key, value"
    node = f"{results} = com.microsoft.MultiHeadAttention<num_heads=2{attributes}>(q, {operands})"
    check(node, inputs, arrays(b=(24,)), outputs=results.replace(",", ""))


@pytest.mark.parametrize(
    ("attributes", "operands"),
    [
        ("softcap=3.0", "q, k, v, pk, pv, last, total"),
        ("local_window_size=2, smooth_softmax=1", "packed, , , pk, pv, last, total"),
        ("do_rotary=1, rotary_interleaved=1", "q, k, v, pk, pv, last, total, cos, sin"),
        ("do_rotary=1", "q, k, v, pk, pv, last, total, cos, sin, at, bias, sink"),
    ],
)
@pytest.mark.parametrize(
    ("steps", "past", "ends"), [(4, 0, [4, 4]), (1, 4, [5, 3]), (3, 2, [5]), (1, 9, [2, 6])]
)
def test_group_query_attention(attributes, operands, steps, past, ends):
    batch, total = len(ends), max(ends)
    inputs = arrays(q=(batch, steps, 64), k=(batch, steps, 32), v=(batch, steps, 32))
    inputs |= arrays(packed=(batch, steps, 128), bias=(batch, 1, steps, total))
    inputs |= arrays(pk=(batch, 2, past, 16), pv=(batch, 2, past, 16))
    inputs |= {"last": ints(ends) - 1, "total": ints(total)}
    inputs["at"] = np.tile(np.arange(steps), (batch, 1)) + (past and 3)
    node = (
        "y, key, value = com.microsoft.GroupQueryAttention"
        f"<num_heads=4, kv_num_heads=2, {attributes}>({operands})"
    )
    check(node, inputs, arrays(cos=(12, 8), sin=(12, 8), sink=(4,)), outputs="y key value")


@pytest.mark.parametrize(
    ("attributes", "shape", "positions"),
    [
        ("interleaved=1", (2, 3, 8), [4]),
        ("num_heads=2, rotary_embedding_dim=4", (2, 3, 12), [[0, 8, 2], [3, 3, 1]]),
        ("interleaved=0", (2, 5, 3, 4), [[0, 8, 2], [3, 3, 1]]),
    ],
)
def test_rotary_embedding(attributes, shape, positions):
    node = f"y = com.microsoft.RotaryEmbedding<{attributes}>(x, at, cos, sin)"
    check(node, {"x": seeded(shape), "at": np.array(positions)}, arrays(cos=(9, 2), sin=(9, 2)))


def test_multi_head_attention_gives_its_scores():
    node = "y, key, value, scores = com.microsoft.MultiHeadAttention<num_heads=2>(q, k, k, , mask)"
    inputs = arrays(q=(2, 3, 8), k=(2, 4, 8)) | {"mask": MASKS["keys"]}
    typed = onnx.load_from_string(model_of(node, inputs, outputs="scores"))
    typed.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    expected = peer_session(typed.SerializeToString()).run(None, inputs)
    check(node, inputs, expected=expected, outputs="scores")
