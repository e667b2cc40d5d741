"""Writes TFLite models of several subgraphs, with variables and signatures."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from running import seeded
from tflite_models import operator_of, options_of

X = seeded((4,))


class Subgraph:
    """A tensor is its index. Each is like X unless it is told otherwise."""

    def __init__(self, model):
        self.model = model
        self.index = len(model.subgraphs)
        self.graph = options_of("SubGraph", tensors=[], operators=[], inputs=[], outputs=[])
        model.subgraphs.append(self.graph)

    def tensor(self, kind="FLOAT32", shape=X.shape, buffer=0):
        name = f"t{len(self.graph.tensors)}"
        kind = getattr(schema.TensorType, kind)
        self.graph.tensors.append(
            options_of("Tensor", name=name, type=kind, shape=list(shape), buffer=buffer)
        )
        return len(self.graph.tensors) - 1

    def input(self, *like):
        self.graph.inputs.append(self.tensor(*like))
        return self.graph.inputs[-1]

    def constant(self, array):
        self.model.buffers.append(options_of("Buffer", data=np.frombuffer(array.tobytes(), "u1")))
        return self.tensor(array.dtype.name.upper(), array.shape, len(self.model.buffers) - 1)

    def add(self, builtin, operands, options=None, results=((),)):
        number = getattr(schema.BuiltinOperator, builtin)
        operator = operator_of(operands, [self.tensor(*like) for like in results], options)
        operator.opcodeIndex = len(self.model.operatorCodes)
        code = options_of(
            "OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127)
        )
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return operator.outputs[0] if len(results) == 1 else operator.outputs

    def handle(self):
        return self.add(
            "VAR_HANDLE",
            [],
            options_of("VarHandleOptions", container="", sharedName="total"),
            [HANDLE],
        )

    def add_to_variable(self, handle, x):
        total = self.add("ADD", [self.add("READ_VARIABLE", [handle]), x])
        self.add("ASSIGN_VARIABLE", [handle, total], results=[])
        return total

    def finish(self, *outputs, signature=None):
        self.graph.outputs = list(outputs)
        if signature:
            inputs = [
                options_of("TensorMap", name=f"in{i}", tensorIndex=t)
                for i, t in enumerate(self.graph.inputs)
            ]
            names = [options_of("TensorMap", name="out", tensorIndex=outputs[0])]
            self.model.signatureDefs.append(
                options_of(
                    "SignatureDef",
                    inputs=inputs,
                    outputs=names,
                    signatureKey=signature,
                    subgraphIndex=self.index,
                )
            )


HANDLE, FLAG, COUNT = ("RESOURCE", ()), ("BOOL", ()), ("INT32", ())


def subgraphs(count):
    model = options_of(
        "Model",
        version=3,
        operatorCodes=[],
        subgraphs=[],
        signatureDefs=[],
        buffers=[schema.BufferT()],
    )
    return model, *(Subgraph(model) for _ in range(count))


def start_at(main, initializer, value):
    main.add(
        "CALL_ONCE", [], options_of("CallOnceOptions", initSubgraphIndex=initializer.index), []
    )
    initializer.add(
        "ASSIGN_VARIABLE", [initializer.handle(), initializer.constant(value)], results=[]
    )


def counter_with_two_signatures():
    """The first, "add", adds its input to a total that starts as X. "scale" multiplies by it."""
    model, main, initializer, other = subgraphs(3)
    start_at(main, initializer, X)
    other.finish(
        other.add("MUL", [other.add("READ_VARIABLE", [other.handle()]), other.input()]),
        signature="scale",
    )
    main.finish(main.add_to_variable(main.handle(), main.input()), signature="add")
    return model
