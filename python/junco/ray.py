"""Batch inference on Ray Data. It needs the extra `junco[ray]`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import ray

import junco
from junco._options import FilePath
from junco._types import Array

__all__ = ["predictor"]

Batch = dict[str, Array]


def assigned_threads() -> int:
    """The CPUs that Ray has set aside for this worker."""
    return max(int(ray.get_runtime_context().get_assigned_resources().get("CPU", 1)), 1)


def takes_whole(port: junco.Port, column: Array) -> bool:
    shape = port.shape or ()
    return column.dtype != object and len(shape) == column.ndim and shape[0] is None


def run_row(model: junco.Model, row: list[Array]) -> list[Array]:
    """Adds the batch axis where an input has one more axis than its row, and takes it off again."""
    lacks_batch = [
        port.shape is not None and len(port.shape) == np.ndim(item) + 1
        for port, item in zip(model.inputs, row, strict=True)
    ]
    inputs = [
        np.expand_dims(x, 0) if lacks else x for x, lacks in zip(row, lacks_batch, strict=True)
    ]
    outputs = (
        model._core.session().run(tuple(inputs))
        if model.has_state
        else model._core.run(tuple(inputs))
    )
    batched = [any(lacks_batch) and (port.shape or (0,))[0] in (1, None) for port in model.outputs]
    return [y[0] if has and len(y) == 1 else y for y, has in zip(outputs, batched, strict=True)]


def as_column(items: list[Array]) -> Array:
    if len({item.shape for item in items}) == 1:
        return np.stack(items)
    ragged = np.empty(len(items), object)
    for i, item in enumerate(items):
        ragged[i] = item
    return ragged


def run_columns(model: junco.Model, columns: list[Array]) -> list[Array]:
    count = len(columns[0])
    if not model.has_state and all(map(takes_whole, model.inputs, columns)):
        outputs = model._core.run(tuple(columns))
        if all(output.shape[:1] == (count,) for output in outputs):
            return outputs
    rows = [run_row(model, [column[i] for column in columns]) for i in range(count)]
    return [as_column([row[i] for row in rows]) for i in range(len(model.outputs))]


def predictor(
    model: junco.Model | FilePath | bytes, inputs: Mapping[str, str] | None = None
) -> type[Any]:
    """A class for `Dataset.map_batches`, which loads the model once in each worker.

    `inputs` gives the column for each of the model's inputs; by default it has the input's name.
    Those columns are replaced by one for each output, and the others are kept. A worker runs on as
    many threads as the `num_cpus` that Ray gives it. The model travels with the class, so other
    machines do not need its file. A model with state starts afresh on each row.
    """
    loaded = model if isinstance(model, junco.Model) else junco.load(model)
    named = {port.alias or port.name: port.alias or port.name for port in loaded.inputs}
    names = loaded._in_order((), inputs or named)
    state = loaded.__getstate__()

    class Predictor:
        def __init__(self) -> None:
            options = state["options"] | {"threads": assigned_threads()}
            self.model = junco.Model.__new__(junco.Model)
            self.model.__setstate__(state | {"options": options})

        def __call__(self, batch: Batch) -> Batch:
            for name in set(names) - batch.keys():
                raise junco.BadInput(f"there is no column {name!r}; there are {list(batch)}")
            results = {name: column for name, column in batch.items() if name not in names}
            outputs = run_columns(self.model, [batch[name] for name in names])
            for port, column in zip(self.model.outputs, outputs, strict=True):
                if (name := port.alias or port.name) in results:
                    raise junco.BadInput(f"output {name!r} would replace a column; rename that")
                results[name] = column
            return results

    return Predictor
