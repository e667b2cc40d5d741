import numpy as np
import pytest

from running import expect, seeded
from tflite_models import constant, model_of, peer_results, result


def pairs(z):
    return np.stack([z.real, z.imag], -1)


@pytest.mark.parametrize(
    ("shape", "lengths"), [((3, 1, 16), [1, 16]), ((2, 3, 5), [4, 8]), ((6, 9), [2, 4])]
)
def test_rfft2d(shape, lengths):
    model, inputs = model_of("RFFT2D", [seeded(shape), constant(lengths)], [result("complex64")])
    expect(model, inputs, [pairs(z) for z in peer_results(model, inputs)])


@pytest.mark.parametrize("builtin", ["REAL", "IMAG", "COMPLEX_ABS"])
def test_parts(builtin):
    z = seeded((2, 3)) * 1e30 + 1j * seeded((2, 3), seed=1)
    model, inputs = model_of(builtin, [z], [result()])
    expect(model, [pairs(z)], peer_results(model, inputs))
