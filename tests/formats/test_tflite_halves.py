"""A float16 model keeps float32's range between its nodes."""

import numpy as np

from running import expect
from tflite_models import model_of, result


def test_squares_do_not_overflow():
    model, inputs = model_of("L2_NORMALIZATION", [np.float16([[3000, -4000]])], [result("float16")])
    expect(model, inputs, [np.float16([[0.6, -0.8]])], tolerance=0)
