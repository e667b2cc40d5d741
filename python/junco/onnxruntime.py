"""ONNX Runtime's `InferenceSession`, on Junco: `import junco.onnxruntime as ort`."""

import ctypes
import enum
import math
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

import junco
from junco import _core
from junco._arrays import dense, warn
from junco._model import unknown_name
from junco._options import FilePath
from junco._types import Array

__all__ = [
    "ExecutionMode",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "OrtValue",
    "RunOptions",
    "SessionOptions",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
]

CPU = "CPUExecutionProvider"
Providers = Sequence[str | tuple[str, Mapping[str, Any]]]


def get_available_providers() -> list[str]:
    return [CPU]


def get_device() -> str:
    return "CPU"


def set_default_logger_severity(severity: int) -> None:
    """Junco logs nothing."""


def type_name(dtype: str) -> str:
    renamed = {"float32": "float", "float64": "double"}
    return f"tensor({renamed.get(dtype, dtype)})"


# By ONNX's numbers for them.
ELEMENT_TYPES = {
    1: "float32",
    2: "uint8",
    3: "int8",
    4: "uint16",
    5: "int16",
    6: "int32",
    7: "int64",
    9: "bool",
    10: "float16",
    11: "float64",
    12: "uint32",
    13: "uint64",
}


def dtype_of(element_type: Any) -> np.dtype[Any]:
    """From a NumPy type, or ONNX's number for one."""
    if not isinstance(element_type, int):
        dtype: np.dtype[Any] = np.dtype(element_type)
        return dtype
    if element_type not in ELEMENT_TYPES:
        raise junco.Unsupported(f"NumPy has no arrays of ONNX's element type {element_type}")
    return np.dtype(ELEMENT_TYPES[element_type])


def array_at(address: int, element_type: Any, shape: Sequence[int] | None) -> Array:
    """A view of the caller's memory."""
    if element_type is None or shape is None:
        raise junco.BadInput("a buffer_ptr needs an element_type and a shape")
    dtype = dtype_of(element_type)
    size = math.prod(shape) * dtype.itemsize
    if size == 0:
        return np.empty(shape, dtype)
    if not address:
        raise junco.BadInput(f"the buffer_ptr of a {dtype} tensor of shape {list(shape)} is null")
    memory = (ctypes.c_byte * size).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).reshape(shape)


def require_cpu(device_type: str) -> None:
    if device_type != "cpu":
        raise junco.Unsupported(f"there is no device {device_type!r}, only 'cpu'")


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


