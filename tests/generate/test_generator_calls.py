"""Sampling, drafts, sharing and bad input."""

import collections
import contextlib
import dataclasses
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

import junco
from decoders import (
    CONFIG,
    CONTEXT,
    END,
    VOCABULARY,
    Design,
    onnx_decoder,
    some_tokens,
    write_folder,
)
from onnx_models import model_of

PROMPT = some_tokens(4) * 3
DESIGNS = {
    "spelled": Design(),
    "grouped": Design("grouped", "q4"),
    "convolution": Design(has_convolution=True),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {
        name: write_folder(
            tmp_path_factory.mktemp(name),
            {"model.onnx": onnx_decoder(design), "config.json": CONFIG},
        )
        for name, design in DESIGNS.items()
    }


@pytest.fixture(scope="module")
def decoder(folders):
    return junco.Decoder(folders["spelled"], threads=1)


@pytest.fixture
def generator(decoder):
    return junco.Generator(decoder)


def chances_of(logits, text, sampling):
    logits = logits.astype("f8")
    seen, penalty = logits[text], sampling.repetition_penalty
    logits[text] = np.where(seen > 0, seen / penalty, seen * penalty)
    logits[list(sampling.banned_tokens)] = -np.inf
    order = np.argsort(-logits, kind="stable")[: sampling.top_k or None]
    chances = np.exp((logits[order] - logits.max()) / sampling.temperature)
    chances /= chances.sum()
    count = np.searchsorted(chances.cumsum(), sampling.top_p) + 1
    return dict(zip(order[:count], chances[:count] / chances[:count].sum(), strict=True))


@pytest.mark.parametrize(
    "choices",
    [
        {"temperature": 0.4},
        {"temperature": 2, "top_k": 2},
        {"temperature": 1, "top_k": 20, "top_p": 0.6},
        {"temperature": 0.5, "top_p": 0.5},
        {"temperature": 1, "top_p": 0},
        {"temperature": 0.3, "top_k": 1000, "repetition_penalty": 3},
        {"temperature": 0.3, "top_k": 9, "banned_tokens": range(5, VOCABULARY)},
    ],
    ids=str,
)
def test_tokens_come_with_their_chances(generator, choices):
    text, draws = some_tokens(200), 3000
    chances = chances_of(generator.append(text), text, junco.Sampling(**choices))
    counts = collections.Counter()
    for seed in range(draws):
        counts.update(generator.generate(max_tokens=1, seed=seed, **choices))
        generator.rewind(len(text))
    assert counts.keys() <= chances.keys()
    for token, chance in chances.items():
        assert abs(counts[token] - draws * chance) <= 4.5 * np.sqrt(draws * chance) + 2
    assert generator.statistics.runs == 1


def test_greedy_takes_the_penalty_and_the_ban(generator):
    sampling = junco.Sampling(range(0, VOCABULARY, 2), 2, temperature=1, top_k=1)
    generator.append(PROMPT)
    for _ in range(30):
        expected = chances_of(generator.append([]), generator.tokens, sampling)
        choices = dataclasses.asdict(sampling) | {"temperature": 0, "top_k": 0}
        assert generator.generate(max_tokens=1, **choices) == list(expected)


def test_only_a_seed_repeats_a_text(generator):
    texts = [
        generator.generate(PROMPT, 30, temperature=1, seed=seed, stop_tokens=())
        for seed in (1, 1, 2, None, None)
    ]
    assert texts[0] == texts[1]
    assert len(set(map(tuple, texts))) == 4


@pytest.mark.parametrize("choices", [{}, {"temperature": 0.1, "top_k": 5, "seed": 3}], ids=str)
@pytest.mark.parametrize("design", ["spelled", "grouped"])
def test_text_is_the_same_with_drafts_threads_and_any_cutting(folders, design, choices):
    prompt = some_tokens(260) + PROMPT
    texts = []
    for drafts, threads, piece in [(False, 1, 300), (True, 1, 1), (True, 2, 7), (True, 3, 100)]:
        generator = junco.Generator(folders[design], threads=threads)
        for first in range(0, len(prompt), piece):
            generator.append(prompt[first : first + piece])
        texts.append(generator.generate(max_tokens=200, drafts=drafts, stop_tokens=(), **choices))
        assert (generator.statistics.accepted > 0) == drafts
    assert texts == [texts[0]] * 4


def test_a_stream_can_be_left_and_taken_up_again(generator):
    whole = generator.generate(PROMPT, 80, stop_tokens=())
    assert list(generator.stream(PROMPT, 80, stop_tokens=())) == whole
    generator.set_tokens(PROMPT)
    for count in range(1, 81):
        assert next(generator.stream()) == whole[count - 1]
        assert generator.tokens == PROMPT + whole[:count]


@pytest.mark.parametrize("call", ["generate", "stream"])
def test_a_text_ends_with_a_stop_token_or_the_context(generator, call):
    run = getattr(generator, call)
    whole = list(run(PROMPT, stop_tokens=()))
    assert len(PROMPT + whole) == CONTEXT
    assert list(run()) == list(run(PROMPT, 0)) == []
    assert list(run(PROMPT, stop_tokens=[whole[9]])) == whole[: whole.index(whole[9]) + 1]
    only_the_end = [token for token in range(VOCABULARY) if token != END]
    assert list(run(PROMPT, banned_tokens=only_the_end)) == [END]


def test_a_shared_prefix_is_not_run_again(generator):
    text = some_tokens(100)
    expected = junco.Generator(generator.decoder).append([*text[:90], 1, 2])
    generator.append(text)
    assert generator.set_tokens([*text[:90], 1, 2]) == 90
    np.testing.assert_allclose(generator.append([]), expected, atol=1e-5)
    assert generator.statistics.rows == 102


@pytest.mark.filterwarnings("error")
def test_tokens_are_any_whole_numbers(generator):
    for tokens in [(1, 2), range(1, 3), np.int32([1, 2]), np.uint16([[1, 2]]), np.arange(5)[1:3]]:
        generator.append(tokens)
    assert generator.tokens == [1, 2] * 5


def test_threads_share_a_decoder(decoder):
    def continuation(seed):
        return junco.Generator(decoder).generate(some_tokens(9, seed), 50)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(continuation, range(8))) == list(map(continuation, range(8)))


