import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers

from running import RefusedError, expect, run, seeded, stream
from tflite_models import options_of, packed, peer_results
from tflite_subgraphs import (
    COUNT,
    FLAG,
    HANDLE,
    X,
    counter_with_two_signatures,
    start_at,
    subgraphs,
)


def expect_like_litert(model, frames):
    """Runs all the frames, resets, and runs them again."""
    expected = []
    peer = Interpreter(model_content=packed(model))
    peer.allocate_tensors()
    for frame in frames:
        for port, array in zip(peer.get_input_details(), frame, strict=True):
            peer.set_tensor(port["index"], array)
        peer.invoke()
        expected += [peer.get_tensor(port["index"]) for port in peer.get_output_details()]
    steps = ["run"] * len(frames)
    got = stream(
        packed(model), [x for frame in frames for x in frame] * 2, [*steps, "reset", *steps]
    )
    np.testing.assert_allclose(got, expected * 2, rtol=1e-6)


def test_a_variable_starts_as_call_once_leaves_it():
    model, main, initializer = subgraphs(2)
    start_at(main, initializer, X)
    main.finish(main.add_to_variable(main.handle(), main.input()))
    expect_like_litert(model, [[seeded((4,), seed=i)] for i in range(100)])


def test_one_branch_changes_a_variable():
    model, main, initializer, yes, no = subgraphs(4)
    start_at(main, initializer, X)
    options = options_of("IfOptions", thenSubgraphIndex=yes.index, elseSubgraphIndex=no.index)
    main.finish(main.add("IF", [main.input(*FLAG), main.input()], options))
    yes.finish(yes.add_to_variable(yes.handle(), yes.input()))
    no.finish(no.add("MUL", [no.add("READ_VARIABLE", [no.handle()]), no.input()]))
    expect_like_litert(model, [[np.array(i % 3 == 0), seeded((4,), seed=i)] for i in range(10)])


def test_a_loop_changes_a_variable_whose_handle_it_is_given():
    model, main, initializer, test, body = subgraphs(4)
    start_at(main, initializer, X)
    options = options_of("WhileOptions", condSubgraphIndex=test.index, bodySubgraphIndex=body.index)
    operands = [main.input(*COUNT), main.handle(), main.input()]
    main.finish(main.add("WHILE", operands, options, [COUNT, HANDLE, ()])[2])
    left, _, _ = test.input(*COUNT), test.input(*HANDLE), test.input()
    test.finish(test.add("GREATER", [left, test.constant(np.int32(0))], results=[FLAG]))
    left, handle, x = body.input(*COUNT), body.input(*HANDLE), body.input()
    fewer = body.add("SUB", [left, body.constant(np.int32(1))], results=[COUNT])
    body.finish(fewer, handle, body.add_to_variable(handle, x))
    expect_like_litert(model, [[np.array(turns, "int32"), X] for turns in (2, 0, 3)])


