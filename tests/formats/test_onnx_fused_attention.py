"""ONNX Runtime's own attention operators."""

import numpy as np
import onnx
import pytest

from onnx_models import check, model_of, peer_session
from running import RefusedError, run, seeded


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


@pytest.mark.parametrize(("queries", "keys"), [(1, 5), (3, 5), (5, 3)])
def test_causal_attention_to_another_number_of_keys(queries, keys):
    node = "y = com.microsoft.MultiHeadAttention<num_heads=2, unidirectional=1>(q, k, v)"
    check(node, arrays(q=(2, queries, 8), k=(2, keys, 8), v=(2, keys, 8)))


def grouped(attributes, queries, keys, past, ends, total=None, **extras):
    """The arguments of `check`. The extras are "at", the positions, and "counts"."""
    batch = len(ends)
    inputs = arrays(q=(batch, queries, 64), k=(batch, keys, 32), v=(batch, keys, 32))
    inputs |= arrays(pk=(batch, 2, past, 16), pv=(batch, 2, past, 16))
    inputs |= {"last": ints(ends) - 1, "total": ints(total or max(ends))} | extras
    last = ("at" if "at" in extras else "") + (",,,,,,, counts" if "counts" in extras else "")
    node = (
        f"y, key, value = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2, "
        f"{attributes}>(q, k, v, pk, pv, last, total, cos, sin{last and ', '}{last})"
    )
    return node, inputs, arrays(cos=(12, 8), sin=(12, 8))


@pytest.mark.parametrize("attributes", ["do_rotary=0", "do_rotary=1, local_window_size=3"])
@pytest.mark.parametrize(("queries", "past"), [(5, 5), (1, 5), (3, 5), (3, 8)])
def test_a_layer_shares_the_cache_of_another(attributes, queries, past):
    check(*grouped(attributes, queries, 0, past, [5]), outputs="y key value")


@pytest.mark.parametrize(
    ("queries", "keys", "past", "at"),
    [
        (1, 1, 3, [[3, 4, 5, 6]]),
        (2, 2, 3, [[7, 1, 5]]),
        (3, 3, 0, [[4, 9, 2], [7, 1, 1]]),
        (2, 0, 5, [[7, 1]]),
        (3, 0, 3, [[4, 9, 2]]),
    ],
)
def test_position_ids(queries, keys, past, at):
    ends = [past + keys] * len(at)
    check(*grouped("do_rotary=1", queries, keys, past, ends, at=np.array(at)), outputs="y key")


def test_position_ids_of_a_counted_chunk():
    extras = {"at": np.array([[4, 9, 2]]), "counts": ints([3])}
    check(*grouped("do_rotary=1", 3, 3, 3, [3], **extras), outputs="y key")


def test_a_padded_prompt():
    check(*grouped("do_rotary=1", 4, 4, 0, [4, 2]))


@pytest.mark.parametrize(("bits", "dtype"), [(8, "int8"), (4, "uint8")])
@pytest.mark.parametrize(("kind", "shape"), [("PER_TENSOR", (1,)), ("PER_CHANNEL", (1, 2, 1, 16))])
@pytest.mark.parametrize(("steps", "past", "ends"), [(4, 0, [4]), (1, 9, [2, 6])])
def test_a_quantized_cache(bits, dtype, kind, shape, steps, past, ends):
    attributes = f'kv_cache_bit_width={bits}, k_quant_type="{kind}", v_quant_type="{kind}"'
    node, inputs, constants = grouped(f"do_rotary=1, {attributes}", steps, steps, past, ends)
    for seed, name in enumerate("kv"):
        inputs[f"p{name}"] = seeded((len(ends), 2, past, 2 * bits), dtype, seed)
        constants[f"{name}s"] = (1 + abs(seeded(shape, seed=seed))) / 2 ** (bits - 1)
    check(node.replace("sin)", "sin, , , , ks, vs)"), inputs, constants, outputs="y key value")


