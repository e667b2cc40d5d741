"""LiteRT's `Interpreter`, on Junco: `from junco.tflite import Interpreter`."""

import contextlib
import enum
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

import junco
from junco import _core
from junco._arrays import dense
from junco._delegate import Delegate
from junco._options import FilePath, Options
from junco._subgraph import Details, Shape, Subgraph
from junco._types import Array

__all__ = ["Delegate", "Interpreter", "OpResolverType", "SignatureRunner", "load_delegate"]


class OpResolverType(enum.Enum):
    """`BUILTIN_REF` selects Junco's reference backend. The others mean the same."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: str, options: Any = None) -> Any:
    """Takes Arm NN's delegate, whose options choose the backends, the threads and the precision.

    Any other raises ValueError, which scripts take as a sign to go on with the CPU.
    """
    try:
        return Delegate(library, options)
    except ValueError as error:
        raise ValueError(f"Failed to load delegate from {library}: {error}") from None


def can_take(declared: Sequence[int | None] | None, shape: Sequence[int]) -> bool:
    if declared is None:
        return True
    return len(declared) == len(shape) and all(
        extent in (None, -1, given) for extent, given in zip(declared, shape, strict=True)
    )


def opened_like(declared: Sequence[int | None] | None, shape: Shape) -> Sequence[int | None]:
    """`shape`, but with the extents that were open still so."""
    if declared is None or len(declared) != len(shape):
        return shape
    return [None if was is None else extent for was, extent in zip(declared, shape, strict=True)]


class Signature(NamedTuple):
    """Tensors' indices, by their names in it."""

    subgraph: int
    inputs: dict[str, int]
    outputs: dict[str, int]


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
        delegates = list(experimental_delegates or ())
        if not all(isinstance(delegate, Delegate) for delegate in delegates):
            raise ValueError("Junco takes no delegates but those of its own load_delegate")
        if experimental_preserve_all_tensors:
            raise ValueError("Junco keeps no inner tensors")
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
        self._options: Options = {
            "backends": "reference" if is_reference else "cpu",
            "threads": num_threads or 1,
        }
        if delegates:  # the first would take every node
            self._options = {
                "backends": delegates[0].backends,
                "threads": delegates[0].threads or num_threads or 1,
                "precision": delegates[0].precision,
            }
        self._content = bytes(model_content)
        self._load({})
        if self._model.metadata.format != "tflite":
            raise ValueError("expected a TFLite model, found an ONNX one; junco.load takes both")
        self._file = _core.TfliteFile(self._content)
        self._signatures = {fields[0]: Signature(*fields[1:]) for fields in self._file.signatures()}
        self._subgraphs: dict[int, Subgraph] = {}
        self._main = self._subgraph(0)

    def _load(self, shapes: dict[str, Sequence[int | None]]) -> None:
        self._model = junco.load(self._content, **(self._options | {"input_shapes": shapes}))
        self._input_shapes = shapes
        self._restart()

    def _restart(self) -> None:
        self._session, self._selected = self._model._core.session(), ""

    def _subgraph(self, index: int) -> Subgraph:
        if index not in self._subgraphs:
            if not 0 <= index < self._file.subgraph_count():
                raise ValueError(f"Invalid subgraph index {index}")
            names = (name for name, entry in self._signatures.items() if entry.subgraph == index)
            self._subgraphs[index] = Subgraph(self._file, index, next(names, ""))
        return self._subgraphs[index]

    def _run(self, signature: str, inputs: Sequence[Any]) -> list[Array]:
        if signature != self._selected:
            self._session.select(signature)
            self._selected = signature
        return self._session.run(tuple(inputs))

    def _prepare(self, subgraph: Subgraph) -> None:
        """Makes the model take the subgraph's shapes, for which it may be loaded again.

        As in LiteRT, the subgraph's recurrent layers start afresh, and all other state is kept.
        """
        ports = self._model.signature(subgraph.signature).inputs
        changes = {
            f"{subgraph.signature}/{port.name}": opened_like(port.shape, shape)
            for port, shape in zip(ports, map(subgraph.shape, subgraph.inputs), strict=True)
            if not can_take(port.shape, shape)
        }
        earlier = self._session
        if changes:
            self._load(self._input_shapes | changes)
        elif self._model.has_state:
            self._restart()
        if self._model.has_state:
            self._session.take_state(earlier, subgraph.variable_names())

    def _allocate(self, subgraph: Subgraph) -> None:
        if subgraph.values is None:
            self._prepare(subgraph)
            subgraph.values = {i: subgraph.zeros(i, subgraph.shape(i)) for i in subgraph.inputs}
            subgraph.results = {}

    def _output_shapes(self) -> list[Shape]:
        """The main subgraph's, as far as they can be known before it is given its inputs."""
        main = self._main
        declared = [port.shape for port in self._model.outputs]
        known = [None if shape is None or None in shape else shape for shape in declared]
        if None in known and main.shapes:
            # Only a run shows the new shapes. Zeros may not be valid inputs.
            with contextlib.suppress(junco.BadInput):
                arrays = self._model._core.session().run(tuple(map(main.input, main.inputs)))
                return [array.shape for array in arrays]
        return [
            main.shape(index)
            if shape is None or "COMPLEX" in main.tensor(index).type
            else cast(Shape, shape)
            for index, shape in zip(main.outputs, known, strict=True)
        ]

    def allocate_tensors(self) -> None:
        """Makes room for the inputs. Call it first, and again after resizing one."""
        main = self._main
        if main.values is not None:
            return
        try:
            self._allocate(main)
            shapes = zip(main.outputs, self._output_shapes(), strict=True)
        except junco.Error as error:
            raise RuntimeError(str(error)) from error
        main.results = {index: main.zeros(index, shape) for index, shape in shapes}

    def resize_tensor_input(
        self, input_index: int, tensor_size: Sequence[int], strict: bool = False
    ) -> None:
        """With `strict`, only the extents that the file leaves open may change."""
        if input_index not in self._main.inputs:
            raise ValueError(f"tensor {input_index} is not an input")
        shape = tuple(int(extent) for extent in tensor_size)
        if any(extent < 0 for extent in shape):
            raise ValueError(f"an extent of {list(shape)} is negative")
        if strict and not can_take(self._main.details(input_index)["shape_signature"], shape):
            raise RuntimeError(f"a strict resize to {list(shape)} would change a fixed extent")
        self._main.resize(input_index, shape)

    def set_tensor(self, tensor_index: int, value: Any) -> None:
        """Copies `value`, which has the input's type and shape."""
        target, array = self._main.input(tensor_index), np.asarray(value)
        if (array.dtype.name, array.shape) != (target.dtype.name, target.shape):
            raise ValueError(
                f"Cannot set tensor {tensor_index}: expected {target.dtype}{list(target.shape)}, "
                f"got {array.dtype}{list(array.shape)}"
            )
        target[...] = array

    def invoke(self) -> None:
        """Runs the main subgraph."""
        main = self._main
        if main.inputs and main.values is None:
            raise RuntimeError("the model is not ready; call allocate_tensors() first")
        try:
            self._invoke(main, [main.input(index) for index in main.inputs])
        except junco.Error as error:
            raise RuntimeError(str(error)) from error

    def _invoke(self, subgraph: Subgraph, inputs: Sequence[Any]) -> None:
        arrays = self._run(subgraph.signature, inputs)
        subgraph.results = dict(zip(subgraph.outputs, arrays, strict=True))

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of an input, an output or a constant."""
        return self._subgraph(subgraph_index).view(tensor_index).copy()

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives the tensor with no copy. An input may be written through it."""
        return lambda: self._main.view(tensor_index)

    def reset_all_variables(self) -> None:
        """Puts the model's state back as it started."""
        self._session.reset()

    def get_input_details(self) -> list[Details]:
        return [self._main.details(index) for index in self._main.inputs]

    def get_output_details(self) -> list[Details]:
        return [self._main.details(index) for index in self._main.outputs]

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        """Those that the file lists."""
        subgraph = self._subgraph(subgraph_index)
        return [subgraph.details(index) for index in range(subgraph.tensor_count)]

    def num_subgraphs(self) -> int:
        return self._file.subgraph_count()

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return {
            name: {"inputs": list(entry.inputs), "outputs": list(entry.outputs)}
            for name, entry in self._signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> "SignatureRunner":
        """The key may be left out if the model has one signature."""
        names = list(self._signatures)
        if signature_key is None and len(names) == 1:
            signature_key = names[0]
        if signature_key is None or signature_key not in names:
            raise ValueError(f"expected one of the signatures {names}, got {signature_key!r}")
        return SignatureRunner(self, signature_key)


class SignatureRunner:
    """Runs one entry point on named arrays, of any shapes that the model can take."""

    def __init__(self, interpreter: Interpreter, signature_key: str) -> None:
        self._interpreter, self._signature = interpreter, interpreter._signatures[signature_key]
        self._subgraph = interpreter._subgraph(self._signature.subgraph)

    def __call__(self, /, **inputs: Any) -> dict[str, Array]:
        if inputs.keys() != self._signature.inputs.keys():
            raise ValueError(
                f"expected the inputs {list(self._signature.inputs)}, got {list(inputs)}"
            )
        subgraph = self._subgraph
        values = {index: inputs[name] for name, index in self._signature.inputs.items()}
        given = {index: dense(value) for index, value in values.items()}
        for index, array in given.items():
            subgraph.resize(index, array.shape)
        self._interpreter._allocate(subgraph)
        for index, array in given.items():
            # One of another type is converted for this run alone.
            if array.dtype == subgraph.input(index).dtype:
                subgraph.input(index)[...] = array
        self._interpreter._invoke(subgraph, [values[index] for index in subgraph.inputs])
        outputs = self._signature.outputs.items()
        return {name: subgraph.view(index).copy() for name, index in outputs}

    def get_input_details(self) -> dict[str, Details]:
        return {name: self._subgraph.details(i) for name, i in self._signature.inputs.items()}

    def get_output_details(self) -> dict[str, Details]:
        return {name: self._subgraph.details(i) for name, i in self._signature.outputs.items()}
