"""Writes down the speech in a WAV file, with Whisper.

    pip install '.[text]' soundfile soxr
    python examples/transcribe.py FOLDER_OR_REPO speech.wav

docs/generating.md says how to get a model.
"""

import argparse
import json
import sys
from collections.abc import Iterator

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

import junco
from junco.text import Tokenizer, fetch

Floats = NDArray[np.floating]
# Whisper hears 30 seconds at a time, in frames of 25 ms that start every 10 ms.
RATE, WINDOW, FRAME, HOP = 16000, 30 * 16000, 400, 160


def mel_filters(bands: int) -> Floats:
    """Triangles of equal area, spaced evenly up to 1 kHz and by ratios above it."""
    per_octave = 27 / np.log2(6.4)
    mels = np.linspace(0, 15 + per_octave * np.log2(RATE / 2000), bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * 2 ** ((mels - 15) / per_octave))
    hertz = np.fft.rfftfreq(FRAME, 1 / RATE)
    corners = (edges[band : band + 3] for band in range(bands))
    return np.array([np.interp(hertz, x, [0, 2 / (x[2] - x[0]), 0]) for x in corners])


def features(sound: Floats, bands: int) -> Floats:
    """The log-mel spectrogram of one window, as [1, bands, frames]."""
    padded = np.pad(np.pad(sound, (0, WINDOW - len(sound))), FRAME // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, FRAME)[:WINDOW:HOP]
    power = abs(np.fft.rfft(frames * np.hanning(FRAME + 1)[:-1])) ** 2
    levels = np.log10(np.maximum(mel_filters(bands) @ power.T, 1e-10))
    scaled: Floats = (np.maximum(levels, levels.max() - 8) + 4) / 4
    return scaled[None].astype("float32")


def windows(sound: Floats) -> Iterator[Floats]:
    """A long recording is cut at the quietest moment of each window's last five seconds."""
    while len(sound) > WINDOW:
        tenths = sound[WINDOW - 5 * RATE : WINDOW].reshape(50, -1)
        end = WINDOW - 5 * RATE + int((np.argmin((tenths**2).sum(1)) + 0.5) * tenths.shape[1])
        yield sound[:end]
        sound = sound[end:]
    if len(sound) > 0:
        yield sound


def transcribe(model: str, sound: Floats, variant: str = "") -> Iterator[str]:
    folder = fetch(model, variant)
    generator, tokenizer = junco.Generator(folder, variant=variant), Tokenizer(folder)
    if generator.decoder.encoder_file is None:
        raise junco.InvalidModel(f"{folder}: there is no encoder_model.onnx")
    encoder = junco.load(generator.decoder.encoder_file)
    settings = json.loads((folder / "generation_config.json").read_bytes())
    bands = json.loads((folder / "config.json").read_bytes())["num_mel_bins"]

    for window in windows(sound):
        generator.set_encoder_output(encoder(features(window, bands)))
        logits = generator.append([settings["decoder_start_token_id"]])
        task = []
        if languages := list(settings.get("lang_to_id", {}).values()):
            task = [languages[logits[languages].argmax()], settings["task_to_id"]["transcribe"]]
        generator.append([*task, settings["no_timestamps_token_id"]])
        yield from tokenizer.stream(generator.stream())


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes down the speech in a WAV file.")
    parser.add_argument("model", help="a folder or a repository with Whisper as ONNX files")
    parser.add_argument("recording")
    parser.add_argument("--variant", default="", help="such as quantized")
    arguments = parser.parse_args()
    try:
        channels, rate = soundfile.read(arguments.recording, dtype="float32", always_2d=True)
        sound = soxr.resample(channels.mean(1), rate, RATE)
        for piece in transcribe(arguments.model, sound, arguments.variant):
            print(piece, end="", flush=True)
    except (junco.Error, soundfile.SoundFileError, OSError) as error:
        sys.exit(f"transcribe: {error}")
    print()


if __name__ == "__main__":
    main()
