"""Each layout in which decoders are published, against a plain run of its model on a peer."""

import dataclasses

import numpy as np
import pytest

import junco
from decoders import (
    CONFIG,
    CONTEXT,
    END,
    KEY_WIDTH,
    LAYERS,
    LITERT_CAPACITY,
    SIZE,
    VOCABULARY,
    WIDTH,
    Design,
    litert_decoder,
    litert_oracle,
    onnx_decoder,
    onnx_oracle,
    some_tokens,
    write_folder,
)

GENAI = {
    "model": {
        "context_length": CONTEXT,
        "eos_token_id": [END, 9],
        "decoder": {
            "filename": "tiny.onnx",
            "head_size": SIZE,
            "inputs": {"past_key_names": "old_%d.key", "past_value_names": "old_%d.value"},
            "outputs": {"present_key_names": "new_%d.key", "present_value_names": "new_%d.value"},
        },
    },
    "search": {"do_sample": False, "temperature": 1.0, "top_k": 40},
}
# Each has a design, and the name of its file.
LAYOUTS = {
    "genai": (Design("grouped", "q4", past="old_{}", present="new_{}"), "tiny.onnx"),
    "optimum": (Design(), "model.onnx"),
    "merged": (Design(head="q4", is_merged=True), "onnx/decoder_model_merged_q4.onnx"),
    "one token": (Design(is_merged=True, is_causal=False), "onnx/decoder_model_merged.onnx"),
    "asked rows": (Design("grouped", kept_rows="asked"), "onnx/model.onnx"),
    "last row": (Design(kept_rows="last"), "model.onnx"),
    "float16": (Design(cache_type="float16"), "onnx/model_fp16.onnx"),
    "flat": (Design(has_flat_cache=True), "model.onnx"),
    "convolution": (Design(has_convolution=True), "onnx/model.onnx"),
}


def open_layout(folder, layout, **options):
    design, name = LAYOUTS[layout]
    model = onnx_decoder(design)
    settings = {"genai_config.json": GENAI} if layout == "genai" else {"config.json": CONFIG}
    write_folder(folder, {name: model, **settings})
    return junco.Generator(folder, **options), onnx_oracle(model)


def expect_logits(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=0)


def greedy(oracle, text, count):
    text = list(text)
    for _ in range(count):
        text.append(int(oracle(text).argmax()))
    return text[-count:]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_logits_follow_the_text_however_it_comes(tmp_path, layout):
    generator, oracle = open_layout(tmp_path, layout, threads=2)
    text = some_tokens(CONTEXT)
    # The cache grows twice, and the last piece but one is cut in two.
    for end in (1, 2, 7, 8, 230, 231, CONTEXT - 1, CONTEXT):
        expect_logits(generator.append(text[len(generator.tokens) : end]), oracle(text[:end]))
    for length in (300, 231, 5, 0):
        generator.rewind(length)
        other = some_tokens(3, seed=length + 1)
        expect_logits(generator.append(other), oracle(text[:length] + other))
    generator.rewind(2)
    expect_logits(generator.append([]), oracle(generator.tokens))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_greedy_text_is_the_peers(tmp_path, layout):
    generator, oracle = open_layout(tmp_path, layout)
    prompt = some_tokens(4) * 3
    assert generator.generate(prompt, 60, stop_tokens=()) == greedy(oracle, prompt, 60)
    takes_drafts = layout not in ("one token", "last row", "convolution")
    assert (generator.statistics.accepted > 0) == takes_drafts


@pytest.mark.parametrize("layout", ["genai", "optimum", "merged", "asked rows", "float16", "flat"])
def test_a_cache_has_spare_rows_and_is_cut_without_running_again(tmp_path, layout):
    generator, _ = open_layout(tmp_path, layout)
    assert generator.statistics.cache_bytes == 0
    generator.append(some_tokens(20))
    held = generator.statistics.cache_bytes
    assert held < CONTEXT // 2 * LAYERS * 2 * KEY_WIDTH * 4
    generator.rewind(15)
    generator.append(some_tokens(30))
    assert generator.statistics == junco.Statistics(2, 50, 0, 0, held)


