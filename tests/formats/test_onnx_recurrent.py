import numpy as np
import pytest

from onnx_models import check, model_of, peer_session
from running import RefusedError, run, seeded

STEPS, BATCH, INPUTS, UNITS = 5, 3, 4, 6
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def layer(op, attributes="", direction="forward"):
    """The node with every operand, its inputs, its constants and its results."""
    ways = 2 if direction == "bidirectional" else 1
    rows = GATES[op] * UNITS
    inputs = {
        "x": seeded((STEPS, BATCH, INPUTS)),
        "lengths": np.array([5, 1, 3], "int32"),
        "h": seeded((ways, BATCH, UNITS)),
    }
    constants = {
        "w": seeded((ways, rows, INPUTS)) / 2,
        "r": seeded((ways, rows, UNITS)) / 2,
        "b": seeded((ways, 2 * rows)),
    }
    operands, results = "x, w, r, b, lengths, h", "y, last"
    if op == "LSTM":
        inputs["c"] = seeded((ways, BATCH, UNITS), seed=1)
        constants["p"] = seeded((ways, 3 * UNITS))
        operands, results = operands + ", c, p", results + ", cell"
    attributes = f'hidden_size={UNITS}, direction="{direction}"{attributes and ", "}{attributes}'
    node = f"{results} = {op}<{attributes}>({operands})"
    return node, inputs, constants, results.replace(",", "")


@pytest.mark.parametrize("op", GATES)
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
def test_directions(op, direction):
    node, inputs, constants, outputs = layer(op, direction=direction)
    check(node, inputs, constants, outputs=outputs, opset=7)


@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("RNN", 'clip=0.7, activations=["Relu"]'),
        ("GRU", "linear_before_reset=1, clip=0.9"),
        (
            "GRU",
            'activations=["HardSigmoid", "Softplus"], activation_alpha=[0.3], '
            "activation_beta=[0.4]",
        ),
        ("LSTM", "input_forget=1, clip=1.5"),
        (
            "LSTM",
            'activations=["Sigmoid", "ScaledTanh", "LeakyRelu"], '
            "activation_alpha=[0.5, 0.1], activation_beta=[2.0]",
        ),
    ],
)
def test_attributes(op, attributes):
    node, inputs, constants, outputs = layer(op, attributes)
    check(node, inputs, constants, outputs=outputs)


@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("RNN", 'activations=["Softsign", "ThresholdedRelu"], activation_alpha=[0.5]'),
        ("GRU", 'activations=["Sigmoid", "Softsign", "Softsign", "Tanh"], clip=0.9'),
        ("GRU", 'activations=["Sigmoid", "Softsign", "Sigmoid", "Tanh"], linear_before_reset=1'),
        ("LSTM", 'activations=["Sigmoid", "Softsign", "Tanh", "Sigmoid", "Tanh", "Softsign"]'),
    ],
)
def test_functions_that_are_composed(op, attributes):
    node, inputs, constants, outputs = layer(op, attributes, "bidirectional")
    check(node, inputs, constants, outputs=outputs)


def test_batch_first_with_weights_as_inputs():
    node, inputs, constants, outputs = layer("LSTM", direction="bidirectional")
    y, *states = peer_session(model_of(node, inputs, constants, outputs)).run(None, inputs)
    swapped = {name: x.swapaxes(0, 1) if x.ndim == 3 else x for name, x in inputs.items()}
    expected = [y.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)]
    check(node.replace("<", "<layout=1, "), swapped | constants, expected=expected, outputs=outputs)


def test_dynamic_quantize_lstm():
    rows = 4 * UNITS
    # Without VNNI, ONNX Runtime's products saturate unless signed weights fit in 7 bits.
    constants = {
        "w": seeded((1, INPUTS, rows), "int8") // 2,
        "r": seeded((1, UNITS, rows), "int8") // 2,
        "scales": abs(seeded((1, rows))) / 100,
        "zeros": np.zeros((1, rows), "int8"),
        "scale": np.array([0.008], "float32"),
        "zero": np.array([0], "int8"),
    }
    node = (
        f"y = com.microsoft.DynamicQuantizeLSTM<hidden_size={UNITS}>"
        "(x, w, r, , , , , , scales, zeros, scale, zero)"
    )
    # ONNX Runtime also rounds the input and the hidden state to 8 bits.
    check(node, {"x": seeded((STEPS, BATCH, INPUTS))}, constants, tolerance=0.01)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hidden_size=6", "hidden_size=7", "hidden_size is 7"),
        ("forward", "sideways", "sideways"),
        ("<", '<activations=["Sigmoid", "Swish"], ', "Swish"),
        ("<", '<activations=["Sigmoid"], ', "expected 2 activations"),
        ("x, w, r", "x, r, r", "input weights"),
    ],
)
def test_refusals(old, new, message):
    node, inputs, constants, outputs = layer("GRU")
    with pytest.raises(RefusedError, match=message):
        run(model_of(node.replace(old, new), inputs, constants, outputs), inputs.values())


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_length_beyond_the_input_is_refused(backend):
    node, inputs, constants, outputs = layer("RNN")
    inputs["lengths"][1] = STEPS + 1
    with pytest.raises(RefusedError, match="length 6"):
        run(model_of(node, inputs, constants, outputs), inputs.values(), "--backend", backend)
