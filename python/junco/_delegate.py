"""Arm NN's TFLite delegate, as a choice of Junco's options."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import junco

LIBRARIES = ("libarmnnDelegate.", "libjunco_armnn_delegate")
BACKENDS = {"CpuRef": "reference", "CpuAcc": "cpu", "GpuAcc": "opencl"}
BACKEND_FILE = re.compile(r".*_backend\.so(\.[.0-9]*)?")
FLAGS = {"true": True, "1": True, "false": False, "0": False}
# They concern Arm NN's own runtime, or show what it does.
IGNORED = {
    *("logging-severity", "disable-tflite-runtime-fallback"),
    *("reduce-fp32-to-bf16", "infer-output-shape", "allow-expanded-dims", "memory-import"),
    *("gpu-tuning-level", "gpu-tuning-file", "gpu-mlgo-tuning-file", "gpu-enable-profiling"),
    *("gpu-kernel-profiling-enabled", "save-cached-network", "cached-network-filepath"),
    *("debug-data", "serialize-to-dot", "enable-internal-profiling", "internal-profiling-detail"),
    *("enable-external-profiling", "timeline-profiling", "file-only-external-profiling"),
    *("outgoing-capture-file", "incoming-capture-file", "counter-capture-period"),
    "profiling-file-format",
}


def load_dynamic_backends(path: Path) -> None:
    """A plug-in, or a folder of them. As in Arm NN, one that cannot be loaded is passed over."""
    named = (file for file in path.glob("*") if BACKEND_FILE.fullmatch(file.name))
    for file in sorted(named) if path.is_dir() else [path]:
        try:
            junco.load_plugin(file)
        except junco.Error as error:
            warnings.warn(str(error), stacklevel=2)


def available_backends(names: str) -> list[str]:
    wanted = [name.strip() for name in names.split(",")]
    backends = [BACKENDS.get(name, name) for name in wanted if name not in BACKENDS.values()]
    found = [
        backend
        for backend in dict.fromkeys(backends)
        if backend in junco.backend_names() and (backend != "opencl" or junco.opencl_devices())
    ]
    if not found:
        raise ValueError(f"none of the backends {names} is available")
    return found


def take_flag(options: dict[str, str], key: str) -> bool:
    value = options.pop(key, "false")
    if value.lower() not in FLAGS:
        raise ValueError(f'the option "{key}": "{value}" is not true, false, 1 or 0')
    return FLAGS[value.lower()]


def take_number(options: dict[str, str], key: str) -> int:
    value = options.pop(key, "0")
    if not value.isdecimal():
        raise ValueError(f'the option "{key}": expected a whole number, but found "{value}"')
    return int(value)


def precision_for(backends: list[str], to_float16: bool, is_fast: bool) -> str:
    """Both options permit less precision, and neither demands it."""
    available = junco.available_precisions()
    if to_float16 and ("f16" in available or set(backends) - {"cpu", "reference"}):
        return "f16"
    return "bf16" if is_fast and "cpu" in backends and "bf16" in available else "f32"


class Delegate:
    """What `load_delegate` gives. That library is not needed: the model runs on Junco anyway."""

    def __init__(self, library: str, options: Mapping[Any, Any] | None = None) -> None:
        if not PurePath(library).name.startswith(LIBRARIES):
            raise ValueError("Junco takes no delegate but Arm NN's")
        given = {str(key): str(value) for key, value in (options or {}).items()}
        if path := given.pop("dynamic-backends-path", ""):
            load_dynamic_backends(Path(path))
        self.backends = available_backends(given.pop("backends", "CpuAcc"))
        threads = take_number(given, "number-of-threads")
        self.threads = threads if "cpu" in self.backends else 0
        self.precision = precision_for(
            self.backends,
            take_flag(given, "reduce-fp32-to-fp16"),
            take_flag(given, "enable-fast-math"),
        )
        if unknown := sorted(given.keys() - IGNORED):
            raise ValueError(f'the delegate has no option "{unknown[0]}"')
