"""Times loading and planning graphs of 10,000 and 100,000 nodes, which should differ tenfold."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

from timing import DEFAULT_JUNCO, cpu_name, print_header, print_row

SHAPE = [1, 4, 4, 4]


class Builder:
    def __init__(self) -> None:
        self.graph = onnx.GraphProto(name="g")
        self.random = np.random.default_rng(0)

    def input(self) -> str:
        name = f"x{len(self.graph.input)}"
        self.graph.input.append(onnx.helper.make_tensor_value_info(name, 1, SHAPE))
        return name

    def constant(self, array: np.typing.ArrayLike) -> str:
        name = f"c{len(self.graph.initializer)}"
        self.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
        return name

    def weights(self, *shape: int) -> str:
        return self.constant(self.random.standard_normal(shape, np.float32))

    def add(self, op: str, *operands: str, **attributes: object) -> str:
        name = f"v{len(self.graph.node)}"
        self.graph.node.append(onnx.helper.make_node(op, operands, [name], **attributes))
        return name

    def output(self, name: str) -> None:
        self.graph.output.add(name=name)


def elementwise(b: Builder, x: str) -> str:
    return b.add("Mul", b.add("Tanh", b.add("Add", x, b.weights(4))), x)


def residual(b: Builder, x: str) -> str:
    y = b.add("Relu", b.add("Conv", x, b.weights(4, 4, 3, 3), pads=[1] * 4))
    return b.add(
        "Add", b.add("Mul", b.add("Conv", y, b.weights(4, 4, 1, 1)), b.weights(4, 1, 1)), x
    )


def attention(b: Builder, x: str) -> str:
    q, k, v = (b.add("MatMul", x, b.weights(4, 4)) for _ in range(3))
    scores = b.add("Softmax", b.add("MatMul", q, b.add("Transpose", k, perm=[0, 1, 3, 2])))
    return b.add("LayerNormalization", b.add("Add", b.add("MatMul", scores, v), x), b.weights(4))


def quantized(b: Builder, x: str) -> str:
    scale, zero = b.constant(np.float32(0.1)), b.constant(np.int8(0))
    weights = b.add("DequantizeLinear", b.constant(np.ones((4, 4, 1, 1), np.int8)), scale, zero)
    x = b.add("DequantizeLinear", b.add("QuantizeLinear", x, scale, zero), scale, zero)
    return b.add("Conv", x, weights)


def views(b: Builder, x: str) -> str:
    axis = b.constant([0])
    return b.add("Squeeze", b.add("Unsqueeze", b.add("Reshape", x, b.add("Shape", x)), axis), axis)


def moves(b: Builder, x: str) -> str:
    halves = [b.add("Slice", x, *(b.constant([n]) for n in (i, i + 2, 1))) for i in (2, 0)]
    return b.add("Transpose", b.add("Concat", *halves, axis=1), perm=[0, 2, 3, 1])


def fallbacks(b: Builder, x: str) -> str:
    """Every few nodes, one that only the reference runs."""
    return b.add("Softmax", b.add("Add", b.add("Transpose", b.add("Det", x), perm=[0, 1]), x))


def chain_of(link: Callable[[Builder, str], str]) -> Callable[[Builder, int], None]:
    def build(b: Builder, nodes: int) -> None:
        x = b.input()
        while len(b.graph.node) < nodes:
            x = link(b, x)
        b.output(x)

    return build


def fan(b: Builder, nodes: int) -> None:
    x = b.input()
    b.output(b.add("Concat", *(b.add("Add", x, b.weights(4)) for _ in range(nodes)), axis=1))


def ports(b: Builder, nodes: int) -> None:
    for _ in range(nodes):
        b.output(b.add("Relu", b.input()))


GRAPHS = {
    link.__name__: chain_of(link)
    for link in (elementwise, residual, attention, quantized, views, moves, fallbacks)
} | {"fan": fan, "ports": ports}


def write_model(path: Path, kind: str, nodes: int) -> None:
    builder = Builder()
    GRAPHS[kind](builder, nodes)
    opsets = [onnx.helper.make_opsetid("", 21)]
    onnx.save(onnx.helper.make_model(builder.graph, opset_imports=opsets), path)


def load_ms(junco: Path, model: Path) -> float:
    command = [str(junco), "bench", str(model), "--json", "--threads", "1", "--seconds", "0.001"]
    done = subprocess.run(command, capture_output=True, check=True)
    return float(json.loads(done.stdout)["load_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(GRAPHS), help=", ".join(GRAPHS))
    parser.add_argument("--junco", type=Path, default=DEFAULT_JUNCO)
    args = parser.parse_args()

    print(cpu_name(), end="\n\n")
    print_header("Graph", "10,000 nodes, ms", "100,000 nodes, ms", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.onnx"
        for kind in args.kinds:
            times = []
            for nodes in (10_000, 100_000):
                write_model(model, kind, nodes)
                times.append(min(load_ms(args.junco, model) for _ in range(2)))
            print_row(kind, f"{times[0]:.0f}", f"{times[1]:.0f}", f"{times[1] / times[0]:.1f}")


if __name__ == "__main__":
    main()
