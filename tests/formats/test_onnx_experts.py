"""Mixtures of experts: against ONNX Runtime, and against NumPy where its CPU lacks a variant."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded

EXPERTS, HIDDEN, INNER = 5, 64, 96
INPUTS = {"x": seeded((2, 3, HIDDEN)), "r": seeded((6, EXPERTS))}
SWIGLU = {"activation_alpha": 1.702, "activation_beta": 1.0, "swiglu_limit": 0.5}
FUSED = {"activation_type": "swiglu", "swiglu_fusion": 1, **SWIGLU}


def node_of(kind, names, constants, attributes):
    listed = ", ".join(f"{name} = {value!r}" for name, value in attributes.items())
    operands = ", ".join(name if name in constants else '""' for name in names.split())
    return f"y = com.microsoft.{kind}<{listed}>(x, r, {operands})".replace("'", '"')


def layers(attributes, has_up):
    first = 2 * INNER if "swiglu_fusion" in attributes else INNER
    return [(1, first, HIDDEN), (2, HIDDEN, INNER)] + [(3, INNER, HIDDEN)] * has_up


def float_experts(has_up=False, has_biases=True, **attributes):
    constants = {}
    for i, rows, depth in layers(attributes, has_up):
        constants[f"w{i}"] = seeded((EXPERTS, rows, depth), seed=i) / 8
        if has_biases:
            constants[f"b{i}"] = seeded((EXPERTS, rows), seed=i)
    return node_of("MoE", "w1 b1 w2 b2 w3 b3", constants, {"k": 2, **attributes}), constants


def integer_experts(bits, block, has_zero_points=False, extra=(), has_up=False, **attributes):
    constants = dict(extra)
    for i, rows, depth in layers(attributes, has_up):
        grid = (EXPERTS, rows, depth // block) if block else (EXPERTS, rows)
        constants[f"w{i}"] = seeded((EXPERTS, rows, depth * bits // 8), "uint8", i)
        constants[f"s{i}"] = seeded(grid, seed=i) / 2 ** (bits + 2)
        constants[f"b{i}"] = seeded((EXPERTS, rows), seed=i)
        if has_zero_points:
            constants[f"z{i}"] = seeded((*grid[:-1], -(-grid[-1] * bits // 8)), "uint8", i)
    attributes |= {"k": 2, "expert_weight_bits": bits} | ({"block_size": block} if block else {})
    names = "w1 s1 b1 w2 s2 b2 w3 s3 b3 z1 z2 z3 shares"
    return node_of("QMoE", names, constants, attributes), constants


@pytest.mark.parametrize("normalizes", [0, 1])
@pytest.mark.parametrize("activation", ["relu", "gelu", "silu", "identity"])
def test_float_experts(activation, normalizes):
    node, constants = float_experts(
        has_biases=normalizes, activation_type=activation, normalize_routing_weights=normalizes
    )
    check(node, INPUTS, constants, tolerance=1e-4)


@pytest.mark.parametrize("count", [1, EXPERTS])
def test_swiglu_for_one_token(count):
    node, constants = float_experts(k=count, **FUSED)
    check(node, {"x": INPUTS["x"][0, :1], "r": INPUTS["r"][:1]}, constants, tolerance=1e-4)


def test_float16():
    node, constants = float_experts(**FUSED)
    halves = [{k: v.astype("float16") for k, v in d.items()} for d in (INPUTS, constants)]
    check(node, *halves, tolerance=1e-2)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def mixture(constants, between, shares=None):
    """`between(first, up)` gives what the last layer takes."""
    x, scores = INPUTS["x"].reshape(-1, HIDDEN), INPUTS["r"]
    y = np.zeros_like(x)
    for token, row in enumerate(scores):
        chosen = np.argsort(-row)[:2]
        own = shares(row, chosen) if shares else np.exp(row[chosen]) / np.exp(row).sum()
        for expert, share in zip(chosen, own, strict=True):
            first, last, up = (
                (constants[f"w{i}"][expert], constants[f"b{i}"][expert])
                if f"w{i}" in constants
                else None
                for i in (1, 2, 3)
            )
            inner = between(first[0] @ x[token] + first[1], up and up[0] @ x[token] + up[1])
            y[token] += share * (last[0] @ inner + last[1])
    return [y.reshape(INPUTS["x"].shape)]


def swiglu(gate, up):
    gate = np.minimum(gate, 0.5)
    return gate * sigmoid(1.702 * gate) * (np.clip(up, -0.5, 0.5) + 1)


def limited_after(first, _):
    gate, up = first[::2], first[1::2]
    return np.minimum(gate * sigmoid(1.702 * gate), 0.5) * (np.clip(up, -0.5, 0.5) + 1)


def geglu(first, _):
    gate, up = np.split(first, 2)
    return gate * sigmoid(np.sqrt(8 / np.pi) * (gate + 0.044715 * gate**3)) * up


@pytest.mark.parametrize(
    ("attributes", "between"),
    [
        ({"activation_type": "silu", "has_up": True}, lambda gate, up: gate * sigmoid(gate) * up),
        ({"activation_type": "swiglu", "has_up": True, **SWIGLU}, swiglu),
        (FUSED | {"swiglu_fusion": 2}, lambda first, _: swiglu(*np.split(first, 2))),
        (FUSED | {"swiglu_limit_after_activation": 1}, limited_after),
        ({"activation_type": "geglu", "swiglu_fusion": 2}, geglu),
        ({"activation_type": "relu2"}, lambda first, _: np.maximum(first, 0) ** 2),
    ],
)
def test_other_gates(attributes, between):
    node, constants = float_experts(**attributes)
    check(node, INPUTS, constants, mixture(constants, between), 1e-4)


def test_sparse_mixer(monkeypatch):
    monkeypatch.setitem(INPUTS, "r", 5 + INPUTS["r"] / 10)

    def shares(row, chosen):
        for turn, expert in enumerate(chosen):
            is_near = row[expert] - row <= 0.02 * np.maximum(np.abs(row), row[expert])
            is_near[chosen[:turn]] = False
            yield 1 / np.exp(row[is_near] - row[expert]).sum()

    node, constants = float_experts(activation_type="identity", use_sparse_mixer=1)
    check(node, INPUTS, constants, mixture(constants, lambda first, _: first, shares), 1e-4)


@pytest.mark.parametrize("has_zero_points", [False, True])
@pytest.mark.parametrize("block", [0, 32])
@pytest.mark.parametrize("bits", [2, 4, 8])
def test_integer_experts(bits, block, has_zero_points):
    node, constants = integer_experts(bits, block, has_zero_points, **FUSED)
    is_peer_rounding = bits == 8 and block > 0
    check(node, INPUTS, constants, tolerance=2e-2 if is_peer_rounding else 1e-4)


@pytest.mark.parametrize("normalizes", [0, 1])
@pytest.mark.parametrize("extra", [{}, {"shares": np.abs(seeded((6, EXPERTS), seed=1))}])
def test_routing_of_integer_experts(extra, normalizes):
    node, constants = integer_experts(
        4, 0, extra=extra, activation_type="silu", normalize_routing_weights=normalizes
    )
    check(node, INPUTS, constants, tolerance=1e-4)


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        (float_experts(k=6), "k must be from 1 to the 5 experts"),
        (float_experts(activation_type="swiglu"), "must give 192"),
        (float_experts(activation_type="tanh"), '"tanh" is not supported'),
        (integer_experts(4, 0, quant_type="fp4"), '"fp4" is not supported'),
        (integer_experts(4, 0, weights_prepacked=1), "prepacked"),
        (integer_experts(4, 8), "not a multiple of 16"),
    ],
)
def test_refusals(made, reason):
    with pytest.raises(RefusedError, match=reason):
        run(model_of(made[0], INPUTS, made[1]), INPUTS)
