"""Trained decoders as Optimum exports them: their greedy text is ONNX Runtime's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import soundfile
import soxr
from huggingface_hub import hf_hub_download

import junco
from junco.text import Chat, Tokenizer

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "examples"))
import transcribe  # noqa: E402

COUNT = 100
SMOLLM2 = ("HuggingFaceTB/SmolLM2-135M-Instruct", "text-generation-with-past")
GPT2 = ("openai-community/gpt2", "text-generation-with-past")
WHISPER = ("openai/whisper-tiny", "automatic-speech-recognition-with-past")
T5 = ("google-t5/t5-small", "text2text-generation-with-past")
STORY = (
    "The snowbirds come down from the mountains in October, and feed on the ground. They stay "
    "in the gardens all winter, in small flocks. When the snow melts, they fly north again. "
)


def optimum_export(repository, task):
    folder = ROOT / ".cache" / "exports" / f"{repository.split('/')[1]}-{task}"
    if not folder.exists():
        part = folder.with_name(folder.name + ".part")
        command = ["-m", "optimum.commands.optimum_cli", "export", "onnx", "-m", repository]
        environment = os.environ | {"PYTHONPATH": str(Path(sys.prefix, "optimum"))}
        subprocess.run(
            [sys.executable, *command, "--task", task, part], check=True, env=environment
        )
        part.rename(folder)
    return folder


def peer_text(model, prompt, banned, **source):
    """The plain loop, in which each run's outputs are the next one's cache."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options)
    inputs, outputs = session.get_inputs(), [port.name for port in session.get_outputs()]
    pasts = [port for port in inputs if port.name.startswith("past")]
    feed = source | {x.name: np.zeros((1, x.shape[1], 0, x.shape[3]), "f4") for x in pasts}
    text, known = list(prompt), 0
    while len(text) < len(prompt) + COUNT:
        places = np.arange(known, len(text))
        feed |= {"input_ids": np.int64([text[known:]]), "use_cache_branch": np.array([known > 0])}
        feed |= {"position_ids": places[None], "cache_position": places}
        feed["attention_mask"] = np.ones((1, len(text)), "int64")
        logits, *caches = session.run(None, {port.name: feed[port.name] for port in inputs})
        for name, cache in zip(outputs[1:], caches, strict=True):
            if known == 0 or ".encoder." not in name:
                feed[name.replace("present", "past_key_values")] = cache
        logits[0, -1, list(banned)] = -np.inf
        known = len(text)
        text.append(int(logits[0, -1].argmax()))
    return text[len(prompt) :]


def expect_the_peers_text(folder, prompt, **source):
    """The tokens that would end it are banned. Drafts, threads and cutting vary together."""
    expected = None
    for drafts, threads, piece in [(False, 1, len(prompt)), (True, 2, 3)]:
        generator = junco.Generator(folder, threads=threads)
        banned = generator.decoder.sampling.stop_tokens
        model = folder / ("decoder_model_merged.onnx" if source else "model.onnx")
        expected = expected or peer_text(model, prompt, banned, **source)
        if source:
            generator.set_encoder_output(source["encoder_hidden_states"])
        for first in range(0, len(prompt), piece):
            generator.append(prompt[first : first + piece])
        assert generator.generate(max_tokens=COUNT, banned_tokens=banned, drafts=drafts) == expected


@pytest.mark.parametrize("model", [SMOLLM2, GPT2], ids=["smollm2", "gpt2"])
def test_a_language_model_goes_on(model):
    folder = optimum_export(*model)
    expect_the_peers_text(folder, Tokenizer(folder).encode(STORY + "The snowbirds"))


def test_smollm2_chats():
    chat = Chat(optimum_export(*SMOLLM2))
    assert "Paris" in chat("What is the capital of France?", 30)
    assert "Berlin" in chat("And of Germany?", 30)


def test_t5_translates():
    folder = optimum_export(*T5)
    tokens = np.int64([Tokenizer(folder).encode("translate English to German: " + STORY * 2)])
    mask = np.ones_like(tokens)
    hidden = junco.load(folder / "encoder_model.onnx")(input_ids=tokens, attention_mask=mask)
    expect_the_peers_text(folder, [0], encoder_hidden_states=hidden, encoder_attention_mask=mask)


@pytest.fixture(scope="module")
def speech():
    """A Piper voice's samples, and their rate."""
    repository, voice = (
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    )
    settings = json.loads(Path(hf_hub_download(repository, voice + ".json")).read_bytes())
    phonemes = "^ðə bˈɜːdz kˈʌm dˈaʊn ɪn ðə wˈɪntɚ.$"  # noqa: RUF001
    ids = [settings["phoneme_id_map"][symbol][0] for symbol in "_".join(phonemes)]
    model = junco.load(hf_hub_download(repository, voice))
    return model([ids], [len(ids)], [0, 1, 0]).ravel(), settings["audio"]["sample_rate"]


def test_whisper_decodes(speech):
    folder = optimum_export(*WHISPER)
    features = transcribe.features(soxr.resample(*speech, transcribe.RATE), 80)
    hidden = junco.load(folder / "encoder_model.onnx")(features)
    task = "<|startoftranscript|><|en|><|transcribe|><|notimestamps|>"
    prompt = Tokenizer(folder).encode(task, add_special_tokens=False)
    expect_the_peers_text(folder, prompt, encoder_hidden_states=hidden)


def test_the_example_transcribes_a_long_stereo_recording(speech, tmp_path):
    sound, rate = speech
    twice = np.concatenate([sound, np.zeros(27 * rate), sound])
    soundfile.write(tmp_path / "speech.wav", np.stack([twice, twice], 1), rate)
    command = [
        sys.executable,
        transcribe.__file__,
        optimum_export(*WHISPER),
        tmp_path / "speech.wav",
    ]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert text.lower().count("the birds come down in the") == 2  # it may mishear the last word


@pytest.mark.parametrize("bands", [80, 128])
def test_the_examples_features_are_whispers(bands):
    from transformers import WhisperFeatureExtractor

    sound = np.random.default_rng(0).standard_normal(50_000, "f4") * np.linspace(0, 1, 50_000) ** 9
    expected = WhisperFeatureExtractor(bands)(sound, sampling_rate=transcribe.RATE).input_features
    np.testing.assert_allclose(transcribe.features(sound, bands), expected, atol=1e-3)
