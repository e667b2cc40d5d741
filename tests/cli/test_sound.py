"""WAV files."""

import struct
import uuid
import wave
from pathlib import Path

import numpy as np
import pytest
from harness import Port, assert_same, feed, junco, refusal

SAMPLES = np.float32([0, 0.5, -1, 0.25, -0.125, 0.75])
FLOAT_GUID = uuid.UUID("00000003-0000-0010-8000-00aa00389b71")


def recording(samples, size=2, rate=16000):
    """`samples` is [time] or [time, channels]."""
    integers = np.round(np.float64(samples) * 2.0**31).astype("<i4")
    data = integers.reshape(-1, 1).view("u1")[:, 4 - size :] ^ np.uint8(128 * (size == 1))
    with wave.open("clip.WAV", "wb") as file:
        file.setparams((samples[0].size, size, rate, 0, "NONE", ""))
        file.writeframes(data.tobytes())
    return "clip.WAV"


def chunks(*parts):
    body = b"".join(
        name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2) for name, data in parts
    )
    Path("clip").write_bytes(b"RIFF" + struct.pack("<I", len(body) + 4) + b"WAVE" + body)
    return "clip"


def format_chunk(code, size, extension=b""):
    return b"fmt ", struct.pack("<HHIIHH", code, 1, 8000, 8000 * size, size, 8 * size) + extension


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("shape", [(6,), (1, -1), (-1, -1), (1, 6, 1)])
def test_every_size_of_sample_gives_one_tensor(size, shape):
    assert_same(feed(Port(shape), recording(SAMPLES, size))[0].ravel(), SAMPLES)


@pytest.mark.parametrize("dtype", ["<f4", "<f8"])
@pytest.mark.parametrize("is_extensible", [False, True])
def test_floats_after_a_chunk_of_odd_size(dtype, is_extensible):
    data = SAMPLES.astype(dtype)
    extension = (
        struct.pack("<HHI", 22, 8 * data.itemsize, 4) + FLOAT_GUID.bytes_le
    ) * is_extensible
    described = format_chunk(0xFFFE if is_extensible else 3, data.itemsize, extension)
    file = chunks(described, (b"LIST", b"odd"), (b"data", data.tobytes()))
    assert_same(feed(Port((6,)), file)[0], SAMPLES)


def test_telephone_samples_are_expanded():
    file = chunks(format_chunk(7, 1), (b"data", bytes([0xFF, 0x80, 0x00, 0xEF])))  # mu-law
    assert_same(feed(Port((4,), "int16"), file)[0], np.int16([0, 32124, -32124, 132]))


def test_a_stream_does_not_know_its_size():
    content = bytearray(Path(recording(SAMPLES)).read_bytes())
    content[40:44] = b"\xff" * 4
    Path("clip").write_bytes(content)
    assert_same(feed(Port((-1,)), "clip")[0], SAMPLES)


@pytest.mark.parametrize(
    ("port", "expected", "notice"),
    [
        (Port((3,)), SAMPLES.reshape(3, 2).mean(1), "mixed 2 channels"),
        (Port((1, 2, -1)), SAMPLES.reshape(1, 3, 2).swapaxes(1, 2), "3 samples at 16000 Hz"),
        (Port((1, 3, 2)), SAMPLES.reshape(1, 3, 2), ""),
        (Port((4,), "int16"), np.int16([8192, -12288, 10240, 0]), "padded with silence"),
        (Port((3,), "int8", 1 / 16), np.int8([4, -6, 5]), ""),
    ],
)
def test_channels_lengths_and_types(port, expected, notice):
    array, messages = feed(port, recording(SAMPLES.reshape(3, 2)))
    assert_same(array, expected)
    assert notice in messages


@pytest.mark.parametrize("rate", [8000, 44100, 48000, 47990])
def test_resampling_keeps_a_tone_and_drops_what_would_alias(rate):
    def tone(frequency, rate):
        return 0.4 * np.sin(2 * np.pi * frequency * np.arange(rate // 10) / rate)

    samples = tone(1000, rate) + (tone(11000, rate) if rate > 16000 else 0)
    array, _ = feed(Port((-1,)), recording(samples, 4, rate), "--sample-rate", "16000")
    np.testing.assert_allclose(array[100:-100], tone(1000, 16000)[100:-100], atol=1e-4)


def test_a_long_recording_is_cut_only_where_the_user_says():
    assert "--cut-from" in refusal([Port((4,))], "--input", recording(SAMPLES))
    junco("bench", "model.tflite", "--input", "clip.WAV", "--seconds", "0.001")
    assert_same(feed(Port((4,)), "clip.WAV", "--cut-from", "0")[0], SAMPLES[:4])
    assert_same(feed(Port((4,)), "clip.WAV", "--cut-from", str(1 / 16000))[0], SAMPLES[1:5])
    assert "past the end" in refusal([Port((4,))], "--input", "clip.WAV", "--cut-from", "1")


@pytest.mark.parametrize("rate", [8000, 44100])
def test_a_recorders_rate_is_not_taken_for_the_models(rate):
    file = recording(SAMPLES, rate=rate)
    assert f"--sample-rate {rate} to keep it" in refusal([Port((-1,))], "--input", file)
    assert_same(feed(Port((-1,)), file, "--sample-rate", str(rate))[0], SAMPLES)


def test_recordings_that_cannot_be_used():
    def message(file, port):
        return refusal([port], "--input", file)

    assert "[1,samples]" in message(recording(SAMPLES), Port((1, 49, 40)))
    unknown = chunks(format_chunk(0x1234, 1), (b"data", b"ab"))
    assert "cannot read the WAV file" in message(unknown, Port((2,)))
    fast = ["--input", recording(SAMPLES, rate=10**8), "--sample-rate", "16000"]
    assert "cannot resample from 100000000 Hz" in refusal([Port((-1,))], *fast)
    assert "no samples" in message(chunks(format_chunk(1, 2), (b"data", b"")), Port((2,)))
    Path("cut").write_bytes(Path(recording(SAMPLES)).read_bytes()[:-2])
    assert "cut short" in message("cut", Port((6,)))
