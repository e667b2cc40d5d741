"""Published models, from Hugging Face's download cache."""

import json
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from exporting import Peer, Recipe, assert_agree, exported, run

SENTENCES = [
    "Hello.",
    "A junco is a small grey sparrow.",
    "The snowbirds come down from the mountains in October, and feed on the ground. " * 6,
]


@pytest.mark.parametrize("batch", [*([sentence] for sentence in SENTENCES), SENTENCES])
def test_minilm_embeds_sentences(batch):
    repository = "Xenova/all-MiniLM-L6-v2"
    model = hf_hub_download(repository, "onnx/model.onnx")
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.enable_padding()
    encodings = tokenizer.encode_batch(batch)
    fields = ("ids", "attention_mask", "type_ids")
    inputs = [np.int64([getattr(entry, field) for entry in encodings]) for field in fields]
    assert_agree(run(model, inputs), Peer(model).run(inputs))


@pytest.mark.parametrize("phonemes", ["həlˈoʊ.", "ðə bˈɜːdz kˈʌm dˈaʊn ɪn ðə wˈɪntɚ."])  # noqa: RUF001
def test_a_piper_voice_speaks(phonemes):
    repository, voice = (
        "rhasspy/piper-voices",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    )
    model = hf_hub_download(repository, voice)
    settings = json.loads(Path(hf_hub_download(repository, voice + ".json")).read_bytes())
    ids = [settings["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{phonemes}$")]
    noise, pace, duration_noise = 0, 1, 0
    inputs = [np.int64([ids]), np.int64([len(ids)]), np.float32([noise, pace, duration_noise])]
    assert_agree(run(model, inputs), Peer(model).run(inputs), 1e-3)


def resnet18():
    return timm.create_model("resnet18.a1_in1k", pretrained=True).eval()


def resnet18_dynamo():
    return Recipe(resnet18(), [(torch.randn(n, 3, 224, 224),) for n in (2, 1)], [[0]])


def resnet18_torchscript():
    return Recipe(resnet18(), [(torch.randn(n, 3, 224, 224),) for n in (2, 1)], [[0]], dynamo=False)


@pytest.mark.parametrize("make", [resnet18_dynamo, resnet18_torchscript])
def test_resnet18_agrees_with_pytorch(make):
    model, runs = exported(make)
    module = resnet18()
    for (images,) in runs:
        with torch.no_grad():
            assert_agree(run(model, [images]), [module(torch.from_numpy(images)).numpy()])
