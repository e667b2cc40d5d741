"""Writes tiny seeded decoders in the layouts of their publishers, and runs them on the peers."""

import json
from dataclasses import dataclass

import numpy as np
import onnx
from ai_edge_litert.interpreter import Interpreter

from onnx_models import peer_session
from tflite_models import options_of, packed
from tflite_subgraphs import subgraphs

VOCABULARY, CONTEXT, LAYERS = 300, 600, 2
HEADS, KEY_HEADS, SIZE = 4, 2, 8
WIDTH, KEY_WIDTH = HEADS * SIZE, KEY_HEADS * SIZE
END = 7
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "max_position_embeddings": CONTEXT,
    "eos_token_id": END,
}


def some_tokens(count, seed=0):
    return np.random.default_rng(seed).integers(VOCABULARY, size=count).tolist()


def weights(name, *shape):
    """The same name always gives the same numbers."""
    numbers = np.random.default_rng(list(name.encode())).standard_normal(shape)
    return (numbers / np.sqrt(shape[0])).astype("f4")


@dataclass(frozen=True)
class Design:
    attention: str = "spelled"  # or "grouped", for GroupQueryAttention
    head: str = "tied"  # or "q4", or "dynamic" for DynamicQuantizeLinear
    kept_rows: str = "all"  # or "asked", by num_logits_to_keep, or "last"
    cache_type: str = "float"
    is_merged: bool = False
    is_causal: bool = True  # after a cache
    has_convolution: bool = False
    has_encoder: bool = False
    more_fields: str = ""  # for GroupQueryAttention
    has_flat_cache: bool = False  # [heads, length, size]
    past: str = "past_key_values.{}"
    present: str = "present.{}"

    def caches(self, side="decoder"):
        middle = f"{side}." if self.has_encoder else ""
        return [f"{i}.{middle}{part}" for i in range(LAYERS) for part in ("key", "value")]


