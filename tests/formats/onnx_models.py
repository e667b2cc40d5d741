"""Writes ONNX models from their nodes' text, and compares Junco's results with ONNX Runtime's."""

import numpy as np
import onnx
import onnxruntime

from running import expect

DOMAINS = {"com.microsoft": 1}


def model_of(
    nodes, inputs, constants=None, outputs="y", opset=21, is_dynamic=False, has_ranks=True
):
    """`nodes` is in ONNX's text syntax. `inputs` and `constants` map names to arrays."""
    graph = onnx.parser.parse_graph(f"g () => () {{ {nodes} }}")
    for name, array in inputs.items():
        shape = [None] * array.ndim if is_dynamic else array.shape
        kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        graph.input.append(
            onnx.helper.make_tensor_value_info(name, kind, shape if has_ranks else None)
        )
    for name, array in (constants or {}).items():
        graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs.split())
    opsets = [onnx.helper.make_opsetid(*pair) for pair in {"": opset, **DOMAINS}.items()]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def peer_session(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options)


def check(nodes, inputs, constants=None, expected=None, tolerance=1e-5, steps=0, **options):
    """With static, open and no shapes. Without `expected`, ONNX Runtime gives the answer."""
    model = model_of(nodes, inputs, constants, **options)
    if expected is None:
        expected = peer_session(model).run(None, inputs)
    dynamic = model_of(nodes, inputs, constants, is_dynamic=True, **options)
    unranked = model_of(nodes, inputs, constants, has_ranks=False, **options)
    for variant in (model, dynamic, unranked):
        expect(variant, inputs.values(), expected, tolerance, steps)
