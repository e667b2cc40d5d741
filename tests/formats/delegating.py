"""Runs TFLite models in LiteRT, through the delegate that lies beside the command JUNCO."""

from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from running import JUNCO, is_sanitized

LIBRARY = JUNCO.parent / "libarmnnDelegate.so"
PLAIN = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
TAKE_ALL = {"disable-tflite-runtime-fallback": True}


def can_load_delegate():
    """Python cannot load a library that was built with a sanitizer."""
    return LIBRARY.exists() and not is_sanitized()


def opened(model, options=None, resolver=PLAIN, **more):
    """`options` are the delegate's. Without them, LiteRT runs the model by itself."""
    delegates = [] if options is None else [load_delegate(str(LIBRARY), options)]
    return Interpreter(
        model_content=model,
        experimental_delegates=delegates,
        experimental_op_resolver_type=resolver,
        **more,
    )


def invoke(interpreter, inputs):
    """Resizes the inputs as needed."""
    ports = [port["index"] for port in interpreter.get_input_details()]
    for port, array in zip(ports, inputs, strict=True):
        interpreter.resize_tensor_input(port, array.shape)
    interpreter.allocate_tensors()
    for port, array in zip(ports, inputs, strict=True):
        interpreter.set_tensor(port, array)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]
