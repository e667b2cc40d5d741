"""The delegate in LiteRT: which nodes it takes, their shapes and their state.

`tflite_models.check` runs each single operator through it.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from delegating import LIBRARY, TAKE_ALL, invoke, opened
from running import assert_close, run, seeded
from tflite_models import constant, model_of, options_of, packed, result
from tflite_subgraphs import COUNT, FLAG, X, counter_with_two_signatures, start_at, subgraphs

DEMO = (Path(__file__).parents[3] / "examples" / "demo" / "shapes_int8.tflite").read_bytes()
LOGGING = {"logging-severity": "debug"}
# The first adds XNNPACK, which is offered what the delegate leaves.
RESOLVERS = pytest.mark.parametrize("resolver", [OpResolverType.AUTO, OpResolverType.BUILTIN_REF])


def shares(log):
    """For each subgraph, how many nodes were taken, and of how many."""
    return [(int(taken), int(of)) for taken, of in re.findall(r"takes (\d+) of (\d+)", log)]


def same_as_litert(model, *runs, options=LOGGING, **more):
    ours, theirs = opened(model, options, **more), opened(model)
    for inputs in runs:
        assert_close(invoke(ours, inputs), invoke(theirs, inputs))


def picture(batch=1, seed=0):
    return [seeded((batch, 48, 48, 3), opened(DEMO).get_input_details()[0]["dtype"], seed)]


def test_a_network_gives_the_bits_that_the_command_does():
    assert_close(invoke(opened(DEMO, TAKE_ALL), picture()), run(DEMO, picture()))


def test_inner_tensors_are_computed_if_the_interpreter_preserves_them():
    model, main = subgraphs(1)
    inner = main.add("ABS", [main.input()])
    main.finish(main.add("NEG", [inner]))
    interpreter = opened(packed(model), TAKE_ALL, experimental_preserve_all_tensors=True)
    assert_close([*invoke(interpreter, [X]), interpreter.get_tensor(inner)], [-abs(X), abs(X)])


def dense(main, x, weights):
    return main.add("FULLY_CONNECTED", [x, weights, -1], options_of("FullyConnectedOptions"))


def test_a_resized_extent_loads_the_model_once_more_and_then_stays_open(capfd):
    model, main = subgraphs(1)
    main.finish(dense(main, main.input("FLOAT32", (1, 3)), main.constant(seeded((5, 3)))))
    ours, theirs = opened(packed(model), LOGGING), opened(packed(model))
    for batch in (1, 4, 2, 7, 0, 1):
        ours.resize_tensor_input(0, (batch, 3))
        ours.allocate_tensors()
        assert ours.get_output_details()[0]["shape"].tolist() == [batch, 5]  # before any run
        assert_close(invoke(ours, [seeded((batch, 3))]), invoke(theirs, [seeded((batch, 3))]))
    assert capfd.readouterr().out.count("loaded a model") == 2


def test_an_extent_that_the_file_leaves_open_needs_no_second_load(capfd):
    model, main = subgraphs(1)
    main.finish(main.add("TANH", [main.input()]))
    main.graph.tensors[0].shapeSignature = [-1]
    same_as_litert(packed(model), *([seeded((length,))] for length in (9, 2, 30)))
    assert capfd.readouterr().out.count("loaded a model") == 1


def test_an_input_may_change_its_rank():
    model, _ = model_of("SOFTMAX", [X], [result()], options_of("SoftmaxOptions", beta=0.5))
    same_as_litert(model, [X], [seeded((2, 3, 5))], [X], options=TAKE_ALL)


def test_a_shape_that_the_model_refuses_is_an_error_that_can_be_put_right():
    model, inputs = model_of("ADD", [X, X], [result()])
    interpreter = opened(model, TAKE_ALL)
    with pytest.raises(RuntimeError, match=r"(?s)TfLiteArmnnDelegate: .*do not broadcast"):
        invoke(interpreter, [X, seeded((3,))])
    assert_close(invoke(interpreter, inputs), [2 * X])


def test_a_failed_run_is_an_error_that_names_the_fault():
    model, inputs = model_of("GATHER", [X, np.int32([1])], [result()], options_of("GatherOptions"))
    interpreter = opened(model, TAKE_ALL)
    with pytest.raises(RuntimeError, match=r"TfLiteArmnnDelegate: .*index 9"):
        invoke(interpreter, [X, np.int32([9])])
    assert_close(invoke(interpreter, inputs), [X[1:2]])


def test_complex_numbers_pass_in_and_out():
    operands = [seeded((2, 8)), constant([2, 8])]
    model, inputs = model_of("RFFT2D", operands, [result("complex64")])
    same_as_litert(model, inputs, options=TAKE_ALL)
    model, inputs = model_of("COMPLEX_ABS", [np.complex64([3 + 4j, 1j])], [result()])
    same_as_litert(model, inputs, [np.complex64([5 - 12j])], options=TAKE_ALL)


def branching(model_parts, x):
    """Adds an IF, which LiteRT keeps, on the sign of the sum of `x`."""
    main, then, otherwise = model_parts
    total = main.add("SUM", [x, main.constant(np.int32([0, 1]))], options_of("ReducerOptions"))
    test = main.add("GREATER", [total, main.constant(np.float32(0))], results=[FLAG])
    then.finish(then.add("TANH", [then.input()]))
    otherwise.finish(otherwise.add("ABS", [otherwise.input()]))
    branches = options_of("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    return main.add("IF", [test, x], branches, [("FLOAT32", (1, 4))])


@RESOLVERS
def test_partitions_around_a_node_that_litert_keeps_share_their_float16_weights(resolver, capfd):
    model, *parts = subgraphs(3)
    main = parts[0]
    weights = main.add("DEQUANTIZE", [main.constant(seeded((4, 4), "float16"))])
    chosen = branching(parts, dense(main, main.input("FLOAT32", (1, 4)), weights))
    main.finish(dense(main, chosen, weights))
    runs = [[sign * seeded((batch, 4))] for batch in (1, 3) for sign in (1, -1)]
    same_as_litert(packed(model), *runs, resolver=resolver)
    log = capfd.readouterr().out
    assert shares(log)[:3] == [(5, 6), (1, 1), (1, 1)]
    assert "keeps node 4 (IF): it calls subgraphs" in log
    assert "loaded a model of 2 nodes" in log  # the second product, with its own DEQUANTIZE


def test_a_derived_constant_still_reaches_litert_and_the_outputs():
    model, *parts = subgraphs(3)
    main = parts[0]
    first, second = (
        main.add("DEQUANTIZE", [main.constant(seeded((1, 4), "float16", seed))]) for seed in (1, 2)
    )
    main.finish(main.add("ADD", [branching(parts, first), main.input()]), second)
    same_as_litert(packed(model), [X], [-X])


@RESOLVERS
def test_a_shape_that_depends_on_data_reaches_the_nodes_that_litert_keeps(resolver):
    model, *parts = subgraphs(3)
    main = parts[0]
    places = main.add("WHERE", [main.input("BOOL")], results=[("INT64",)])
    main.finish(main.add("NEG", [branching(parts, main.add("CAST", [places]))]), places)
    masks = [1, 0, 1, 1], [0, 0, 0, 1], [1, 1, 1, 1], [1, 0, 0, 0]
    same_as_litert(packed(model), *([np.array(mask, bool)] for mask in masks), resolver=resolver)


def test_the_subgraphs_of_a_loop_are_delegated_while_its_tensor_grows(capfd):
    model, main, test, body = subgraphs(3)
    count, _ = test.input(*COUNT), test.input()
    test.finish(test.add("GREATER", [count, test.constant(np.int32(0))], results=[FLAG]))
    count, x = body.input(*COUNT), body.input()
    fewer = body.add("SUB", [count, body.constant(np.int32(1))], results=[COUNT])
    joined = body.add(
        "CONCATENATION", [x, body.add("TANH", [x])], options_of("ConcatenationOptions")
    )
    body.finish(fewer, joined)
    loop = options_of("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2)
    main.finish(*main.add("WHILE", [main.input(*COUNT), main.input()], loop, [COUNT, ()]))
    same_as_litert(packed(model), *([np.array(turns, "int32"), X] for turns in (3, 0, 5)))
    assert shares(capfd.readouterr().out) == [(0, 1), (1, 1), (3, 3)]


def test_an_operator_that_junco_lacks_stays_with_litert_unless_that_is_forbidden(capfd):
    model, main = subgraphs(1)
    operands = [main.constant(seeded((2, 2))), main.add("ABS", [main.input()])]
    hashed = main.add(
        "LSH_PROJECTION", operands, options_of("LSHProjectionOptions", type=2), [COUNT]
    )
    main.finish(main.add("CAST", [hashed]))
    same_as_litert(packed(model), [X])
    assert shares(capfd.readouterr().out) == [(2, 3)]
    with pytest.raises(RuntimeError, match=r"node 1 \(LSH_PROJECTION\): the operator is not impl"):
        opened(packed(model), TAKE_ALL)


def recurrent(batch):
    model, main = subgraphs(1)
    operands = [main.constant(seeded(shape)) for shape in ((3, 4), (3, 3), (3,))]
    x, state = main.input("FLOAT32", (batch, 4)), main.tensor("FLOAT32", (batch, 3))
    main.graph.tensors[state].isVariable = True
    options = options_of("RNNOptions", fusedActivationFunction=4)
    main.finish(main.add("RNN", [x, *operands, state], options))
    return packed(model), state


def test_a_recurrent_layers_state_is_litert_s_tensor():
    model, state = recurrent(2)

    def story(interpreter):
        for step in range(7):
            if step == 2:
                interpreter.reset_all_variables()
            if step == 4:
                interpreter.set_tensor(state, seeded((2, 3)))
            if step == 5:
                interpreter.resize_tensor_input(state, (1, 3))
            yield from invoke(interpreter, [seeded((1 if step >= 5 else 2, 4), seed=step)])
            yield interpreter.get_tensor(state)

    assert_close(story(opened(model, TAKE_ALL)), story(opened(model)))


@RESOLVERS
def test_resource_variables_are_taken_and_outlast_a_resize(resolver):
    model, main, initializer = subgraphs(2)
    start_at(main, initializer, X)
    main.finish(main.add_to_variable(main.handle(), main.input()))
    same_as_litert(
        packed(model), [X], [X], [seeded((1,))], [X], options=TAKE_ALL, resolver=resolver
    )


def test_resource_variables_that_signatures_share_stay_with_litert(capfd):
    interpreter = opened(packed(counter_with_two_signatures()), LOGGING)
    add, scale = map(interpreter.get_signature_runner, ("add", "scale"))
    assert_close([add(in0=X)["out"], scale(in0=X)["out"]], [2 * X, 2 * X * X])
    assert shares(capfd.readouterr().out) == [(1, 5), (1, 3)]


def test_one_delegate_serves_interpreters_on_several_threads():
    delegate = load_delegate(str(LIBRARY), TAKE_ALL)
    pictures = [picture(seed=seed) for seed in range(4)]

    def classify(inputs):
        interpreter = Interpreter(model_content=DEMO, experimental_delegates=[delegate])
        return [invoke(interpreter, inputs)[0] for _ in range(20)][-1]

    with ThreadPoolExecutor(4) as pool:
        assert_close(pool.map(classify, pictures), [run(DEMO, x)[0] for x in pictures])


def test_the_delegate_may_come_after_the_tensors_are_allocated():
    """LiteRT has then worked out the SHAPE, and holds it as a tensor that no run changes."""
    model, *parts = subgraphs(3)
    main = parts[0]
    x = main.input("FLOAT32", (1, 4))
    extents = main.add("SHAPE", [x], options_of("ShapeOptions", outType=2), [("INT32", (2,))])
    main.finish(main.add("RESHAPE", [branching(parts, x), extents]), extents)
    ours, theirs = opened(packed(model)), opened(packed(model))
    ours.allocate_tensors()
    delegate = load_delegate(str(LIBRARY))
    ours._interpreter.ModifyGraphWithDelegate(delegate._get_native_delegate_pointer())
    for inputs in ([seeded((1, 4))], [seeded((3, 4))]):
        assert_close(invoke(ours, inputs), invoke(theirs, inputs))
    del ours  # before its delegate
