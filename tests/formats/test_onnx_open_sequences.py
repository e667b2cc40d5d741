"""Sequences whose length is known only at run time."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded

X = seeded((5, 4, 3))
CONSTANTS = {
    "yes": np.array(True),
    "one": np.int64([1]),
    "zero": np.int64([0]),
    "last": np.int64(-1),
}


def loop(step, start="SequenceEmpty()", ending="c = Identity(go)"):
    """`step` makes the sequence t from s and from i, the turn. The last t is `all`."""
    return f"""
        first = {start}
        all = Loop(n, yes, first) <body =
            g (int64 i, bool go, seq(float[]) s) => (bool c, seq(float[]) t) {{ {step} {ending} }}>
    """


APPEND_ROW = "row = Gather(x, i) t = SequenceInsert(s, row)"


@pytest.mark.parametrize("turns", [1, 4])
@pytest.mark.parametrize(
    "joining", ["axis=0", "axis=-1", "axis=0, new_axis=1", "axis=-1, new_axis=1"]
)
def test_a_loop_appends_to_a_sequence(turns, joining):
    nodes = loop(APPEND_ROW) + f"y = ConcatFromSequence<{joining}>(all)"
    check(nodes, {"x": X, "n": np.array(turns)}, CONSTANTS)


@pytest.mark.parametrize("axis", [0, 1])
def test_its_tensors_may_differ_in_shape(axis):
    step = "end = Add(i, zero) part = Slice(x, zero, end, axes) t = SequenceInsert(s, part)"
    nodes = loop(step, "SequenceConstruct(x)") + f"y = ConcatFromSequence<axis={axis}>(all) "
    nodes += "z = SequenceAt(all, last) k = SequenceLength(all)"
    check(nodes, {"x": X, "n": np.array(3)}, {**CONSTANTS, "axes": [axis]}, outputs="y z k")


def test_its_tensors_may_differ_in_rank():
    step = "u = SequenceAt(s, last) v = ReduceMax<keepdims=0>(u, zero) t = SequenceInsert(s, v)"
    nodes = loop(step, "SequenceConstruct(x)") + "y = SequenceAt(all, last) z = SequenceAt(all, k)"
    check(nodes, {"x": X, "n": np.array(3), "k": np.array(1)}, CONSTANTS, outputs="y z")


def test_a_loop_may_stop_early_and_append_in_a_branch():
    step = """
        row = Gather(x, i)
        top = ReduceMax<keepdims=0>(row)
        keeps = Greater(top, least)
        t = If(keeps) <then_branch = a () => (seq(float[]) u) { u = SequenceInsert(s, row) },
                       else_branch = b () => (seq(float[]) v) { v = Identity(s) }>
    """
    nodes = loop(step, ending="c = Less(i, stop)") + "y = ConcatFromSequence<axis=0>(all)"
    constants = {**CONSTANTS, "n": np.array(2**62), "least": np.median(X.max((1, 2)))}
    check(nodes, {"x": X, "stop": np.array(4)}, constants)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("form", ["unbind", "size", "sizes"])
def test_the_number_of_parts_may_be_open(axis, form):
    operands = "x" if form == "unbind" else "x, sizes"
    nodes = f"""
        parts = SplitToSequence<axis={axis}, keepdims={int(form != "unbind")}>({operands})
        y = SequenceAt(parts, at)
        z = SequenceAt(parts, last)
        k = SequenceLength(parts)
    """
    sizes = np.int64([1, 0, X.shape[axis] - 1]) if form == "sizes" else np.array(2)
    check(nodes, {"x": X, "sizes": sizes, "at": np.array(0)}, CONSTANTS, outputs="y z k")


def test_parts_of_size_one_may_lose_their_axis():
    nodes = "parts = SplitToSequence<keepdims=0>(x, size) y = ConcatFromSequence<axis=0>(parts)"
    check(nodes, {"x": X}, {"size": np.array(1)})


@pytest.mark.parametrize(
    ("nodes", "text"),
    [
        (loop(APPEND_ROW) + "y = SequenceAt(all, n)", "index 2"),
        (loop(APPEND_ROW) + "u = SequenceErase(all) y = SequenceAt(u, last)", "length is known"),
    ],
)
def test_faults_and_limits_are_explained(nodes, text):
    inputs = {"x": X, "n": np.array(2)}
    with pytest.raises(RefusedError, match=text):
        run(model_of(nodes, inputs, CONSTANTS), inputs.values())
