"""The slow way in, for values that the compiled module cannot use as they lie."""

import math
import sys
import warnings
from typing import Any

import numpy as np

from junco._errors import BadInput
from junco._types import Array, Port, Quantization, Quantized


def dense(value: Any) -> Array:
    """A row-major, aligned array in this machine's byte order."""
    try:
        if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
            value = np.from_dlpack(value)
        array = np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise BadInput(f"cannot take {type(value).__name__} as an array: {error}") from error
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise BadInput(f"expected numbers, found {type(value).__name__} of {array.dtype}")
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])


def warn(message: str) -> None:
    """Blames the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def convert(array: Array, dtype: str) -> Array:
    """Floats may round to floats. Any other change of a value is an error."""
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
        if array.dtype.kind == result.dtype.kind == "f":
            changed = np.isinf(result) != np.isinf(array)
        else:
            changed = (result.astype(array.dtype) != array) | (result != array)
    if changed.any():
        place = [int(i) for i in np.unravel_index(np.argmax(changed), array.shape)]
        raise BadInput(
            f"expected {dtype}, found {array.dtype} whose element {place} is "
            f"{array[tuple(place)]}, which cannot be converted"
        )
    return result


def count_clamped(reals: Array, quantization: Quantization, dtype: str) -> int:
    """Those that lie more than a step outside what the type holds. 0 if the scales do not fit."""
    scales, zero_points = np.array(quantization.scales), np.array(quantization.zero_points)
    if quantization.axis is not None:
        axis, block = quantization.axis, quantization.block_size
        if axis >= reals.ndim:
            return 0
        extents = list(reals.shape) if block else [1] * reals.ndim
        extents[axis] = -(-reals.shape[axis] // (block or 1))
        if math.prod(extents) != scales.size:
            return 0
        places = np.arange(reals.shape[axis]) // (block or 1)
        scales, zero_points = (x.reshape(extents).take(places, axis) for x in (scales, zero_points))
    limits = np.iinfo(dtype)
    lowest, highest = ((end - zero_points) * scales for end in (limits.min - 1.0, limits.max + 1.0))
    return int(np.count_nonzero((reals < lowest) | (reals > highest)))


def as_reals(array: Array, port: Port, quantization: Quantization) -> Array:
    if np.isnan(array).any():
        raise BadInput("NaN cannot be quantized")
    reals = convert(array, "float32")
    notice = f'input "{port.name}": quantized {array.dtype} to {port.dtype}'
    if count := count_clamped(reals, quantization, port.dtype):
        notice += f", and clamped {count} of {reals.size} values to its range"
    warn(notice)
    return reals


def fit_array(value: Any, port: Port) -> Array:
    if isinstance(value, Quantized):
        if value.quantization != port.quantization:
            raise BadInput(f"expected {port.quantization}, found {value.quantization}")
        value = value.values
    array = dense(value)
    if array.dtype.name == port.dtype:
        return array
    if port.quantization is not None and array.dtype.kind == "f":
        return as_reals(array, port, port.quantization)
    result = convert(array, "float32" if port.dtype == "bfloat16" else port.dtype)
    notice = f'input "{port.name}": converted {array.dtype} to {port.dtype}'
    if port.quantization is not None:
        warn(f"{notice}, as stored values; give floats for real ones")
    # Lists and Python's numbers have no type of their own to be changed.
    elif not isinstance(value, int | float | list | tuple) and port.dtype != "bfloat16":
        warn(notice)
    return result


def fit(value: Any, port: Port) -> Array:
    """An array of the port's type, or of float32 where the engine is to quantize or round it."""
    try:
        return fit_array(value, port)
    except BadInput as error:
        raise BadInput(f'input "{port.name}": {error}') from error.__cause__
