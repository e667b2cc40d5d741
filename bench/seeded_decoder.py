"""Writes a folder for decoding.py: a decoder of 1.33 billion seeded weights of 4 bits."""

import argparse
import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

from growth import Builder

WIDTH, INNER, VOCABULARY, CONTEXT = 2048, 5632, 49152, 4096
HEADS, KEY_HEADS, HEAD, BLOCK = 32, 4, 64, 32
MICROSOFT = "com.microsoft"


def blocks(b: Builder, rows: int, depth: int) -> tuple[str, str]:
    """Numbers and scales that keep a product's result as large as its input."""
    numbers = b.random.integers(0, 256, (rows, depth // BLOCK, BLOCK // 2), np.uint8)
    scales = b.random.standard_normal((rows, depth // BLOCK), np.float32) / (5 * depth**0.5)
    return b.constant(numbers), b.constant(scales)


def product(b: Builder, x: str, depth: int, columns: int, weights: tuple[str, ...] = ()) -> str:
    fields = {"K": depth, "N": columns, "bits": 4, "block_size": BLOCK, "accuracy_level": 4}
    operands = weights or blocks(b, columns, depth)
    return b.add("MatMulNBits", x, *operands, domain=MICROSOFT, **fields)


def norm(b: Builder, x: str) -> str:
    return b.add("SimplifiedLayerNormalization", x, b.constant(np.ones(WIDTH, np.float32)))


def layer(b: Builder, x: str, index: int, shared: list[str]) -> str:
    past = [f"past_key_values.{index}.{part}" for part in ("key", "value")]
    present = [f"present.{index}.{part}" for part in ("key", "value")]
    for ports, names, length in ((b.graph.input, past, "past"), (b.graph.output, present, "total")):
        shape = ["batch", KEY_HEADS, length, HEAD]
        ports.extend(helper.make_tensor_value_info(x, TensorProto.FLOAT, shape) for x in names)
    qkv = product(b, norm(b, x), WIDTH, (HEADS + 2 * KEY_HEADS) * HEAD)
    fields = {"num_heads": HEADS, "kv_num_heads": KEY_HEADS, "do_rotary": 1}
    mixed = b.add("GroupQueryAttention", qkv, "", "", *past, *shared, domain=MICROSOFT, **fields)
    b.graph.node[-1].output.extend(present)
    x = b.add("Add", x, product(b, mixed, WIDTH, WIDTH))
    rows = norm(b, x)
    gate, up = (product(b, rows, WIDTH, INNER) for _ in range(2))
    gated = b.add("Mul", b.add("Mul", gate, b.add("Sigmoid", gate)), up)
    return b.add("Add", x, product(b, gated, INNER, WIDTH))


def decoder(layers: int) -> onnx.ModelProto:
    b = Builder()
    for name, length in (("input_ids", "new"), ("attention_mask", "total")):
        b.graph.input.append(
            helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", length])
        )
    one = b.constant([1])
    last = b.add("Sub", b.add("ReduceSum", "attention_mask", one), one)
    total = b.add("Gather", b.add("Shape", "attention_mask"), b.constant(1))
    angles = np.outer(np.arange(CONTEXT), 1e4 ** -(np.arange(0, HEAD, 2) / HEAD)).astype(np.float32)
    shared = [b.add("Cast", count, to=TensorProto.INT32) for count in (last, total)]
    shared += [b.constant(np.cos(angles)), b.constant(np.sin(angles))]

    numbers, scales = blocks(b, VOCABULARY, WIDTH)
    table = b.add("Reshape", numbers, b.constant([VOCABULARY, -1]))
    x = b.add(
        "GatherBlockQuantized", table, "input_ids", scales, domain=MICROSOFT, block_size=BLOCK
    )
    for index in range(layers):
        x = layer(b, x, index, shared)
    product(b, norm(b, x), WIDTH, VOCABULARY, (numbers, scales))
    b.graph.node[-1].output[0] = "logits"
    shape = ["batch", "new", VOCABULARY]
    b.graph.output.insert(0, helper.make_tensor_value_info("logits", TensorProto.FLOAT, shape))
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
    return helper.make_model(b.graph, opset_imports=opsets, ir_version=10)


def genai_config(layers: int) -> dict[str, object]:
    sizes = {"head_size": HEAD, "hidden_size": WIDTH, "num_hidden_layers": layers}
    heads = {"num_attention_heads": HEADS, "num_key_value_heads": KEY_HEADS}
    model = {"type": "llama", "context_length": CONTEXT, "vocab_size": VOCABULARY}
    tokens = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    return {
        "model": model | tokens | {"decoder": {"filename": "model.onnx"} | sizes | heads},
        "search": {"max_length": CONTEXT, "past_present_share_buffer": True},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--layers", type=int, default=28)
    args = parser.parse_args()
    args.folder.mkdir(parents=True)
    model = decoder(args.layers)
    onnx.save(model, args.folder / "model.onnx", save_as_external_data=True, location="model.data")
    (args.folder / "genai_config.json").write_text(json.dumps(genai_config(args.layers), indent=2))


if __name__ == "__main__":
    main()
