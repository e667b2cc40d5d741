"""The graph builder, and operators that are prepared once."""

import os
from typing import Any, Self, Unpack

from junco import _core
from junco._core import Value as Value
from junco._model import Model
from junco._operator import Operator
from junco._options import FilePath, Options, settle
from junco._types import Port, Quantized, TensorType


class Graph:
    """Builds a network for `junco.Model(graph)`. Each call is checked at once."""

    def __init__(self) -> None:
        self._graph = _core.Graph()

    @classmethod
    def load(cls, model: FilePath | bytes, **options: Unpack[Options]) -> Self:
        """Reads what `junco.load` does, with its first signature, to add to it."""
        graph = cls()
        if isinstance(model, bytes):
            graph._graph = _core.Graph.from_bytes(model, settle(options))
        else:
            graph._graph = _core.Graph.load(os.fsdecode(model), settle(options))
        return graph

    def save(self, path: FilePath) -> None:
        """Writes an ONNX file of Junco's own operators, whole or not at all."""
        self._graph.save(os.fsdecode(path))

    def input(self, name: str, tensor_type: TensorType) -> Value:
        """Extents that are None are taken from the array given to each run."""
        return self._graph.input(name, tensor_type)

    def constant(self, value: Any) -> Value:
        """Copies an array or a `Quantized`."""
        return self._graph.constant(value)

    def add(self, op: Operator, *operands: Any, name: str = "") -> Any:
        """Adds an operator and gives its `Value`, or a tuple of them.

        An operand that is neither a `Value` nor None becomes a constant. Errors show the name.
        """
        values = [
            operand if operand is None or isinstance(operand, Value) else self.constant(operand)
            for operand in operands
        ]
        results = self._graph.add(op, values, name)
        return results[0] if len(results) == 1 else tuple(results)

    def output(self, name: str, value: Value) -> None:
        """Makes the value the next output."""
        self._graph.output(name, value)

    def state(self, name: str, initial: Any) -> Value:
        """A value that a `Session` keeps from run to run. It starts as a copy of `initial`."""
        return self._graph.state(name, initial)

    def update(self, state: Value, value: Value) -> None:
        """Says what the next run finds in `state`."""
        self._graph.update(state, value)

    def type(self, value: Value) -> TensorType:
        """As far as it is known before a run."""
        return self._graph.type(value)

    @property
    def inputs(self) -> tuple[Port, ...]:
        return self._graph.inputs()

    @property
    def outputs(self) -> tuple[Port, ...]:
        return self._graph.outputs()

    @property
    def input_values(self) -> tuple[Value, ...]:
        return tuple(self._graph.input_values())

    @property
    def output_values(self) -> tuple[Value, ...]:
        return tuple(self._graph.output_values())

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, ports)) for ports in (self.inputs, self.outputs))
        return f"<junco.Graph ({inputs}) -> ({outputs}) of {self._graph.node_count()} nodes>"


class Function:
    """An operator that is prepared once and called many times, from any number of threads.

    Each operand is a `TensorType`, for one that each call gives, or a constant, or None.
    """

    def __init__(self, op: Operator, *operands: Any, **options: Unpack[Options]) -> None:
        graph = Graph()
        values = [
            graph.input(f"operand {i}", operand) if isinstance(operand, TensorType) else operand
            for i, operand in enumerate(operands)
        ]
        results = graph.add(op, *values)
        for i, result in enumerate(results if isinstance(results, tuple) else [results]):
            graph.output(f"result {i}", result)
        self._op, self._model = op, Model(graph, **options)

    def __call__(self, *operands: Any) -> Any:
        """Gives what calling the operator would."""
        results = [
            Quantized(array, port.quantization) if port.quantization else array
            for array, port in zip(
                self._model._core.run(operands), self._model.outputs, strict=True
            )
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def __repr__(self) -> str:
        return f"<junco.Function {self._op!r} of ({', '.join(map(str, self._model.inputs))})>"
