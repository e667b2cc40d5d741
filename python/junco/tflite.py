"""LiteRT's `Interpreter`, on Junco: `from junco.tflite import Interpreter`."""

import contextlib
import enum
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import junco
from junco._options import FilePath
from junco._tflite_file import File
from junco._types import Array

__all__ = ["Interpreter", "OpResolverType", "SignatureRunner", "load_delegate"]

Details = dict[str, Any]
Place = tuple[int, int]  # a subgraph, and the index of one of its tensors


class OpResolverType(enum.Enum):
    """`BUILTIN_REF` selects Junco's reference backend. The others mean the same."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: str, options: Any = None) -> Any:
    """Raises ValueError, which scripts take as a sign to go on with the CPU."""
    raise ValueError(f"Failed to load delegate from {library}: Junco takes no delegates")


def can_take(declared: Sequence[int | None] | None, shape: Sequence[int]) -> bool:
    if declared is None:
        return True
    return len(declared) == len(shape) and all(
        extent in (None, -1, given) for extent, given in zip(declared, shape, strict=True)
    )


class Interpreter:
    """Runs a TFLite model. It is for one thread at a time. Inner tensors are not kept."""

    def __init__(
        self,
        model_path: FilePath | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[Any] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        **tuning: bool,
    ) -> None:
        for name in tuning:
            if not name.startswith("experimental_"):
                raise TypeError(f"Interpreter got an unexpected keyword argument {name!r}")
        if experimental_delegates or experimental_preserve_all_tensors:
            raise ValueError("Junco takes no delegates, and keeps no inner tensors")
        if num_threads is not None and num_threads < 1:
            raise ValueError("num_threads should be 1 or more")
        if model_content is None and model_path is not None:
            try:
                model_content = Path(model_path).read_bytes()
            except OSError as error:
                raise ValueError(f"Could not open '{model_path}': {error.strerror}") from error
        elif model_content is None or model_path is not None:
            raise ValueError("give either model_path or model_content")

        is_reference = experimental_op_resolver_type == OpResolverType.BUILTIN_REF
        self._backend, self._threads = "reference" if is_reference else "cpu", num_threads or 1
        content = bytes(model_content)
        self._load(content)
        if content[4:8] != b"TFL3":
            raise ValueError("expected a TFLite model, found an ONNX one; junco.load takes both")
        self._file = File(content)
        self._main = self._file.subgraphs[0]
        self._resized: dict[Place, tuple[int, ...]] = {}
        self._loaded_shapes: dict[Place, tuple[int, ...]] = {}
        self._values: dict[int, Array] = {}  # the main subgraph's inputs and outputs
        self._results: dict[int, Array] = {}

    def _load(self, content: bytes) -> None:
        self._model = junco.load(content, threads=self._threads, backends=self._backend)
        self._session = junco.Session(self._model)
        self._first_session: junco.Session | None = None
        self._selected: str | None = None

    def _select(self, signature: str | None) -> junco.Session:
        """None is the main subgraph."""
        if signature is None and self._selected is not None:
            signatures = self._file.signatures.items()
            signature = next((name for name, entry in signatures if entry.subgraph == 0), None)
            if signature is None:  # no name leads back to it, so it gets a session of its own
                self._first_session = self._first_session or junco.Session(self._model)
                return self._first_session
        if signature is not None and signature != self._selected:
            self._session.select(signature)
            self._selected = signature
        return self._session

    def _make_room(
        self, signature: str | None, subgraph: int, shapes: list[tuple[int, ...]]
    ) -> None:
        """LiteRT resizes even the extents that a file fixes. That takes a changed file here."""
        ports = self._select(signature).model.inputs
        indices = self._file.subgraphs[subgraph].inputs
        changes = {
            (subgraph, index): shape
            for index, port, shape in zip(indices, ports, shapes, strict=True)
            if not can_take(port.shape, shape)
        }
        if changes:
            self._load(self._file.with_shapes(self._loaded_shapes | changes))
            self._loaded_shapes |= changes

    def _details(self, subgraph: int, index: int) -> Details:
        result = self._results.get(index) if subgraph == 0 else None
        shape = self._resized.get((subgraph, index), None if result is None else result.shape)
        return self._file.subgraphs[subgraph].details(index, shape)

    def _keep_results(self, arrays: list[Array]) -> None:
        self._results = dict(zip(self._main.outputs, arrays, strict=True))

    def allocate_tensors(self) -> None:
        """Makes room for the inputs. Call it first, and again after resizing one."""
        if self._values:
            return
        details = self.get_input_details()
        shapes = [tuple(entry["shape"].tolist()) for entry in details]
        try:
            self._make_room(None, 0, shapes)
        except junco.Error as error:
            raise RuntimeError(str(error)) from error
        inputs = [np.zeros(entry["shape"], entry["dtype"]) for entry in details]
        self._keep_results([np.zeros(d["shape"], d["dtype"]) for d in self.get_output_details()])
        if self._resized:
            # Only a run shows the outputs' new shapes. Zeros may not be valid inputs.
            with contextlib.suppress(junco.BadInput):
                arrays = self._model._core.session().run(tuple(inputs))
                self._keep_results([np.zeros_like(array) for array in arrays])
        self._values = dict(zip(self._main.inputs, inputs, strict=True))
        self.reset_all_variables()

    def resize_tensor_input(
        self, input_index: int, tensor_size: Sequence[int], strict: bool = False
    ) -> None:
        """With `strict`, only the extents that the file leaves open may change."""
        if input_index not in self._main.inputs:
            raise ValueError(f"tensor {input_index} is not an input")
        shape = tuple(int(extent) for extent in tensor_size)
        if strict and not can_take(self._main.details(input_index)["shape_signature"], shape):
            raise RuntimeError(f"a strict resize to {list(shape)} would change a fixed extent")
        if shape != tuple(self._details(0, input_index)["shape"]):
            self._resized[0, input_index] = shape
            self._values = {}

    def _input(self, index: int) -> Array:
        if index not in self._main.inputs:
            raise ValueError(f"tensor {index} is not an input")
        if index not in self._values:
            raise ValueError(f"tensor {index} is unallocated; call allocate_tensors() first")
        return self._values[index]

    def set_tensor(self, tensor_index: int, value: Any) -> None:
        """Copies `value`, which has the input's type and shape."""
        target, array = self._input(tensor_index), np.asarray(value)
        if (array.dtype.name, array.shape) != (target.dtype.name, target.shape):
            raise ValueError(
                f"Cannot set tensor {tensor_index}: expected {target.dtype}{list(target.shape)}, "
                f"got {array.dtype}{list(array.shape)}"
            )
        target[...] = array

    def invoke(self) -> None:
        """Runs the main subgraph."""
        if self._main.inputs and not self._values:
            raise RuntimeError("the model is not ready; call allocate_tensors() first")
        inputs = tuple([self._values[index] for index in self._main.inputs])
        try:
            if self._loaded_shapes:  # a signature's runner may have changed them
                self._make_room(None, 0, [array.shape for array in inputs])
            self._keep_results(self._select(None)._core.run(inputs))
        except junco.Error as error:
            raise RuntimeError(str(error)) from error

    def _view(self, index: int, subgraph: int = 0) -> Array:
        if not 0 <= index < len(self._file.subgraphs[subgraph].tensors):
            raise ValueError(f"Invalid tensor index {index}")
        if subgraph == 0 and index in self._main.inputs:
            return self._input(index)
        if subgraph == 0 and index in self._results:
            return self._results[index]
        constant = self._file.constant(subgraph, index)
        if constant is None:
            raise ValueError(f"tensor {index} is not an allocated input or output, or a constant")
        return constant

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of an input, an output or a constant."""
        return self._view(tensor_index, subgraph_index).copy()

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives the tensor with no copy. An input may be written through it."""
        return lambda: self._view(tensor_index)

    def reset_all_variables(self) -> None:
        """Puts the model's state back as it started."""
        self._session.reset()
        self._first_session = None

    def get_input_details(self) -> list[Details]:
        return [self._details(0, index) for index in self._main.inputs]

    def get_output_details(self) -> list[Details]:
        return [self._details(0, index) for index in self._main.outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        """Those that the file lists."""
        count = len(self._file.subgraphs[subgraph_index].tensors)
        return [self._details(subgraph_index, index) for index in range(count)]

    def num_subgraphs(self) -> int:
        return len(self._file.subgraphs)

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return {
            name: {"inputs": list(entry.inputs), "outputs": list(entry.outputs)}
            for name, entry in self._file.signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> "SignatureRunner":
        """The key may be left out if the model has one signature."""
        names = list(self._file.signatures)
        if signature_key is None and len(names) == 1:
            signature_key = names[0]
        if signature_key is None or signature_key not in names:
            raise ValueError(f"expected one of the signatures {names}, got {signature_key!r}")
        return SignatureRunner(self, signature_key)


class SignatureRunner:
    """Runs one entry point on named arrays, of any shapes that the model can take."""

    def __init__(self, interpreter: Interpreter, signature_key: str) -> None:
        self._interpreter, self._key = interpreter, signature_key
        self._signature = interpreter._file.signatures[signature_key]
        self._subgraph = interpreter._file.subgraphs[self._signature.subgraph]

    def __call__(self, /, **inputs: Any) -> dict[str, Array]:
        if inputs.keys() != self._signature.inputs.keys():
            raise ValueError(
                f"expected the inputs {list(self._signature.inputs)}, got {list(inputs)}"
            )
        by_index = {index: inputs[name] for name, index in self._signature.inputs.items()}
        ordered = tuple([by_index[index] for index in self._subgraph.inputs])
        shapes = [np.shape(value) for value in ordered]
        self._interpreter._make_room(self._key, self._signature.subgraph, shapes)
        arrays = self._interpreter._select(self._key)._core.run(ordered)
        results = dict(zip(self._subgraph.outputs, arrays, strict=True))
        return {name: results[index] for name, index in self._signature.outputs.items()}

    def get_input_details(self) -> dict[str, Details]:
        return {name: self._subgraph.details(i) for name, i in self._signature.inputs.items()}

    def get_output_details(self) -> dict[str, Details]:
        return {name: self._subgraph.details(i) for name, i in self._signature.outputs.items()}
