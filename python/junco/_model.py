"""Models and sessions."""

import dataclasses
import difflib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from numpy import ndarray

from junco import _core
from junco._errors import BadInput
from junco._options import FilePath, Options, Settings, settle
from junco._source import Source, source_of, whole_bytes
from junco._types import Array, Metadata, Port, Profile

if TYPE_CHECKING:
    from junco._graph import Graph


def places_of(ports: tuple[Port, ...]) -> dict[str, int]:
    """By name, and by each alias that is no other port's name."""
    aliases = {port.alias: i for i, port in enumerate(ports) if port.alias}
    return aliases | {port.name: i for i, port in enumerate(ports)}


def unknown_name(role: str, name: str, places: dict[str, int]) -> str:
    close = difflib.get_close_matches(str(name), places, n=1)
    advice = f"; did you mean {close[0]!r}?" if close else ""
    return (
        f"there is no {role} {name!r}; there are {', '.join(map(repr, places)) or 'none'}{advice}"
    )


class Outputs(tuple[Array, ...]):
    """Several outputs, in the model's order. `outputs["name"]` and `dict(outputs)` work too."""

    _places: dict[str, int]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._places:
                raise KeyError(unknown_name("output", key, self._places))
            key = self._places[key]
        return super().__getitem__(key)

    def keys(self) -> list[str]:
        """One name for each output."""
        names = {place: name for name, place in reversed(self._places.items())}
        return [names[place] for place in range(len(self))]


class Model:
    """A network that is ready to run. Call it on arrays, from any number of threads.

    `junco.load` reads one from a file; the constructor takes a `Graph`, with the same options.
    Models can be pickled, with their weights.
    """

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]

    def __init__(self, graph: "Graph", **options: Unpack[Options]) -> None:
        self._open(graph._graph.clone(), settle(options))

    def _open(self, source: Source, settings: Settings, signature: str | None = None) -> None:
        if isinstance(source, bytes):
            core = _core.Model.from_bytes(source, settings)
        elif isinstance(source, _core.Graph):
            core = _core.Model.from_graph(source, settings)
        else:
            core = _core.Model.load(str(source.path), settings)
        self._source, self._settings = source, settings
        self._stand_for(core, signature)

    def _stand_for(self, core: _core.Model, signature: str | None) -> None:
        self._core = core if signature is None else core.signature(signature)
        self._signature = signature
        self.inputs, self.outputs = self._core.inputs(), self._core.outputs()
        self._input_places, self._output_places = places_of(self.inputs), places_of(self.outputs)

    def __call__(self, /, *inputs: Any, **named: Any) -> Any:
        """Runs once. Gives an array, or `Outputs` if the model does not have exactly one.

        Inputs go by position, by name, or in one dictionary. Each is a NumPy array, anything with
        DLPack, or a list. One that is contiguous and of the input's type is not copied.
        """
        return self._results(self._core.run(self._in_order(inputs, named)))

    def _in_order(self, inputs: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[Any, ...]:
        # The first test of type only spares an array the slower one.
        if (
            len(inputs) == 1
            and not isinstance(inputs[0], ndarray)
            and isinstance(inputs[0], Mapping)
        ):
            named = {**inputs[0], **named}
            inputs = ()
        if not named and len(inputs) >= len(self.inputs):
            return inputs
        given = dict(enumerate(inputs))
        for name, value in named.items():
            if name not in self._input_places:
                raise BadInput(unknown_name("input", name, self._input_places))
            if self._input_places[name] in given:
                raise BadInput(f"input {name!r} is given twice")
            given[self._input_places[name]] = value
        if len(given) < len(self.inputs):
            missing = [str(port) for i, port in enumerate(self.inputs) if i not in given]
            raise BadInput(f"missing inputs: {', '.join(missing)}")
        return tuple([given[place] for place in range(len(given))])

    def _results(self, arrays: list[Array]) -> Any:
        if len(arrays) == 1:
            return arrays[0]
        outputs = Outputs(arrays)
        outputs._places = self._output_places
        return outputs

    def profile(self, *inputs: Any, runs: int = 10) -> Profile:
        """Times each step, after one run to warm up. Inputs go by position or in a dictionary."""
        session, ordered = self._core.session(), self._in_order(inputs, {})
        warm_up = session.profile(ordered, 1)
        return dataclasses.replace(session.profile(ordered, runs), warm_up=warm_up)

    @property
    def signatures(self) -> tuple[str, ...]:
        """A TFLite file's entry points. A model that was just loaded stands for the first."""
        return self._core.signatures()

    def signature(self, name: str) -> "Model":
        """The same weights, with the inputs and outputs of another entry point."""
        other = Model.__new__(Model)
        other._source, other._settings = self._source, self._settings
        other._stand_for(self._core, name)
        return other

    @property
    def metadata(self) -> Metadata:
        """What the file says besides its graph. Empty for a model that was made from a `Graph`."""
        return self._core.metadata()

    @property
    def has_state(self) -> bool:
        """Whether it keeps anything from run to run, and so needs a `Session`."""
        return self._core.has_state()

    @property
    def threads(self) -> int:
        """The most threads that one run uses."""
        return self._core.threads()

    @property
    def isa(self) -> str:
        """The instruction set in force."""
        return self._core.isa()

    @property
    def precision(self) -> str:
        """What floats are multiplied in."""
        return self._core.precision()

    @property
    def warnings(self) -> list[str]:
        """Why a device was passed over for another of the backends that were named."""
        return self._core.warnings()

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, ports)) for ports in (self.inputs, self.outputs))
        return f"<junco.Model ({inputs}) -> ({outputs})>"

    def __getstate__(self) -> dict[str, Any]:
        """Users store this, so its keys are only ever added to."""
        options = {f.name: getattr(self._settings, f.name) for f in dataclasses.fields(Settings)}
        del options["data_folder"]
        content = whole_bytes(self._source, self._settings)
        return {"content": content, "options": options, "signature": self._signature}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(state["content"], settle(state["options"]), state["signature"])


