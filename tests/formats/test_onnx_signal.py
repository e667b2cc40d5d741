import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, run, seeded


def pairs(z):
    return np.stack([z.real, z.imag], -1)


@pytest.mark.parametrize("length", [1, 2, 7, 12, 64, 1009])
def test_dft_of_any_length(length):
    x = seeded((2, 13, 3, 2), "float64")
    z, constants = x[..., 0] + 1j * x[..., 1], {"n": np.array(length)}
    nodes = """
        forward = DFT(x, n)
        inverse = DFT<inverse=1>(x, n)
        half = DFT<onesided=1>(real, n)
        back = DFT<onesided=1, inverse=1>(x, n)
    """
    expected = [
        pairs(np.fft.fft(z, length, 1)),
        pairs(np.fft.ifft(z, length, 1)),
        pairs(np.fft.rfft(z.real, length, 1)),
        np.fft.irfft(z, length, 1)[..., None],
    ]
    inputs = {"x": x, "real": x[..., :1]}
    check(nodes, inputs, constants, expected, 1e-11, outputs="forward inverse half back", opset=17)


@pytest.mark.parametrize("axis", [0, -3, 2])
def test_dft_with_its_axis_as_an_input(axis):
    x = seeded((3, 4, 5, 1))
    expected = pairs(np.fft.fft(x[..., 0], axis=axis % 4)).astype("float32")
    check("y = DFT(x, , axis)", {"x": x, "axis": np.array(axis)}, expected=[expected])


@pytest.mark.parametrize(
    ("constants", "message"),
    [({"n": 0, "axis": 0}, "must be positive"), ({"n": 4, "axis": -1}, "imaginary")],
)
def test_dft_refusals(constants, message):
    x = seeded((3, 2))
    with pytest.raises(RefusedError, match=message):
        run(model_of("y = DFT(x, n, axis)", {"x": x}, constants), [x])


@pytest.mark.parametrize(
    ("node", "parts"),
    [("STFT(x, step, window)", 1), ("STFT<onesided=0>(x, step, , length)", 2)],
)
def test_stft(node, parts):
    x = seeded((2, 41, parts))
    window = seeded((10,))
    z = x[..., 0] if parts == 1 else x[..., 0] + 1j * x[..., 1]
    frames = np.lib.stride_tricks.sliding_window_view(z, 10, 1)[:, ::3]
    expected = np.fft.rfft(frames * window) if parts == 1 else np.fft.fft(frames)
    constants = {"step": 3, "window": window, "length": 10}
    check(f"y = {node}", {"x": x}, constants, [pairs(expected).astype("float32")])


@pytest.mark.parametrize("op", ["HannWindow", "HammingWindow", "BlackmanWindow"])
def test_windows(op):
    check(f"y = {op}<periodic=0, output_datatype=11>(n)", {"n": np.array(9)})


def test_hamming_window_with_coefficients():
    expected = np.hamming(9).astype("float32")
    check("y = HammingWindow<periodic=0>(n)", {"n": np.array(9)}, expected=[expected], opset=29)


def test_mel_weight_matrix():
    constants = {"n": 400, "rate": 16000, "low": np.float32(20), "high": np.float32(7600)}
    check("y = MelWeightMatrix(bands, n, rate, low, high)", {"bands": np.array(80)}, constants)