def test_a_grouped_float16_cache_stays_small(tmp_path):
    model = onnx_decoder(Design("grouped", cache_type="float16"))
    files = {"model_q4f16.onnx": model, "config.json": CONFIG}
    generator, text = junco.Generator(write_folder(tmp_path, files)), some_tokens(CONTEXT)
    whole = generator.append(text)
    assert generator.statistics.cache_bytes == CONTEXT * LAYERS * 2 * KEY_WIDTH * 2
    generator.rewind(CONTEXT - 1)
    assert np.array_equal(generator.append(text[-1:]), whole)
    np.testing.assert_allclose(whole, onnx_oracle(onnx_decoder(Design("grouped")))(text), atol=0.02)


def test_a_sliding_cache_holds_one_window(tmp_path):
    window = Design("grouped", more_fields=", local_window_size=5")
    sliding = Design("grouped", more_fields=window.more_fields + ", sliding_window_cache=1")
    files = {"model.onnx": onnx_decoder(sliding), "config.json": CONFIG}
    generator, text = junco.Generator(write_folder(tmp_path, files)), some_tokens(20)
    oracle = onnx_oracle(onnx_decoder(window))
    for end in (3, 4, 5, 6, 7, 19, 20):
        expect_logits(generator.append(text[len(generator.tokens) : end]), oracle(text[:end]))
    assert generator.statistics.cache_bytes == 5 * LAYERS * 2 * KEY_WIDTH * 4


def test_a_draft_does_not_reach_past_an_unstated_context(tmp_path):
    generator = junco.Generator(write_folder(tmp_path, {"model.onnx": onnx_decoder(Design())}))
    text = list(generator.stream([1], CONTEXT))
    assert generator.statistics.accepted > 0
    assert text == generator.generate([1], CONTEXT, drafts=False)


@pytest.mark.parametrize("layout", ["genai", "optimum", "merged", "float16"])
def test_logits_have_the_same_bits_for_any_cutting_and_threads(tmp_path, layout):
    text, results = some_tokens(300), set()
    for threads, piece in [(1, 300), (1, 1), (2, 2), (2, 7), (3, 100)]:
        generator, _ = open_layout(tmp_path, layout, threads=threads)
        for first in range(0, len(text), piece):
            logits = generator.append(text[first : first + piece])
        results.add(logits.tobytes())
    assert len(results) == 1


def test_a_state_goes_back_to_the_last_prompt_that_is_early_enough(tmp_path):
    generator, _ = open_layout(tmp_path, "convolution")
    generator.append(some_tokens(20))
    generator.append(some_tokens(10))
    generator.rewind(25)
    generator.append([1])
    assert generator.statistics.rows == 30 + 6


def test_rows_that_share_a_range_keep_it_and_take_no_drafts(tmp_path):
    model = onnx_decoder(Design(head="dynamic"))
    generator = junco.Generator(write_folder(tmp_path, {"model_int8.onnx": model}))
    text = some_tokens(40)
    expect_logits(generator.append(text), onnx_oracle(model)(text))
    generator.generate(some_tokens(4) * 3, 60)
    assert generator.statistics.drafted == 0


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("layout", ["genai", "optimum"])
def test_a_single_file_finds_the_folders_settings(tmp_path, layout, backend):
    _, oracle = open_layout(tmp_path, layout)
    generator = junco.Generator(tmp_path / LAYOUTS[layout][1], backends=backend)
    assert generator.decoder.context_length == CONTEXT
    generator.append([1, 2])
    expect_logits(generator.append([3]), oracle([1, 2, 3]))


def test_a_variant_chooses_the_file(tmp_path):
    plain, small = onnx_decoder(Design()), onnx_decoder(Design(head="q4"))
    files = {"onnx/model.onnx": plain, "onnx/model_q4.onnx": small, "config.json": CONFIG}
    write_folder(tmp_path, files)
    for variant, model in {"": plain, "fp32": plain, "q4": small}.items():
        logits = junco.Generator(tmp_path, variant=variant).append([1, 2])
        expect_logits(logits, onnx_oracle(model)([1, 2]))
    assert junco.Decoder(tmp_path / "onnx/model_q4.onnx").context_length == CONTEXT
    with pytest.raises(junco.InvalidModel, match=r'no variant "q2"; .* onnx/model_q4.onnx'):
        junco.Decoder(tmp_path, variant="q2")