@contextlib.contextmanager
def keeps_its_text(generator, *error, **match):
    text, logits = generator.tokens, generator.append([])
    with pytest.raises(*error, **match):
        yield
    generator.resume()
    assert generator.tokens == text
    np.testing.assert_allclose(generator.append([]), logits, atol=1e-5)


BAD_CALLS = {
    r"tokens\[1\] is 300, which is out of range: the vocabulary has 300": lambda g: g.append(
        [1, 300]
    ),
    r"tokens\[0\] is -1, which is out of range": lambda g: g.set_tokens([-1]),
    r"tokens\[0\] is 4294967297, which is out of range": lambda g: g.generate([2**32 + 1]),
    r"expected int64.* 1\.5": lambda g: g.append([1.5]),
    "expected numbers, found str": lambda g: g.append("text"),
    "expected numbers, found NoneType": lambda g: g.append(None),
    r"expected a list of tokens, got a shape of \[2,1\]": lambda g: g.append([[1], [2]]),
    "601 tokens is longer than the model's context of 600": lambda g: g.append([1] * 589),
    "700 tokens is longer than the model's context": lambda g: next(g.stream([1] * 700)),
    "cannot rewind to 13 tokens: the text has 12": lambda g: g.rewind(13),
    "length is -1": lambda g: g.rewind(-1),
    "the text is empty": lambda g: g.generate([]),
    "max_tokens is -1": lambda g: g.generate([1], -1),
    "temperature is -1": lambda g: g.generate([1], temperature=-1),
    "temperature is nan": lambda g: next(g.stream([1], temperature=np.nan)),
    "top_k is -1": lambda g: g.generate([1], top_k=-1),
    "top_p is 1.5": lambda g: g.generate([1], top_p=1.5),
    "repetition_penalty is 0": lambda g: g.generate([1], repetition_penalty=0),
    r"stop_tokens\[0\] is 300": lambda g: g.generate([1], stop_tokens=[300]),
    r"banned_tokens\[0\] is -5": lambda g: g.generate([1], banned_tokens=[-5]),
    "takes no encoder's output": lambda g: g.set_encoder_output(np.zeros((1, 2, 32), "f4")),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_call_says_why_and_changes_nothing(generator, message):
    generator.append(PROMPT)
    with keeps_its_text(generator, junco.BadInput, match=message):
        BAD_CALLS[message](generator)


@pytest.mark.parametrize("choices", [{}, {"temperature": 1}, {"temperature": 1, "top_p": 0.5}])
def test_there_must_be_a_token_to_choose(generator, choices):
    generator.append(PROMPT)
    with keeps_its_text(generator, junco.Error, match="no token can be chosen"):
        generator.generate([1], banned_tokens=range(VOCABULARY), **choices)


def test_wrong_keywords_are_named(generator):
    with pytest.raises(TypeError, match="no keyword 'heat'"):
        generator.generate([1], heat=1)
    with pytest.raises(TypeError, match="has its variant and its options already"):
        junco.Generator(generator.decoder, threads=1)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_run_that_fails_in_a_later_piece_changes_nothing(tmp_path, design):
    # With no config.json, only the model's table of positions knows the context.
    files = {"model.onnx": onnx_decoder(DESIGNS[design])}
    generator = junco.Generator(write_folder(tmp_path, files))
    assert generator.decoder.context_length is None
    generator.append(PROMPT)
    expected = junco.Generator(generator.decoder).append([*PROMPT, 1])
    with keeps_its_text(generator, junco.BadInput, match="gather"):
        generator.append(some_tokens(CONTEXT))
    np.testing.assert_allclose(generator.append([1]), expected, atol=1e-5)


def test_the_cache_counts_towards_the_limit_on_memory(folders):
    generator = junco.Generator(folders["spelled"], max_memory=400_000, threads=1)
    generator.append(PROMPT)
    with keeps_its_text(generator, junco.Unsupported, match="max_memory"):
        generator.append(some_tokens(500))


def test_cancelling_changes_nothing(generator):
    generator.append(PROMPT)
    for call in (generator.append, generator.generate, lambda x: next(generator.stream(x))):
        with keeps_its_text(generator, junco.Cancelled):
            generator.cancel()
            call([1, 2])


@pytest.mark.parametrize("error", [KeyboardInterrupt, junco.Cancelled])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_call_under_way_can_be_ended(folders, design, error):
    """The reference backend takes far longer for this than the timer does."""
    generator = junco.Generator(folders[design], backends="reference")
    generator.append(PROMPT)
    end = (
        generator.cancel
        if error is junco.Cancelled
        else lambda: os.kill(os.getpid(), signal.SIGINT)
    )
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with keeps_its_text(generator, error):
            threading.Timer(0.02, end).start()
            generator.generate(some_tokens(20, seed=1), stop_tokens=())
    finally:
        signal.signal(signal.SIGINT, before)


def renamed(old, new):
    text = onnx.printer.to_text(onnx_decoder(Design())).replace(old, new)
    return onnx.parser.parse_model(text)


NEGATION = model_of("y = Neg(x)", {"x": np.float32([1])})
BAD_FOLDERS = {
    r"not a decoder: the folder has no \.onnx or \.tflite file": lambda: {"config.json": CONFIG},
    'model.onnx: not a decoder: no input takes tokens; it has "x"': lambda: {
        "model.onnx": NEGATION
    },
    "not a decoder: no output gives logits": lambda: {"model.onnx": renamed("logits", "scores")},
    "not a decoder with a cache": lambda: {"model.onnx": onnx_decoder(Design(), has_past=False)},
    "name the decoder's file or variant; the folder has a.onnx, b.onnx": lambda: {
        "a.onnx": b"",
        "b.onnx": b"",
    },
    "model.onnx: expected a TFLite or ONNX model": lambda: {
        "model.onnx": b"version https://git-lfs"
    },
    r"config\.json: expected JSON": lambda: {"config.json": b"{"},
    r"config\.json: expected a JSON object": lambda: {"config.json": []},
    '"eos_token_id" must be -1 or more': lambda: {"config.json": {"eos_token_id": "end"}},
    r"generation_config\.json: top_p is 2": lambda: {"generation_config.json": {"top_p": 2}},
    "must lie within the folder": lambda: {
        "genai_config.json": {"model": {"decoder": {"filename": "../model.onnx"}}}
    },
    r"no decoder_model\.onnx beside it": lambda: {
        "decoder_with_past_model.onnx": onnx_decoder(Design(has_encoder=True))
    },
}


@pytest.mark.parametrize("message", BAD_FOLDERS)
def test_a_folder_that_is_no_decoder_says_why(tmp_path, message):
    with pytest.raises(junco.InvalidModel, match=message):
        junco.Generator(write_folder(tmp_path, BAD_FOLDERS[message]()))


def test_what_a_generator_cannot_feed_is_unsupported(tmp_path):
    write_folder(tmp_path, {"model.onnx": renamed("position_ids", "places_of_pixels")})
    with pytest.raises(junco.Unsupported, match='nothing to give to the input "places_of_pixels"'):
        junco.Generator(tmp_path)


def test_missing_files_are_named(tmp_path):
    with pytest.raises(junco.FileError, match="nowhere: cannot open the decoder"):
        junco.Generator(tmp_path / "nowhere")
    model = onnx_decoder(Design())
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="weights.data")
    junco.Generator(tmp_path).append([1])
    (tmp_path / "weights.data").unlink()
    with pytest.raises(junco.FileError, match=r"weights\.data"):
        junco.Generator(tmp_path)
    write_folder(tmp_path, {"genai_config.json": {"model": {"decoder": {"filename": "gone.onnx"}}}})
    with pytest.raises(junco.FileError, match=r"gone\.onnx"):
        junco.Generator(tmp_path)