class Session:
    """One stream of runs, which keeps a model's state. It is for one thread at a time."""

    model: Model

    def __init__(self, model: Model) -> None:
        self.model = model
        self._core = model._core.session()

    def __call__(self, /, *inputs: Any, **named: Any) -> Any:
        """As calling the model. A run that fails leaves the state as it was."""
        return self.model._results(self._core.run(self.model._in_order(inputs, named)))

    def reset(self) -> None:
        """Puts the state back as it started."""
        self._core.reset()

    def cancel(self) -> None:
        """Makes the run under way, and every later one, raise `Cancelled` until `resume`.

        Any thread may call these two.
        """
        self._core.cancel()

    def resume(self) -> None:
        """Lets runs go ahead again after `cancel`."""
        self._core.resume()

    def set_timeout(self, seconds: float) -> None:
        """Replaces the option `timeout_seconds` for later runs."""
        self._core.set_timeout(seconds)

    def select(self, signature: str) -> None:
        """Later runs take this entry point. All of them share the state."""
        self._core.select(signature)
        self.model = self.model.signature(signature)

    def __repr__(self) -> str:
        return f"<junco.Session of {self.model!r}>"


def load(model: FilePath | bytes, **options: Unpack[Options]) -> Model:
    """Reads a TFLite or ONNX model from a path, or from the bytes of its file.

    Options:
        threads: The most that one run uses. The default, 0, is one for each core worth using.
        backends: In order of preference, from `junco.backend_names()`. The default is "cpu".
        strict: Refuse a model that would fall back from those backends.
        isa: Caps the instruction set, from `junco.available_isas()`.
        precision: What floats are multiplied in, from `junco.available_precisions()`. The default
            is "f32"; "f16" and "bf16" trade accuracy for speed.
        device: For the opencl backend, a position in `junco.opencl_devices()` or a part of a name.
        max_plans: How many recent sets of shapes need no binding again. The default is 32.
        max_memory: The most bytes that the model and its sessions hold. The default, 0, is what
            the process may use.
        max_nodes: The most nodes that the file may unfold to. The default is a million.
        timeout_seconds: A load or a run that takes longer raises `Cancelled`. The default is none.
        operators: `junco.ops.Custom` operators that the file uses.
        data_folder: Where an ONNX model's external data lies. By default, beside its file.
        input_shapes: By inputs' names, shapes that replace the file's. None leaves an extent open.
        seed: Fixes the numbers of random operators that have no seed of their own. By default they
            differ in each process and `Session`.
    """
    loaded = Model.__new__(Model)
    loaded._open(source_of(model), settle(options))
    return loaded