@pytest.mark.parametrize(
    ("steps", "ends"), [(3, [3]), (1, [4, 6]), (2, [8]), (9, [9]), (1, [12, 10]), (4, [11])]
)
def test_a_sliding_cache(steps, ends):
    """It has 5 rows, and drops 3 at a time. ONNX Runtime leaves any rest as it comes."""
    attributes = "do_rotary=1, sliding_window_cache=1, local_window_size=3"
    node, inputs, constants = grouped(attributes, steps, steps, 5, ends)
    node = node.replace("sin)", "sin, , bias)")
    inputs["bias"] = seeded((1, 4, steps, max(ends)))
    peer = peer_session(model_of(node, inputs, constants, outputs="y key value"))
    expected = peer.run(None, inputs)
    for sequence, end in enumerate(ends):
        for cache in expected[1:]:
            cache[sequence, :, end if end <= 5 else 3 + end % 3 :] = 0
    check(node, inputs, constants, expected, outputs="y key value")


def test_a_cache_of_float16_is_read_as_it_lies():
    node, *operands = grouped("do_rotary=1", 2, 2, 7, [6])
    inputs, constants = (
        {name: x.astype("float16") if x.dtype == "float32" else x for name, x in some.items()}
        for some in operands
    )
    check(node, inputs, constants, tolerance=3e-3, outputs="y key value")


def test_attributes_written_at_their_defaults():
    defaults = (
        'k_quant_type="NONE", v_quant_type="NONE", sliding_window_cache=0, kv_cache_bit_width=0, '
        "local_window_size=-1, qk_output=0, smooth_softmax=-1, softcap=0.0, scale=0.0, causal=1"
    )
    check(*grouped(defaults, 3, 3, 0, [3]))
    node = "y = com.microsoft.Attention<num_heads=2, do_rotary=0, rotary_embedding_dim=0>(x, w, b)"
    check(node, arrays(x=(2, 3, 5)), arrays(w=(5, 24), b=(24,)))


@pytest.mark.parametrize(
    ("attributes", "extras", "message"),
    [
        ('k_quant_type="PER_TOKEN"', {}, "must be NONE, PER_TENSOR or PER_CHANNEL"),
        ('k_quant_type="PER_TENSOR"', {}, "kv_cache_bit_width must be 4 or 8"),
        ("sliding_window_cache=1", {}, "needs a positive local_window_size"),
        ("sliding_window_cache=1, local_window_size=3", {}, "must hold local_window_size rows"),
        ("do_rotary=1", {"at": np.array([[4]])}, "cannot reshape"),
    ],
)
def test_group_query_attention_refuses(attributes, extras, message):
    node, inputs, constants = grouped(attributes, 3, 3, 2, [5], **extras)
    with pytest.raises(RefusedError, match=message):
        run(model_of(node, inputs, constants), inputs)


@pytest.mark.parametrize("shape", [(2, 3, 16), (2, 2, 3, 8)])
def test_partial_rotation_with_caches_of_half_a_head(shape):
    node = "y = com.microsoft.RotaryEmbedding<num_heads=2, rotary_embedding_dim=4>(x, at, cos, sin)"
    check(node, {"x": seeded(shape), "at": np.array([2])}, arrays(cos=(9, 4), sin=(9, 4)))


@pytest.mark.parametrize(
    ("attributes", "shape", "at", "width"),
    [
        ("interleaved=0", (1, 2, 1, 8), [[1, 2, 3]], 4),
        ("interleaved=0", (1, 2, 3, 8), [[1]], 4),
        ("num_heads=1", (1, 3, 16), [2], 4),
        ("num_heads=2, rotary_embedding_dim=4", (1, 3, 16), [2], 3),
    ],
)
def test_rotary_embedding_refuses_angles_that_do_not_fit(attributes, shape, at, width):
    node = f"y = com.microsoft.RotaryEmbedding<{attributes}>(x, at, cos, cos)"
    inputs = {"x": seeded(shape), "at": np.array(at)}
    with pytest.raises(RefusedError, match=r"cannot reshape|half as wide"):
        run(model_of(node, inputs, arrays(cos=(9, width))), inputs)
