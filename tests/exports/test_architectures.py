"""Small networks of many kinds, with seeded weights."""

import pytest
import timm
import torch
import transformers as hf
from torch import nn
from torchvision.models import detection, segmentation
from torchvision.models.detection.anchor_utils import AnchorGenerator, DefaultBoxGenerator

from exporting import Call, Peer, Recipe, assert_agree, exported, run


def images(*sizes):
    return [(torch.rand(1, 3, *size),) for size in sizes]


def tokens(*shape):
    return torch.randint(1, 100, shape)


def calibrated(model, *inputs):
    """Fresh batch norms do not normalize, and the signal would die out."""
    model.eval()
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.train().momentum = 1
    with torch.no_grad():
        model(*inputs)
    return model.eval()


def backbone():
    layers = [(nn.Conv2d(c, 16, 3, 2, 1), nn.BatchNorm2d(16), nn.SiLU()) for c in (3, 16, 16)]
    model = nn.Sequential(*(layer for group in layers for layer in group))
    model.out_channels = 16
    return calibrated(model, torch.randn(2, 3, 64, 64))


def detect(model, batch):
    return tuple(model([batch[0]])[0].values())


def mask_rcnn():
    model = detection.MaskRCNN(
        backbone(),
        min_size=64,
        max_size=96,
        rpn_anchor_generator=AnchorGenerator(((16, 32),), ((0.5, 1, 2),)),
        rpn_post_nms_top_n_test=20,
        box_head=detection.faster_rcnn.TwoMLPHead(16 * 7 * 7, 32),
        box_predictor=detection.faster_rcnn.FastRCNNPredictor(32, 3),
        box_detections_per_img=5,
        mask_head=detection.mask_rcnn.MaskRCNNHeads(16, (8,), 1),
        mask_predictor=detection.mask_rcnn.MaskRCNNPredictor(8, 8, 3),
    )
    return Recipe(Call(model, detect), images((64, 80), (90, 70)), [[2, 3]], dynamo=False)


def ssd():
    features = backbone()
    features.out_channels = [16]
    anchors = DefaultBoxGenerator([[2]])
    model = detection.ssd.SSD(features, anchors, (64, 64), 4, detections_per_img=10)
    return Recipe(Call(model, detect), images((64, 64), (64, 64)), dynamo=False)


def rt_detr():
    resnet = hf.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16, 16, 32], depths=[1] * 4, out_indices=[2, 3, 4]
    )
    config = hf.RTDetrConfig(
        backbone_config=resnet,
        freeze_backbone_batch_norms=False,
        encoder_in_channels=[16, 16, 32],
        encoder_hidden_dim=32,
        encoder_ffn_dim=32,
        d_model=32,
        decoder_in_channels=[32] * 3,
        decoder_ffn_dim=32,
        decoder_layers=1,
        num_queries=8,
        initializer_range=0.2,
    )
    model = calibrated(hf.RTDetrForObjectDetection(config), torch.rand(4, 3, 64, 64))
    return Recipe(Call(model, lambda m, x: m(x).to_tuple()[:2]), images((64, 64), (64, 64)))


def segformer():
    config = hf.SegformerConfig(
        num_encoder_blocks=2,
        depths=[1, 1],
        sr_ratios=[4, 2],
        hidden_sizes=[8, 16],
        patch_sizes=[7, 3],
        strides=[4, 2],
        num_attention_heads=[1, 2],
        mlp_ratios=[2, 2],
        decoder_hidden_size=16,
        initializer_range=0.2,
    )
    model = Call(hf.SegformerForSemanticSegmentation(config), lambda m, x: m(x).logits)
    return Recipe(model, images((64, 96), (80, 48)), [[2, 3]])


def deeplab_v3():
    model = segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None, num_classes=4)
    model = Call(calibrated(model, torch.rand(4, 3, 64, 64)), lambda m, x: m(x)["out"])
    return Recipe(model, images((64, 64), (49, 75)), [[2, 3]], dynamo=False)