@pytest.mark.parametrize("builtin", ["IF", "WHILE"])
def test_a_variable_may_not_get_its_first_value_under_a_condition(builtin):
    model, main, test, body = subgraphs(3)
    operands = [main.handle(), main.input()]
    if builtin == "IF":
        operands.insert(0, main.input(*FLAG))
        options = options_of("IfOptions", thenSubgraphIndex=2, elseSubgraphIndex=2)
    else:
        options = options_of("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2)
    main.finish(main.add(builtin, operands, options, [HANDLE, ()])[1])
    _, _ = test.input(*HANDLE), test.input()
    test.finish(test.add("GREATER", [test.constant(np.int32(0))] * 2, results=[FLAG]))
    handle, x = body.input(*HANDLE), body.input()
    body.add("ASSIGN_VARIABLE", [handle, x], results=[])
    body.finish(handle, x)
    with pytest.raises(RefusedError, match="gets its first value in a branch or a loop"):
        run(packed(model), [X])


def test_signatures_are_chosen_by_name_and_share_their_variables():
    model = counter_with_two_signatures()
    got = stream(packed(model), [X] * 3, ["run", "scale", "run", "add", "run"])
    np.testing.assert_allclose(got, [2 * X, 2 * X * X, 3 * X], rtol=1e-6)
    np.testing.assert_array_equal(run(packed(model), {"in0": X}, "--signature", "scale"), [X * X])
    with pytest.raises(RefusedError, match='no signature "sum": the model has "add", "scale"'):
        run(packed(model), [X], "--signature", "sum")


def composite_of(decomposition, name="odml.mine", **attributes):
    return options_of(
        "StableHLOCompositeOptions",
        name=name,
        decompositionSubgraphIndex=decomposition.index,
        compositeAttributes=list(flexbuffers.Dumps(attributes)),
    )


def test_a_composite_runs_its_decomposition():
    model, main, inner = subgraphs(2)
    main.finish(main.add("STABLEHLO_COMPOSITE", [main.input()], composite_of(inner)))
    inner.finish(inner.add("TANH", [inner.input()]))
    expect(packed(model), [X], peer_results(packed(model), [X]))


def test_a_subgraph_that_calls_itself_is_refused():
    model, main = subgraphs(1)
    main.finish(main.add("STABLEHLO_COMPOSITE", [main.input()], composite_of(main)))
    with pytest.raises(RefusedError, match="call themselves"):
        run(packed(model), [X])


def test_random_numbers_change_with_each_run_and_reset_and_process():
    model, main = subgraphs(1)
    main.finish(main.add("RANDOM_UNIFORM", [main.constant(np.array([4], "int32"))]))
    runs = [stream(packed(model), [], ["run", "run", "reset", "run"]) for _ in range(2)]
    assert len(np.unique(np.concatenate(runs), axis=0)) == 6


def attention_on_a_cache(rows, **attributes):
    """Two heads share a cache of 9 rows, which serves as keys and values, after its update."""
    model, main, inner = subgraphs(2)
    query, cache, mask = (("FLOAT32", x) for x in [(1, rows, 2, 8), (1, 9, 1, 8), (1, 1, rows, 9)])
    scores = ("FLOAT32", (1, 2, rows, 9))

    def turned(x, *shape):
        order = inner.constant(np.int32([0, 2, 1, 3]))
        return inner.add("TRANSPOSE", [x, order], None, [("FLOAT32", shape)])

    def times(x, factor):
        return inner.add("MUL", [x, inner.constant(np.float32([factor]))], None, [scores])

    q, k, v, m = (inner.input(*like) for like in (query, cache, cache, mask))
    factors = [turned(q, 1, 2, rows, 8), turned(k, 1, 1, 9, 8)]
    y = inner.add("BATCH_MATMUL", factors, options_of("BatchMatMulOptions", adjY=True), [scores])
    y = times(y, attributes.get("scale", 1))
    if cap := attributes.get("logit_cap"):
        y = times(inner.add("TANH", [times(y, 1 / cap)], None, [scores]), cap)
    y = inner.add("ADD", [y, m], None, [scores])
    y = inner.add("SOFTMAX", [y], options_of("SoftmaxOptions", beta=1.0), [scores])
    mixed = [("FLOAT32", (1, 2, rows, 8))]
    y = inner.add(
        "BATCH_MATMUL", [y, turned(v, 1, 1, 9, 8)], options_of("BatchMatMulOptions"), mixed
    )
    inner.finish(turned(y, *query[1]))

    q, past, m = (main.input(*like) for like in (query, cache, mask))
    new, start = main.input("FLOAT32", (1, rows, 1, 8)), main.input("INT32", (4,))
    present = main.add("DYNAMIC_UPDATE_SLICE", [past, new, start], None, [cache])
    options = composite_of(inner, "odml.scaled_dot_product_attention", **attributes)
    main.finish(
        main.add("STABLEHLO_COMPOSITE", [q, present, present, m], options, [query]), present
    )
    return packed(model)


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("attributes", [{"scale": 0.25}, {"scale": 0.5, "logit_cap": 2.0}, {}])
def test_the_attention_composite(rows, attributes):
    model = attention_on_a_cache(rows, **attributes)
    mask = np.triu(np.full((1, 1, rows, 9), -np.inf, "float32"), 5)
    inputs = [seeded((1, rows, 2, 8)), seeded((1, 9, 1, 8)), mask, seeded((1, rows, 1, 8))]
    inputs.append(np.int32([0, 4, 0, 0]))
    expect(model, inputs, peer_results(model, inputs))
