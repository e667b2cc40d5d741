"""Each layer runs twice in a row on its variables, so that the state that it leaves counts too."""

from dataclasses import dataclass

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from running import RefusedError, expect, run, seeded
from tflite_models import (
    Operand,
    add_tensor,
    constant,
    model_of,
    operator_of,
    options_of,
    packed,
    peer_results,
    result,
)

STEPS, BATCH, INPUTS, UNITS = 5, 2, 7, 8
TANH, RELU = schema.ActivationFunctionType.TANH, schema.ActivationFunctionType.RELU


@dataclass
class Variable(Operand):
    is_constant: bool = True


def variable(shape, dtype="float32", **quantization):
    return Variable(np.zeros(shape, dtype), **quantization)


def twice(builtin, operands, options, results=None, intermediates=()):
    results = results or [result()]
    data, inputs = model_of(builtin, operands, results, options)
    model = schema.ModelT.InitFromPackedBuf(data, 0)
    graph = model.subgraphs[0]
    first = graph.operators[0]
    for index, operand in zip(first.inputs, operands, strict=True):
        if isinstance(operand, Variable):
            graph.tensors[index].isVariable, graph.tensors[index].buffer = True, 0
    second = operator_of(first.inputs, [add_tensor(model, y) for y in results], options)
    first.intermediates = second.intermediates = [add_tensor(model, y) for y in intermediates]
    graph.operators.append(second)
    graph.outputs = [*first.outputs, *second.outputs]
    return packed(model), inputs


def check(*arguments, tolerance=1e-5, steps=0, **options):
    model, inputs = twice(*arguments, **options)
    expect(model, inputs, peer_results(model, inputs), tolerance, steps)


class Weights:
    """Makes different constants of one kind: "float", "hybrid" or "integer"."""

    def __init__(self, kind="float"):
        self.kind, self.seed = kind, 0

    def floats(self, *shape):
        self.seed += 1
        return constant(seeded(shape, seed=self.seed) / 2, "float32")

    def integers(self, dtype, shape, scale, shift=0):
        self.seed += 1
        values = np.maximum(seeded(shape, dtype, self.seed), -np.iinfo(dtype).max) >> shift
        return constant(values, dtype, scales=(scale * (1 + self.seed % 5 / 7),))

    def matrix(self, *shape):
        return self.floats(*shape) if self.kind == "float" else self.integers("int8", shape, 0.004)

    def factors(self, *shape):
        if self.kind == "integer":
            return self.integers("int16", shape, 2e-5)
        return self.matrix(*shape)

    def norm(self):
        return self.factors(UNITS) if self.kind == "integer" else self.floats(UNITS)

    def bias(self, size):
        if self.kind == "integer":
            return self.integers("int32", (size,), 1e-4, shift=19)
        return self.floats(size)

    def per_gate(self, features, make, count=4):
        return [None if i == 0 and "coupled" in features else make() for i in range(count)]

    def lstm(self, features, inputs=INPUTS):
        """The 17 operands of one direction, and the width of its hidden state."""
        # LiteRT's integer peepholes are wrong if a projection changes the width.
        keeps_width = self.kind == "integer" and "peepholes" in features
        width = 6 if "projection" in features and not keeps_width else UNITS
        peepholes = self.per_gate(features, lambda: self.factors(UNITS), 3)
        projection = [self.matrix(width, UNITS), self.bias(width)]
        return [
            *self.per_gate(features, lambda: self.matrix(UNITS, inputs)),
            *self.per_gate(features, lambda: self.matrix(UNITS, width)),
            *(peepholes if "peepholes" in features else [None] * 3),
            *self.per_gate(features, lambda: self.bias(UNITS)),
            *(projection if "projection" in features else [None] * 2),
        ], width

    def norms(self, features):
        return self.per_gate(features, self.norm) if "norm" in features else [None] * 4

    def rnn(self, inputs=INPUTS):
        matrices = [self.matrix(UNITS, inputs), self.matrix(UNITS, UNITS)]
        return [*matrices, self.bias(UNITS), variable((BATCH, UNITS))]


def sequence(is_time_major, dtype="float32", seed=0):
    shape = (STEPS, BATCH, INPUTS) if is_time_major else (BATCH, STEPS, INPUTS)
    return seeded(shape, dtype, seed)


def forward_lstm(is_sequence, features, dtype):
    """The builtin, its input and its options."""
    fields = {"fusedActivationFunction": TANH}
    if "clips" in features:
        fields |= {"cellClip": 0.8, "projClip": 0.5}
    if not is_sequence:
        return "LSTM", seeded((BATCH, INPUTS), dtype), options_of("LSTMOptions", **fields)
    is_time_major = "coupled" in features
    options = options_of("UnidirectionalSequenceLSTMOptions", timeMajor=is_time_major, **fields)
    return "UNIDIRECTIONAL_SEQUENCE_LSTM", sequence(is_time_major, dtype), options


# LiteRT's hybrid kernels also round the input and the hidden state to 8 bits.
TOLERANCES = {"float": 1e-5, "hybrid": 0.03}
FEATURES = [
    "",
    "coupled peepholes",
    "projection clips",
    "coupled peepholes projection norm",
    "norm",
]


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize(("kind", "is_sequence"), [("float", 0), ("float", 1), ("hybrid", 1)])
def test_lstm(features, kind, is_sequence):
    weights = Weights(kind)
    builtin, x, options = forward_lstm(is_sequence, features, "float32")
    layer, width = weights.lstm(features)
    state = [variable((BATCH, width)), variable((BATCH, UNITS))]
    operands = [x, *layer, *state, *weights.norms(features)]
    check(builtin, operands, options, tolerance=TOLERANCES[kind])