@dataclass(slots=True)
class SessionOptions:
    """Only `intra_op_num_threads` has an effect. The two that ask for a file give a warning."""

    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    enable_profiling: bool = False
    profile_file_prefix: str = "onnxruntime_profile_"
    optimized_model_filepath: str = ""
    _entries: dict[str, str] = field(default_factory=dict, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        return self._entries[key]

    def add_free_dimension_override_by_name(self, name: str, value: int) -> None:
        """Junco plans for the shapes that it meets, and needs no such hint."""


@dataclass(slots=True)
class RunOptions:
    """Only `terminate` has an effect."""

    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    only_execute_path_to_fetches: bool = False
    _terminate: bool = field(default=False, init=False)
    _running: set[_core.Session] = field(default_factory=set, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    @property
    def terminate(self) -> bool:
        """While it is set, each run with these options raises `junco.Cancelled`."""
        return self._terminate

    @terminate.setter
    def terminate(self, value: bool) -> None:
        with self._lock:
            self._terminate = value
            for session in self._running if value else ():
                session.cancel()

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Has no effect."""

    @contextmanager
    def _watching(self, session: _core.Session) -> Iterator[None]:
        with self._lock:
            self._running.add(session)
            if self._terminate:
                session.cancel()
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(session)
                session.resume()


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. An open extent is its name, or None."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


class OrtValue:
    """An array, which it shares."""

    def __init__(self, array: Array) -> None:
        self._array = array

    @classmethod
    def ortvalue_from_numpy(
        cls, array: Array, device_type: str = "cpu", device_id: int = 0
    ) -> Self:
        require_cpu(device_type)
        return cls(dense(array))

    @classmethod
    def ortvalue_from_shape_and_type(
        cls, shape: Sequence[int], element_type: Any, device_type: str = "cpu", device_id: int = 0
    ) -> Self:
        """Zeros, whose pages take no memory until they are written."""
        require_cpu(device_type)
        return cls(np.zeros(shape, dtype_of(element_type)))

    def data_ptr(self) -> int:
        return self._array.ctypes.data

    def numpy(self) -> Array:
        return self._array

    def shape(self) -> list[int]:
        return list(self._array.shape)

    def data_type(self) -> str:
        return type_name(self._array.dtype.name)

    def device_name(self) -> str:
        return "cpu"

    def is_tensor(self) -> bool:
        return True

    def update_inplace(self, array: Array) -> None:
        self._array[...] = array


class IOBinding:
    """Inputs and outputs that stay the same from run to run.

    A result is written straight into its bound value, which may be an input's: a decoder's cache
    then takes its new rows in place.
    """

    def __init__(self) -> None:
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, OrtValue | None] = {}
        self._results: list[OrtValue] = []

    def bind_cpu_input(self, name: str, array: Array) -> None:
        self._inputs[name] = array

    def bind_ortvalue_input(self, name: str, value: OrtValue) -> None:
        self._inputs[name] = value

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: Any,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        require_cpu(device_type)
        self._inputs[name] = array_at(buffer_ptr, element_type, shape)

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Without a `buffer_ptr`, each run gives a new value."""
        require_cpu(device_type)
        self._outputs[name] = (
            None if buffer_ptr is None else OrtValue(array_at(buffer_ptr, element_type, shape))
        )

    def bind_ortvalue_output(self, name: str, value: OrtValue) -> None:
        self._outputs[name] = value

    def synchronize_inputs(self) -> None:
        """Has no effect."""

    def synchronize_outputs(self) -> None:
        """Has no effect."""

    def get_outputs(self) -> list[OrtValue]:
        return list(self._results)

    def copy_outputs_to_cpu(self) -> list[Array]:
        return [value.numpy().copy() for value in self._results]

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._outputs.clear()


def copy_result(name: str, result: Array, bound: OrtValue) -> None:
    given, made = (f"{value.data_type()}{value.shape()}" for value in (bound, OrtValue(result)))
    if given != made:
        raise junco.BadInput(f"output {name!r}: expected {made}, got {given}")
    bound.update_inplace(result)


def describe(port: junco.Port) -> NodeArg:
    names = port.axis_names
    extents = (None,) * len(names) if port.shape is None else port.shape
    shape = [
        extent if extent is not None else names[axis] or None if axis < len(names) else None
        for axis, extent in enumerate(extents)
    ]
    return NodeArg(port.name, type_name(port.dtype), shape)


class InferenceSession:
    """Runs an ONNX model, from any number of threads."""

    def __init__(
        self,
        path_or_bytes: FilePath | bytes,
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
        **unused: Any,
    ) -> None:
        self._options = sess_options or SessionOptions()
        if self._options.enable_profiling or self._options.optimized_model_filepath:
            warn("Junco writes no profile and no optimized model here; see `junco profile`")
        self.set_providers(providers)
        self._model = junco.load(path_or_bytes, threads=self._options.intra_op_num_threads)
        metadata = self._model.metadata
        if metadata.format != "onnx":
            raise junco.InvalidModel("expected an ONNX model, found TFLite; junco.load takes both")
        self._metadata = ModelMetadata(
            producer_name=metadata.producer,
            graph_name=metadata.graph_name,
            domain=metadata.domain,
            description=metadata.description,
            graph_description=metadata.graph_description,
            version=2**63 - 1 if metadata.version is None else metadata.version,
            custom_metadata_map=metadata.properties,
        )
        # Of ONNX files, only one that `Graph.save` wrote can have state.
        self._stream = self._model._core.session() if self._model.has_state else None
        self._input_names = dict.fromkeys(port.name for port in self._model.inputs)
        self._streaming = threading.Lock()
        self._idle: list[_core.Session] = []

    @contextmanager
    def _session(self) -> Iterator[_core.Session]:
        """One that no other thread is using."""
        if self._stream is not None:
            with self._streaming:
                yield self._stream
            return
        try:
            session = self._idle.pop()
        except IndexError:
            session = self._model._core.pool_session()
        try:
            yield session
        finally:
            self._idle.append(session)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Array]:
        """Gives the named outputs, or all of them."""
        places = self._places_of(output_names or ())
        arrays = self._run(input_feed, None, run_options)
        return [arrays[place] for place in places] if places else arrays

    def _places_of(self, output_names: Iterable[str]) -> list[int]:
        places = self._model._output_places
        try:
            return [places[name] for name in output_names]
        except KeyError as error:
            raise junco.BadInput(unknown_name("output", error.args[0], places)) from None

    def _run(
        self,
        feed: Mapping[str, Any],
        outputs: tuple[Array | None, ...] | None,
        options: RunOptions | None,
    ) -> list[Array]:
        if feed.keys() == self._input_names.keys():  # quicker, for a decoder's many inputs
            given: Iterable[Any] = map(feed.__getitem__, self._input_names)
        else:
            given = self._model._in_order((), feed)
        inputs = tuple([x._array if isinstance(x, OrtValue) else x for x in given])
        with self._session() as session, options._watching(session) if options else nullcontext():
            return session.run(inputs) if outputs is None else session.run_into(inputs, outputs)

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        arrays = self.run(output_names, input_dict_ort_values, run_options)
        return [OrtValue(array) for array in arrays]

    def io_binding(self) -> IOBinding:
        return IOBinding()

    def run_with_iobinding(
        self, iobinding: IOBinding, run_options: RunOptions | None = None
    ) -> None:
        if not iobinding._outputs:
            raise junco.BadInput("no output is bound")
        bound = list(
            zip(self._places_of(iobinding._outputs), iobinding._outputs.values(), strict=True)
        )
        targets: list[Array | None] = [None] * len(self._model.outputs)
        for place, value in bound:
            # NumPy has no bfloat16, so such a result is converted afterwards.
            if value is not None and self._model.outputs[place].dtype != "bfloat16":
                targets[place] = value._array
        arrays = self._run(iobinding._inputs, tuple(targets), run_options)
        for place, value in bound:
            if value is not None and targets[place] is None:
                copy_result(self._model.outputs[place].name, arrays[place], value)
        iobinding._results = [value or OrtValue(arrays[place]) for place, value in bound]

    def get_inputs(self) -> list[NodeArg]:
        return [describe(port) for port in self._model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [describe(port) for port in self._model.outputs]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """None: Junco takes every initializer as a constant."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        return self._metadata

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        return [CPU]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {CPU: {}}

    def set_providers(
        self,
        providers: Providers | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        """Warns of each that is not the CPU's, as ONNX Runtime does of one that it lacks."""
        for provider in providers or ():
            name = provider if isinstance(provider, str) else provider[0]
            if name != CPU:
                warn(f"the provider {name!r} is not available, so the model runs on the CPU")

    def disable_fallback(self) -> None:
        """Has no effect."""

    def enable_fallback(self) -> None:
        """Has no effect."""