class Writer:
    """One graph or branch, in ONNX's text syntax."""

    def __init__(self, design, constants, has_past):
        self.design, self.constants, self.has_past = design, constants, has_past
        self.lines, self.results = [], {}

    def add(self, node, results=1):
        names = [f"v{int(self.has_past)}_{len(self.lines)}_{i}" for i in range(results)]
        self.lines.append(f"{', '.join(names)} = {node}")
        return names[0] if results == 1 else names

    def constant(self, value, dtype="int64"):
        self.constants[name := f"c{len(self.constants)}"] = np.asarray(value, dtype)
        return name

    def matrix(self, name, *shape):
        self.constants[name] = weights(name, *shape)
        return name

    def product(self, x, name, rows=WIDTH, columns=WIDTH):
        return self.add(f"MatMul({x}, {self.matrix(name, rows, columns)})")

    def norm(self, x):
        return self.add(f"LayerNormalization({x}, {self.constant(np.ones(WIDTH), 'f4')})")

    def heads(self, x, count):
        split = self.add(f"Reshape({x}, {self.constant([0, 0, count, SIZE])})")
        return self.add(f"Transpose<perm=[0,2,1,3]>({split})")

    def extent(self, x, axis):
        return self.add(f"Gather({self.add(f'Shape({x})')}, {self.constant(axis)})")

    def past(self, name):
        past = f'"{self.design.past.format(name)}"'
        return past if self.design.cache_type == "float" else self.add(f"Cast<to=1>({past})")

    def keep(self, name, x):
        is_float = self.design.cache_type == "float"
        self.results[self.design.present.format(name)] = (
            x if is_float else self.add(f"Cast<to=10>({x})")
        )
        return x

    def attend(self, x, name, keys, values, is_seen):
        def shared(y):
            wide = self.add(f"Unsqueeze({y}, {self.constant([2])})")
            wide = self.add(f"Expand({wide}, {self.constant([1, 1, HEADS // KEY_HEADS, 1, 1])})")
            return self.add(f"Reshape({wide}, {self.constant([1, HEADS, -1, SIZE])})")

        turned = self.add(f"Transpose<perm=[0,1,3,2]>({shared(keys)})")
        scores = self.add(f"MatMul({self.heads(self.product(x, name), HEADS)}, {turned})")
        bias = f"Where({is_seen}, {self.constant(0, 'f4')}, {self.constant(-1e30, 'f4')})"
        chances = self.add(f"Softmax({self.add(f'Add({scores}, {self.add(bias)})')})")
        mixed = self.add(f"MatMul({chances}, {shared(values)})")
        mixed = self.add(f"Transpose<perm=[0,2,1,3]>({mixed})")
        return self.add(f"Reshape({mixed}, {self.constant([0, 0, WIDTH])})")

    def new_rows(self, x, name):
        return self.product(x, "to_" + name.replace(".", "_"), WIDTH, KEY_WIDTH)

    def spelled_attention(self, x, layer, is_seen):
        caches = []
        for name in self.design.caches()[2 * layer : 2 * layer + 2]:
            rows = self.heads(self.new_rows(x, name), KEY_HEADS)
            if self.design.has_flat_cache:
                rows = self.add(f"Squeeze({rows}, {self.constant([0])})")
            if self.has_past:
                rows = self.add(f"Concat<axis=-2>({self.past(name)}, {rows})")
            self.keep(name, rows)
            flat = self.design.has_flat_cache
            caches.append(self.add(f"Unsqueeze({rows}, {self.constant([0])})") if flat else rows)
        return self.attend(x, f"query{layer}", *caches, is_seen)

    def grouped_attention(self, x, layer):
        names = self.design.caches()[2 * layer : 2 * layer + 2]
        operands = [self.product(x, f"query{layer}"), *(self.new_rows(x, name) for name in names)]
        operands += [f'"{self.design.past.format(name)}"' for name in names]
        if self.design.cache_type != "float":
            operands[:3] = [self.add(f"Cast<to=10>({y})") for y in operands[:3]]
        count = self.add(f"ReduceSum<keepdims=0>(attention_mask, {self.constant([1])})")
        for length in (
            self.add(f"Sub({count}, {self.constant(1)})"),
            self.extent("attention_mask", 1),
        ):
            operands.append(self.add(f"Cast<to=6>({length})"))
        fields = f"num_heads={HEADS}, kv_num_heads={KEY_HEADS}"
        fields += self.design.more_fields
        y, *caches = self.add(
            f"com.microsoft.GroupQueryAttention<{fields}>({', '.join(operands)})", 3
        )
        self.results.update(zip(map(self.design.present.format, names), caches, strict=True))
        return self.add(f"Cast<to=1>({y})")

    def cross_attention(self, x, layer):
        caches = []
        for name in self.design.caches("encoder")[2 * layer : 2 * layer + 2]:
            if self.has_past:
                caches.append(self.past(name))
                self.keep(
                    name, self.add(f"Identity({self.constant(np.zeros((0, 2, 1, 8)), 'f4')})")
                )
            else:
                # As exporters do, it takes the batch's size from the tokens' rows.
                batch = self.add(f"Shape<end=1>({x})")
                shape = self.add(f"Concat<axis=0>({batch}, {self.constant([-1, KEY_WIDTH])})")
                rows = self.new_rows("encoder_hidden_states", name)
                rows = self.heads(self.add(f"Reshape({rows}, {shape})"), KEY_HEADS)
                caches.append(self.keep(name, rows))
        is_seen = self.add("Cast<to=9>(encoder_attention_mask)")
        return self.attend(x, f"cross{layer}", *caches, is_seen)

    def convolution(self, x):
        joined = self.add(f"Concat<axis=2>(past_conv, {self.add(f'Transpose<perm=[0,2,1]>({x})')})")
        bounds = ", ".join(self.constant([number]) for number in (-2, 2**62, 2))
        self.results["present_conv"] = self.add(f"Slice({joined}, {bounds})")
        y = self.add(f"Conv({joined}, {self.matrix('filter', WIDTH, WIDTH, 3)})")
        return self.add(f"Transpose<perm=[0,2,1]>({y})")

    def logits(self, x):
        design = self.design
        if design.kept_rows != "all":
            count = "num_logits_to_keep" if design.kept_rows == "asked" else self.constant(1)
            start = self.add(f"Unsqueeze({self.add(f'Neg({count})')}, {self.constant([0])})")
            x = self.add(f"Slice({x}, {start}, {self.constant([2**62])}, {self.constant([1])})")
        random = np.random.default_rng(1)
        if design.head == "q4":
            nibbles = self.constant(random.integers(256, size=(VOCABULARY, 1, WIDTH // 2)), "u1")
            scales = self.constant(np.full(VOCABULARY, 0.05), "f4")
            fields = f"K={WIDTH}, N={VOCABULARY}, bits=4, block_size={WIDTH}"
            return self.add(f"com.microsoft.MatMulNBits<{fields}>({x}, {nibbles}, {scales})")
        if design.head == "dynamic":
            stored, scale, zero = self.add(f"DynamicQuantizeLinear({x})", 3)
            matrix = self.constant(random.integers(-3, 4, size=(WIDTH, VOCABULARY)), "i1")
            sums = self.add(f"MatMulInteger({stored}, {matrix}, {zero})")
            return self.add(f"Mul({self.add(f'Cast<to=1>({sums})')}, {scale})")
        return self.add(f"MatMul({x}, {self.add('Transpose(embedding)')})")

    def write(self):
        design = self.design
        self.constants["embedding"] = weights("embedding", WIDTH, VOCABULARY).T
        first = f'"{design.past.format(design.caches()[0])}"'
        start = self.extent(first, -2) if self.has_past else self.constant(0)
        end = self.add(f"Add({start}, {self.extent('input_ids', 1)})")
        places = self.add(f"Range({start}, {end}, {self.constant(1)})")
        keys = self.add(f"Range({self.constant(0)}, {end}, {self.constant(1)})")
        is_seen = self.add("Cast<to=9>(attention_mask)")
        if design.is_causal or not self.has_past:
            column = self.add(f"Unsqueeze({places}, {self.constant([1])})")
            is_seen = self.add(f"And({is_seen}, {self.add(f'LessOrEqual({keys}, {column})')})")
        positions = places if design.is_merged else "position_ids"
        x = self.add(f"Gather({self.matrix('places', CONTEXT, WIDTH)}, {positions})")
        x = self.add(f"Add({self.add('Gather(embedding, input_ids)')}, {x})")
        if design.has_convolution:
            x = self.add(f"Add({x}, {self.convolution(x)})")
        for layer in range(LAYERS):
            if design.attention == "grouped":
                y = self.grouped_attention(self.norm(x), layer)
            else:
                y = self.spelled_attention(self.norm(x), layer, is_seen)
            x = self.add(f"Add({x}, {self.product(y, f'out{layer}')})")
            if design.has_encoder:
                x = self.add(f"Add({x}, {self.cross_attention(self.norm(x), layer)})")
            y = self.add(f"Tanh({self.product(self.norm(x), f'up{layer}')})")
            x = self.add(f"Add({x}, {self.product(y, f'down{layer}')})")
        self.results = {"logits": self.logits(self.norm(x)), **self.results}
        return self


def inputs_of(design, has_past):
    size = "size" if design.attention == "grouped" else SIZE
    inputs = ["int64[batch, rows] input_ids", "int64[batch, total] attention_mask"]
    inputs += [
        "bool[1] use_cache_branch" if design.is_merged else "int64[batch, rows] position_ids"
    ]
    sides = {"decoder": "past", "encoder": "source"} if design.has_encoder else {"decoder": "past"}
    for side, length in sides.items() if has_past else ():
        batch = "" if design.has_flat_cache else "batch, "
        shape = f"{design.cache_type}[{batch}{KEY_HEADS}, {length}, {size}]"
        inputs += [f'{shape} "{design.past.format(name)}"' for name in design.caches(side)]
    if design.has_encoder:
        inputs += [f"float[batch, source, {WIDTH}] encoder_hidden_states"]
        inputs += ["int64[batch, source] encoder_attention_mask"]
    inputs += [f"float[batch, {WIDTH}, 2] past_conv"] * design.has_convolution
    return inputs + ["int64 num_logits_to_keep"] * (design.kept_rows == "asked")


def onnx_decoder(design, has_past=True):
    constants = {}
    main = Writer(design, constants, has_past).write()
    names = [f'"{name}"' for name in main.results]
    if design.is_merged:
        first = Writer(design, constants, has_past=False).write()
        then, otherwise = (
            f"b () => ({', '.join(branch.results.values())}) {{ {' '.join(branch.lines)} }}"
            for branch in (main, first)
        )
        choice = f"If<then_branch={then}, else_branch={otherwise}>(use_cache_branch)"
        nodes = f"{', '.join(names)} = {choice}"
    else:
        pairs = zip(names, main.results.values(), strict=True)
        nodes = " ".join([*main.lines, *(f"{name} = Identity({x})" for name, x in pairs)])
    inputs = ", ".join(inputs_of(design, has_past))
    graph = onnx.parser.parse_graph(f"g ({inputs}) => ({', '.join(names)}) {{ {nodes} }}")
    graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in constants.items())
    opsets = [onnx.helper.make_opsetid("", 21), onnx.helper.make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)


def write_folder(folder, files):
    """Each value is a model, bytes, or what a JSON file holds."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, onnx.ModelProto):
            content = content.SerializeToString()
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
    return folder


def onnx_oracle(model):
    """ONNX Runtime's logits after a text, which it runs whole with an empty cache."""
    session = peer_session(model.SerializeToString())

    def logits_after(text, **more):
        feed = {
            "input_ids": np.int64([text]),
            "attention_mask": np.ones((1, len(text)), "int64"),
            "position_ids": np.arange(len(text))[None],
            "use_cache_branch": np.array([False]),
            "num_logits_to_keep": np.array(1),
            "past_conv": np.zeros((1, WIDTH, 2), "f4"),
            **more,
        }
        ports = session.get_inputs()
        for port in ports:
            dtype = "f2" if "float16" in port.type else "f4"
            feed.setdefault(port.name, np.zeros((1, KEY_HEADS, 0, SIZE)[-len(port.shape) :], dtype))
        return session.run(["logits"], {port.name: feed[port.name] for port in ports})[0][0, -1]

    return logits_after


LITERT_CAPACITY = 48


def add_litert_signature(graph, name, rows, has_mask):
    """Two layers with one head, whose caches are [1, capacity, 1, width]."""

    def add(builtin, operands, shape, options=None, kind="FLOAT32"):
        return graph.add(builtin, operands, options, [(kind, shape)])

    def reshape(x, *shape):
        return add("RESHAPE", [x, graph.constant(np.int32(shape))], shape)

    def product(x, matrix, columns=WIDTH):
        constant = graph.constant(weights(matrix, WIDTH, columns).T.copy())
        options = options_of("FullyConnectedOptions", keepNumDims=True)
        return add("FULLY_CONNECTED", [x, constant, -1], (1, rows, columns), options)

    def gather(table, indices, shape):
        return add("GATHER", [graph.constant(table), indices], shape, options_of("GatherOptions"))

    row, cache = (1, rows, WIDTH), (1, LITERT_CAPACITY, 1, WIDTH)
    scores = (1, rows, LITERT_CAPACITY)
    inputs = {"tokens": graph.input("INT32", (1, rows)), "input_pos": graph.input("INT32", (rows,))}
    if name.endswith("pixel"):
        inputs["pixel_values"] = graph.input("FLOAT32", row)
    if has_mask:
        inputs["mask"] = graph.input("FLOAT32", (1, 1, rows, LITERT_CAPACITY))
        mask = reshape(inputs["mask"], *scores)
    else:
        table = np.triu(np.full((LITERT_CAPACITY,) * 2, -1e30, "f4"), 1)
        mask = gather(table, inputs["input_pos"], scores[1:])
    first = graph.constant(np.int32([0]))
    start = add("GATHER", [inputs["input_pos"], first], (1,), options_of("GatherOptions"), "INT32")
    joining = options_of("ConcatenationOptions")
    start = add("CONCATENATION", [first, start, first, first], (4,), joining, "INT32")
    x = gather(weights("embedding", WIDTH, VOCABULARY).T.copy(), inputs["tokens"], row)
    if "pixel_values" in inputs:
        x = add("ADD", [x, inputs["pixel_values"]], row)
    outputs = {}
    for layer in range(LAYERS):
        for part in "kv":
            port = f"kv_cache_{part}_{layer}"
            inputs[port] = graph.input("FLOAT32", cache)
            new = reshape(product(x, port), 1, rows, 1, WIDTH)
            outputs[port] = add("DYNAMIC_UPDATE_SLICE", [inputs[port], new, start], cache)
        keys, values = (reshape(y, 1, LITERT_CAPACITY, WIDTH) for y in list(outputs.values())[-2:])
        turned = options_of("BatchMatMulOptions", adjY=True)
        y = add("ADD", [add("BATCH_MATMUL", [x, keys], scores, turned), mask], scores)
        y = add("SOFTMAX", [y], scores, options_of("SoftmaxOptions", beta=4.0))
        y = add("BATCH_MATMUL", [y, values], row, options_of("BatchMatMulOptions"))
        x = add("ADD", [x, y], row)
    if name == "decode":
        outputs["logits"] = product(x, "head", VOCABULARY)
    graph.finish(*outputs.values(), signature=name)
    signature = graph.model.signatureDefs[-1]
    signature.inputs, signature.outputs = (
        [options_of("TensorMap", name=port, tensorIndex=index) for port, index in ports.items()]
        for ports in (inputs, outputs)
    )


def litert_decoder(has_mask):
    model, *graphs = subgraphs(4)
    signatures = {"prefill_32": 32, "prefill_8": 8, "prefill_8_pixel": 8, "decode": 1}
    for graph, (name, rows) in zip(graphs, signatures.items(), strict=True):
        add_litert_signature(graph, name, rows, has_mask)
    return packed(model)


def litert_oracle(model):
    """LiteRT's logits after a text, which it decodes a token at a time."""
    decode = Interpreter(model_content=model).get_signature_runner("decode")
    ports = decode.get_input_details()

    def logits_after(text):
        feed = {name: np.zeros(port["shape"], port["dtype"]) for name, port in ports.items()}
        for place, token in enumerate(text):
            mask = np.where(np.arange(LITERT_CAPACITY) <= place, 0, -1e30).astype("f4")
            feed |= {"tokens": np.int32([[token]]), "input_pos": np.int32([place])}
            feed["mask"] = mask.reshape(1, 1, 1, -1)
            feed |= decode(**{name: feed[name] for name in ports})
        return feed["logits"][0, 0]

    return logits_after


TEMPLATE = """
{%- for message in messages %}
  {% if message.role == "tool" %}{{ raise_exception("there are no tools") }}{% endif %}
<{{ message.role }}>{% generation %}{{ message.content }}{% endgeneration %}{{ eos_token }}
{% endfor %}
{% if add_generation_prompt %}<assistant>{% endif %}"""


def write_chat_folder(folder):
    """Its tokens are "<end>", the 256 bytes, "é" with the first byte of another, and filler."""
    # Byte-level tokenizers spell the 68 bytes that do not print with the letters from 256 on.
    alphabet = map(chr, [*range(33, 127), *range(161, 173), *range(174, 256 + 68)])
    words = ["<end>", *alphabet, "Ã©Ã", *(f"w{i}" for i in range(VOCABULARY - 258))]
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    tokenizer = {
        "version": "1.0",
        "truncation": {
            "direction": "Right",
            "max_length": 5,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "added_tokens": [{"id": 0, "content": "<end>", "special": True, **flags}],
        "pre_tokenizer": bytewise,
        "decoder": bytewise,
        "model": {"type": "BPE", "vocab": {word: i for i, word in enumerate(words)}, "merges": []},
    }
    files = {
        "onnx/model_q4.onnx": onnx_decoder(Design("grouped", "q4")),
        "config.json": CONFIG,
        "tokenizer.json": tokenizer,
        "tokenizer_config.json": {"eos_token": {"content": "<end>"}, "chat_template": TEMPLATE},
    }
    return write_folder(folder, files)