def integer_lstm(features, is_sequence, cell_scale=2**-11):
    weights = Weights("integer")
    builtin, x, options = forward_lstm(is_sequence, features, "int8")
    layer, width = weights.lstm(features)
    output = {"scales": (0.007,), "zero_points": (-3,)}
    state = [
        variable((BATCH, width), "int8", **output),
        variable((BATCH, UNITS), "int16", scales=(cell_scale,)),
    ]
    hidden = {"scales": (0.008,), "zero_points": (5,)} if "projection" in features else output
    inner = [
        *(result("int16", scales=(2e-4 + i * 3e-5,)) for i in range(4)),
        result("int8", **hidden),
    ]
    x = Operand(x, scales=(0.01,), zero_points=(9,))
    operands = [x, *layer, *state, *weights.norms(features)]
    return builtin, operands, options, [result("int8", **output)], inner


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize(("is_sequence", "cell_scale"), [(0, 2**-9), (1, 2**-11), (1, 2**-15)])
def test_integer_lstm(features, is_sequence, cell_scale):
    check(*integer_lstm(features, is_sequence, cell_scale), steps=int("norm" in features))


def test_a_cell_scale_must_be_a_power_of_two():
    with pytest.raises(RefusedError, match="power of two"):
        run(*twice(*integer_lstm("", True, 0.001)))


def test_basic_lstm():
    weights = Weights()
    operands = [
        seeded((BATCH, INPUTS)),
        variable((BATCH, UNITS)),
        weights.matrix(4 * UNITS, INPUTS + UNITS),
        weights.bias(4 * UNITS),
        variable((BATCH, UNITS)),
    ]
    options = options_of("LSTMOptions", fusedActivationFunction=TANH, kernelType=1)
    check("LSTM", operands, options, [result()] * 4)


def test_integer_basic_lstm():
    # The sums' factor is above 1/2. Below that, LiteRT's rounding depends on its matrix library.
    signal, cell = {"scales": (2**-7,), "zero_points": (128,)}, {"scales": (2**-11,)}
    matrix = seeded((4 * UNITS, INPUTS + UNITS), "uint8")
    operands = [
        Operand(seeded((BATCH, INPUTS), "uint8"), **signal),
        variable((BATCH, UNITS), "uint8", scales=(2**-7,)),
        constant(matrix, "uint8", scales=(0.02,), zero_points=(120,)),
        constant(seeded((4 * UNITS,), "int16"), scales=(0.02 / 128,)),
        variable((BATCH, UNITS), "int16", **cell),
    ]
    options = options_of("LSTMOptions", fusedActivationFunction=TANH, kernelType=1)
    results = [result("uint8", **signal), result("int16", **cell)] * 2
    check("LSTM", operands, options, results)


@pytest.mark.parametrize("auxiliary", ["none", "weighted", "backward"])
@pytest.mark.parametrize("merges", [False, True])
def test_bidirectional(auxiliary, merges):
    weights = Weights()
    x = sequence(merges)
    other = None if auxiliary == "none" else sequence(merges, seed=1)
    fields = {"fusedActivationFunction": TANH, "timeMajor": merges, "mergeOutputs": merges}
    results = [result()] * (2 - merges)

    def more(count):
        is_weighted = auxiliary == "weighted"
        return [weights.matrix(UNITS, INPUTS) if is_weighted else None for _ in range(count)]

    layers = [*weights.lstm("peepholes")[0], *weights.lstm("")[0]]
    operands = [x, *layers, *(variable((BATCH, UNITS)) for _ in range(4)), other, *more(8)]
    options = options_of("BidirectionalSequenceLSTMOptions", **fields)
    check("BIDIRECTIONAL_SEQUENCE_LSTM", operands, options, results)

    if auxiliary == "backward" and not merges:
        other = x  # which LiteRT's RNN reads in its place when the batch comes first
    operands = [x, *weights.rnn(), *weights.rnn(), other, *more(2)]
    options = options_of("BidirectionalSequenceRNNOptions", **fields)
    check("BIDIRECTIONAL_SEQUENCE_RNN", operands, options, results)


@pytest.mark.parametrize("kind", TOLERANCES)
def test_rnn(kind):
    layer, tolerance = Weights(kind).rnn(), TOLERANCES[kind]
    options = options_of("RNNOptions", fusedActivationFunction=RELU)
    check("RNN", [seeded((BATCH, INPUTS)), *layer], options, tolerance=tolerance)
    options = options_of("SequenceRNNOptions", fusedActivationFunction=TANH)
    check("UNIDIRECTIONAL_SEQUENCE_RNN", [sequence(False), *layer], options, tolerance=tolerance)


@pytest.mark.parametrize("kind", ["float", "hybrid", "integer"])
def test_svdf(kind):
    weights, rank, memory = Weights(kind), 2, 3
    filters = rank * UNITS
    layer = [weights.matrix(filters, INPUTS), weights.factors(filters, memory), weights.bias(UNITS)]
    options = options_of("SVDFOptions", rank=rank, fusedActivationFunction=RELU)
    if kind == "integer":
        x = Operand(seeded((BATCH, INPUTS), "int8"), scales=(0.01,), zero_points=(9,))
        state = variable((BATCH, filters * memory), "int16", scales=(2e-4,))
        check(
            "SVDF", [x, *layer, state], options, [result("int8", scales=(0.02,), zero_points=(-9,))]
        )
    else:
        operands = [seeded((BATCH, INPUTS)), *layer, variable((BATCH, filters * memory))]
        check("SVDF", operands, options, tolerance=TOLERANCES[kind])


def test_integer_lstm_too_long_to_unroll():
    builtin, operands, *rest = integer_lstm("projection clips", True)
    operands[0].array = seeded((BATCH, 100, INPUTS), "int8")
    check(builtin, operands, *rest)
