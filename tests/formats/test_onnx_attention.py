import numpy as np
import onnx.reference
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded


def arrays(**shapes):
    return {name: seeded(shape, seed=i) for i, (name, shape) in enumerate(shapes.items())}


def check_with_reference(nodes, inputs, **options):
    peer = onnx.reference.ReferenceEvaluator(model_of(nodes, inputs, **options))
    check(nodes, inputs, expected=peer.run(None, inputs), **options)


@pytest.mark.parametrize(
    "attributes",
    [
        "left_window_size=1, is_causal=1",
        "left_window_size=0, right_window_size=2, softcap=2.0",
        "right_window_size=0, scale=0.3",
    ],
)
@pytest.mark.parametrize("cache", ["", ", , pk, pv", ", mask, , , counts"])
def test_windows(attributes, cache):
    inputs = arrays(q=(2, 3, 16), k=(2, 5, 8), v=(2, 5, 6), pk=(2, 2, 2, 4), pv=(2, 2, 2, 3))
    inputs |= {"mask": seeded((4, 3, 4), "bool"), "counts": np.array([2, 5])}
    node = (
        "y, key, value, weights = Attention<q_num_heads=4, kv_num_heads=2, "
        f"qk_matmul_output_mode=3, {attributes}>(q, k, v{cache})"
    )
    check_with_reference(node, inputs, outputs="y key value weights", opset=25)


@pytest.mark.parametrize("attributes", ["interleaved=1", "rotary_embedding_dim=4"])
def test_rotary_embedding(attributes):
    pairs = 2 if "dim" in attributes else 4
    inputs = arrays(x=(2, 3, 16), cos=(9, pairs), sin=(9, pairs))
    inputs["at"] = np.array([[0, 8, 2], [3, 3, 1]])
    node = f"y = RotaryEmbedding<num_heads=2, {attributes}>(x, cos, sin, at)"
    check_with_reference(node, inputs, opset=23)


@pytest.mark.parametrize(
    ("rule", "operands", "queries", "values"),
    [
        ("linear", "", 4, 0),
        ("gated", ", past, decay", 2, 0),
        ("delta", ", , , beta", 2, 4),
        ("gated_delta", ", past, decay, beta", 4, 0),
    ],
)
def test_linear_attention(rule, operands, queries, values):
    heads = values or 2
    inputs = arrays(q=(2, 5, queries * 3), k=(2, 5, 6), v=(2, 5, heads * 4), past=(2, heads, 3, 4))
    inputs["decay"] = -abs(seeded((2, 5, heads * (3 if rule == "gated" else 1))))
    inputs["beta"] = abs(seeded((2, 5, heads if values else 1))) / 4
    node = (
        f"y, state, states = LinearAttention<q_num_heads={queries}, kv_num_heads=2, "
        f'v_num_heads={values}, update_rule="{rule}">(q, k, v{operands})'
    )
    check_with_reference(node, inputs, outputs="y state states", opset=29)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("Attention(q, k, k)", "q_num_heads"),
        ("Attention<q_num_heads=3, kv_num_heads=2>(q, k, k)", "does not match keys"),
        ("Attention<q_num_heads=3, kv_num_heads=2>(q, k, k, , k)", "together"),
        ("Attention<qk_matmul_output_mode=4>(q, k, k)", "from 0 to 3"),
        ("LinearAttention<q_num_heads=2, kv_num_heads=2>(k, k, k)", "takes a decay"),
    ],
)
def test_refusals(node, message):
    inputs = arrays(q=(1, 2, 12), k=(1, 2, 8))
    with pytest.raises(RefusedError, match=message):
        run(model_of(f"y = {node}", inputs, opset=27), inputs.values())
