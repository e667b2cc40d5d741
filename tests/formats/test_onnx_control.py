import numpy as np
import onnx
import pytest

from onnx_models import check, model_of, peer_session
from running import RefusedError, expect, run, seeded

X = seeded((3, 4))
YES, NO = np.array(True), np.array(False)


def count(value):
    return np.array(value, "int64")


@pytest.mark.parametrize("condition", [YES, NO])
def test_branches_read_outer_values_and_differ_in_shape(condition):
    nodes = """
        t = Add(x, w)
        y = If(c) <then_branch = g () => (float[?,?] a) { a = Mul(t, w) },
                   else_branch = g () => (float[?,?] b) { b = Concat<axis=0>(x, t) }>
    """
    check(nodes, {"x": X, "c": condition}, {"w": seeded((4,))})


@pytest.mark.parametrize("sign", [1, -1])
def test_a_condition_that_depends_on_data(sign):
    nodes = """
        s = ReduceSum<keepdims=0>(x)
        c = Greater(s, zero)
        y = If(c) <then_branch = g () => (float[?,?] a) {
                       a = If(c) <then_branch = g () => (float[?,?] d) { d = Neg(x) },
                                  else_branch = g () => (float[?,?] e) { e = Identity(x) }> },
                   else_branch = g () => (float[?,?] b) { b = Add(x, s) }>
    """
    check(nodes, {"x": sign * X}, {"zero": np.float32(0)})


def test_a_branch_that_is_not_taken_may_not_suit_the_shapes():
    nodes = """
        y = If(c) <then_branch = g () => (float[?] a) { a = Squeeze(x, axes) },
                   else_branch = g () => (float[?,?] b) { b = Identity(x) }>
    """
    check(nodes, {"x": X, "c": NO}, {"axes": count([0])}, expected=[X])
    with pytest.raises(RefusedError, match="squeeze"):
        run(model_of(nodes, {"x": X, "c": YES}, {"axes": count([0])}), [X, YES])


GROWING = """
    y, stack = Loop({controls}, x) <
      body = g (int64 i, bool go, float[?,?] v) => (bool c, float[?,?] u, float s) {{
        u = Concat<axis=0>(v, x)
        s = ReduceSum<keepdims=0>(u)
        c = Less(i, two)
    }}>
"""


@pytest.mark.parametrize("turns", [0, 1, 9])
@pytest.mark.parametrize("condition", [YES, NO])
def test_a_loop_carries_a_growing_value_and_stacks_another(turns, condition):
    inputs = {"x": X, "n": count(turns), "go0": condition}
    check(GROWING.format(controls="n, go0"), inputs, {"two": count(2)}, outputs="y stack")


def test_a_loop_with_only_a_condition():
    nodes = GROWING.format(controls='"", go0')
    check(nodes, {"x": X, "go0": YES}, {"two": count(2)}, outputs="y stack")


def test_a_loop_that_builds_a_sequence_is_unrolled():
    nodes = """
        empty = SequenceEmpty()
        all = Loop(n, yes, empty) <
          body = g (int64 i, bool go, seq(float[?]) s) => (bool c, seq(float[?]) t) {
            row = Gather(x, i)
            t = SequenceInsert(s, row)
            c = Identity(go)
        }>
        y = ConcatFromSequence<axis=1, new_axis=1>(all)
    """
    check(nodes, {"x": X}, {"n": count(3), "yes": YES})


@pytest.mark.parametrize(
    "attributes",
    [
        "",
        "scan_input_axes=[1], scan_output_axes=[-1],",
        "scan_input_directions=[1], scan_output_directions=[1],",
    ],
)
def test_scan(attributes):
    nodes = f"""
        y, all = Scan(s, x) <num_scan_inputs=1, {attributes}
            body = g (float[?] sum, float[?] row) => (float[?] next, float[?] out) {{
                next = Add(sum, row)
                out = Mul(next, w)
            }}>
    """
    check(nodes, {"s": seeded((4,)), "x": seeded((4, 4)), "w": seeded((1,))}, outputs="y all")


def test_sequences_of_known_length():
    nodes = """
        parts = SplitToSequence<axis=1>(x, sizes)
        fewer = SequenceErase(parts, one)
        more = SequenceInsert(fewer, x, one)
        y = ConcatFromSequence<axis=1>(more)
        z = SequenceAt(parts, last)
        n = SequenceLength(more)
    """
    constants = {"sizes": count([1, 2, 1]), "one": count(1), "last": count(-1)}
    check(nodes, {"x": X}, constants, outputs="y z n")


def with_functions(functions):
    return onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["" : 21, "mine" : 1]>
        g (float[3,4] x) => (float[3,4] y, float[3,4] z) {
            y = mine.F<slope=0.5>(x) z = mine.F(x) }"""
        + "".join(f'<domain: "mine", opset_import: ["" : 21, "mine" : 1]> {f}' for f in functions)
    ).SerializeToString()


def test_functions_pass_on_attributes_and_have_defaults():
    model = with_functions(
        [
            "F <slope: float = 0.25> (a) => (b) { b = mine.G<k: float = @slope>(a) }",
            "G <k> (a) => (b) { b = LeakyRelu<alpha: float = @k>(a) }",
        ]
    )
    expect(model, [X], [np.maximum(X, X / 2), np.maximum(X, X / 4)])


def test_a_function_that_calls_itself_is_refused():
    with pytest.raises(RefusedError, match="call themselves"):
        run(with_functions(["F <slope> (a) => (b) { t = mine.F(a) b = mine.F(t) }"]), [X])


def test_random_numbers_have_their_distributions():
    nodes = """
        u = RandomUniformLike<low=2.0, high=4.0>(x)
        n = RandomNormal<shape=[20000], mean=1.0, scale=3.0>()
        b = Bernoulli(x)
        m = Multinomial<sample_size=20000>(logits)
    """
    x = np.full(20000, 0.3, "f")
    model = model_of(nodes, {"x": x}, {"logits": np.log([[1, 3]], dtype="f")}, outputs="u n b m")
    u, n, b, m = results = run(model, [x])
    assert [r.dtype for r in results] == [r.dtype for r in peer_session(model).run(None, {"x": x})]
    assert 2 <= u.min() < u.max() <= 4
    np.testing.assert_allclose(
        [u.mean(), n.mean(), n.std(), b.mean(), m.mean()], [3, 1, 3, 0.3, 0.75], atol=0.06
    )