def test_sampling_comes_from_the_folder(tmp_path):
    generator, _ = open_layout(tmp_path / "genai", "genai")
    assert generator.decoder.sampling == junco.Sampling(top_k=40, stop_tokens=(END, 9))
    advice = {"do_sample": True, "temperature": 0.5, "top_p": 0.75, "repetition_penalty": 1.25}
    advice |= {"eos_token_id": [3, VOCABULARY], "suppress_tokens": [4], "top_k": None}
    write_folder(tmp_path, {"generation_config.json": advice})
    decoder = open_layout(tmp_path, "optimum")[0].decoder
    assert decoder.sampling == junco.Sampling((4,), 1.25, 0.5, 50, 0.75, None, (3,))
    assert (decoder.vocabulary_size, decoder.needs_encoder) == (VOCABULARY, False)


@pytest.mark.parametrize("layout", ["merged", "one token", "two files", "float16"])
def test_a_decoder_attends_to_an_encoders_output(tmp_path, layout):
    design = Design(
        has_encoder=True,
        is_merged=layout != "two files",
        is_causal=layout != "one token",
        cache_type="float16" if layout == "float16" else "float",
    )
    model = onnx_decoder(design, has_past=design.is_merged)
    files = {"decoder_model_merged.onnx": model}
    if not design.is_merged:
        files = {"decoder_model.onnx": model, "decoder_with_past_model.onnx": onnx_decoder(design)}
    files |= {"encoder_model.onnx": b"", "config.json": CONFIG | {"decoder_start_token_id": 5}}
    generator = junco.Generator(write_folder(tmp_path, files))
    decoder, oracle = generator.decoder, onnx_oracle(model)
    assert decoder.needs_encoder
    assert (decoder.start_token, decoder.encoder_file) == (5, tmp_path / "encoder_model.onnx")
    with pytest.raises(junco.BadInput, match="needs an encoder's output"):
        generator.append([5])

    for length, mask in [(9, None), (4, np.int64([[1, 1, 0, 0]]))]:
        hidden = np.random.default_rng(length).standard_normal((1, length, WIDTH), "f4")
        source = {"encoder_hidden_states": hidden.copy()}
        source["encoder_attention_mask"] = np.ones((1, length), "i8") if mask is None else mask
        generator.set_encoder_output(hidden, mask)
        hidden[:] = np.nan
        assert generator.tokens == []
        expect_logits(generator.append([5, 1, 2]), oracle([5, 1, 2], **source))
        for wrong in [(hidden[0],), (hidden[..., 1:],), (hidden[:, :0],), (hidden, [[1]])]:
            with pytest.raises(junco.BadInput, match=r"the encoder's \w+: expected"):
                generator.set_encoder_output(*wrong)
        expect_logits(generator.append([3]), oracle([5, 1, 2, 3], **source))


@pytest.mark.parametrize("has_mask", [False, True])
def test_litert_signatures(tmp_path, has_mask):
    model = litert_decoder(has_mask)
    generator = junco.Generator(write_folder(tmp_path, {"tiny_q8_ekv48.tflite": model}))
    oracle, text = litert_oracle(model), some_tokens(LITERT_CAPACITY)
    assert generator.decoder.context_length == LITERT_CAPACITY
    expect_logits(generator.append(text[:30]), oracle(text[:30]))
    assert dataclasses.astuple(generator.statistics)[:2] == (2, 30)
    # Near the end, a prefill's padding would not fit.
    for end in (31, 37, LITERT_CAPACITY):
        expect_logits(generator.append(text[len(generator.tokens) : end]), oracle(text[:end]))
    assert generator.generate(text[:5]) == greedy(oracle, text[:5], LITERT_CAPACITY - 5)