def swin():
    model = timm.models.SwinTransformer(
        img_size=56, embed_dim=16, depths=(2, 2), num_heads=(2, 4), num_classes=10
    )
    return Recipe(model, [(torch.randn(n, 3, 56, 56),) for n in (2, 3)], [[0]])


def wav2vec2():
    config = hf.Wav2Vec2Config(
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=[16] * 7,
        num_conv_pos_embeddings=16,
        num_conv_pos_embedding_groups=4,
    )
    model = Call(hf.Wav2Vec2ForCTC(config), lambda m, x: m(x).logits)
    return Recipe(model, [(torch.randn(n, 4000 * n),) for n in (1, 2)], [[0, 1]], dynamo=False)


def speech_enhancer():
    def enhance(layers, audio):
        window = torch.hann_window(64)
        spectrum = torch.stft(audio, 64, 16, window=window, return_complex=False)
        power = spectrum.square().sum(-1)
        features = layers["norm"](power.log1p()).transpose(1, 2)
        mask, state = layers["gru"](layers["lstm"](features)[0])
        return layers["synthesis"](power.sqrt() * mask.sigmoid().transpose(1, 2)), state

    layers = nn.ModuleDict(
        {
            "norm": nn.InstanceNorm1d(33, affine=True),
            "lstm": nn.LSTM(33, 16, 2, batch_first=True, bidirectional=True),
            "gru": nn.GRU(32, 33, batch_first=True),
            "synthesis": nn.ConvTranspose1d(33, 1, 64, 16, 32),
        }
    )
    runs = [(torch.randn(1, length),) for length in (400, 1000)]
    return Recipe(Call(layers, enhance), runs, [[1]], dynamo=False)


def qwen3_with_cache():
    def step(model, ids, mask, keys, values):
        cache = hf.DynamicCache()
        cache.update(keys, values, 0)
        logits = model(ids, attention_mask=mask, past_key_values=cache).logits
        return logits, cache.layers[0].keys, cache.layers[0].values

    def inputs(new, past):
        mask = torch.ones(1, past + new, dtype=torch.int64)
        return tokens(1, new), mask, torch.randn(1, 2, past, 8), torch.randn(1, 2, past, 8)

    config = hf.Qwen3Config(
        vocab_size=100,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=1,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=8,
        initializer_range=0.2,
    )
    runs = [inputs(3, 4), inputs(6, 0), inputs(1, 6)]
    return Recipe(Call(hf.Qwen3ForCausalLM(config), step), runs, [[1], [1], [2], [2]])


def t5():
    def translate(model, source, target):
        return model(source, decoder_input_ids=target, use_cache=False).logits

    config = hf.T5Config(vocab_size=100, d_model=32, d_kv=8, d_ff=48, num_layers=1, num_heads=4)
    runs = [(tokens(2, 7), tokens(2, 5)), (tokens(2, 41), tokens(2, 23))]
    return Recipe(Call(hf.T5ForConditionalGeneration(config), translate), runs, [[1], [1]])


def duration_model():
    """Its export keeps sequences whose lengths are known only at run time."""

    def expand(embedding, ids, durations):
        return embedding(ids).repeat_interleave(durations, 1)

    runs = [(tokens(1, n), torch.randint(0, 4, (n,))) for n in (5, 9)]
    return Recipe(Call(nn.Embedding(100, 8), expand), runs, [[1], [0]], dynamo=False)


DETECTORS = [mask_rcnn, ssd, rt_detr]
IMAGE_MODELS = [segformer, deeplab_v3, swin]
SEQUENCE_MODELS = [wav2vec2, speech_enhancer, duration_model, qwen3_with_cache, t5]


@pytest.mark.parametrize("make", [*DETECTORS, *IMAGE_MODELS, *SEQUENCE_MODELS])
def test_an_export_agrees_with_onnx_runtime(make):
    model, runs = exported(make)
    peer = Peer(model)
    for inputs in runs:
        assert_agree(run(model, inputs), peer.run(inputs))
