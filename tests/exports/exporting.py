"""Exports models as their users do, and compares Junco's results with ONNX Runtime's."""

import hashlib
import inspect
import os
import subprocess
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnxruntime
import torch

ROOT = Path(__file__).parents[2]
JUNCO = Path(os.environ.get("JUNCO", ROOT / "build" / "junco")).resolve()
PACKAGES = ("torch", "torchvision", "timm", "transformers", "onnxscript")

torch.set_num_threads(1)


@dataclass
class Recipe:
    module: torch.nn.Module
    runs: list  # a tuple of inputs for each run; the first is exported
    open_axes: tuple = ()  # for each input, the axes whose extents may change
    dynamo: bool = True  # else the TorchScript exporter


class Call(torch.nn.Module):
    """`function(model, *inputs)` as a module."""

    def __init__(self, model, function):
        super().__init__()
        self.model, self.function = model, function

    def forward(self, *inputs):
        return self.function(self.model, *inputs)


def export(recipe, path):
    names = [f"input_{index}" for index in range(len(recipe.runs[0]))]
    open_axes = dict(zip(names, recipe.open_axes, strict=False))
    if recipe.dynamo:
        shapes = tuple(dict.fromkeys(open_axes.get(x, ()), torch.export.Dim.AUTO) for x in names)
        options = {"dynamic_shapes": (shapes,) if isinstance(recipe.module, Call) else shapes}
    else:
        options = {"dynamic_axes": {name: list(axes) for name, axes in open_axes.items()}}
    module = recipe.module.eval()
    with torch.no_grad():
        torch.onnx.export(
            module, recipe.runs[0], path, input_names=names, dynamo=recipe.dynamo, **options
        )


def exported(make):
    """The model file and the runs of the recipe that `make` returns. Both are cached."""
    sources = [Path(inspect.getfile(function)).read_text() for function in (make, export)]
    key = repr([*sources, *map(version, PACKAGES)])
    digest = hashlib.sha256(key.encode()).hexdigest()[:12]
    folder = ROOT / ".cache" / "exports" / f"{make.__name__}-{digest}"
    if not (folder / "runs.pt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(0)
        recipe = make()
        export(recipe, folder / "model.onnx")
        torch.save(recipe.runs, folder / "runs.pt")
    runs = torch.load(folder / "runs.pt")
    return folder / "model.onnx", [[tensor.numpy() for tensor in inputs] for inputs in runs]


def run(model, inputs):
    with tempfile.TemporaryDirectory() as folder:
        given, taken = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(given, *inputs)
        command = [JUNCO, "run", model, "--threads", "1", "--input", given, "--output", taken]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        with np.load(taken) as archive:
            return [archive[key] for key in archive.files]


class Peer:
    def __init__(self, model):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(model, options)
        self.names = [port.name for port in self.session.get_inputs()]

    def run(self, inputs):
        return self.session.run(None, dict(zip(self.names, inputs, strict=True)))


def assert_agree(results, expected, tolerance=1e-4):
    """Floats may be off by `tolerance` times the largest magnitude in their tensor."""
    for got, wanted in zip(results, expected, strict=True):
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        largest = np.abs(wanted).max(initial=0)
        assert 0 < largest < np.inf, "such a result would show nothing"
        np.testing.assert_allclose(got, wanted, 0, tolerance * largest * (got.dtype.kind == "f"))
