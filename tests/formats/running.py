"""Runs a model's bytes through the command named by the environment variable JUNCO."""

import contextlib
import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

JUNCO = Path(os.environ.get("JUNCO", Path(__file__).parents[2] / "build" / "junco")).resolve()


class RefusedError(Exception):
    """The command's message, when it exits with 1."""


def is_sanitized():
    cache = (JUNCO.parent / "CMakeCache.txt").read_text()
    return re.search(r"^JUNCO_SANITIZE:\w+=.", cache, re.M) is not None


@contextlib.contextmanager
def finished(command, model, inputs):
    """Runs the command in a folder with "model" and "in.npz". Gives that and what it printed."""
    if seeds := os.environ.get("JUNCO_FUZZ_SEEDS"):
        (Path(seeds) / hashlib.sha1(model).hexdigest()).write_bytes(model)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model").write_bytes(model)
        if isinstance(inputs, dict):
            np.savez(folder / "in.npz", **inputs)
        else:
            np.savez(folder / "in.npz", *inputs)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode == 1:
            raise RefusedError(done.stderr)
        assert done.returncode == 0, done.stderr
        yield folder, done.stdout


def run_on_files(command, model, inputs):
    with finished(command, model, inputs) as (folder, _), np.load(folder / "out.npz") as archive:
        return [archive[key] for key in archive.files]


def steps_of(model, inputs):
    """The text of a profile, which names each step's operators."""
    command = [JUNCO, "profile", "model", "--input", "in.npz", "--seconds", "0.001", "--json"]
    with finished(command, model, inputs) as (_, printed):
        return printed


def run(model, inputs, *flags):
    command = [JUNCO, "run", "model", "--input", "in.npz", "--output", "out.npz", *flags]
    return run_on_files(command, model, inputs)


def stream(model, inputs, steps):
    """Several runs of one session, as tests/tools/stream.cpp describes."""
    command = [JUNCO.parent / "tests" / "stream", "model", "in.npz", "out.npz", *steps]
    return run_on_files(command, model, inputs)


def assert_close(results, expected, tolerance=1e-5, steps=0, who=""):
    """Floats may be off by `tolerance`, and integers by `steps`."""
    for got, wanted in zip(results, expected, strict=True):
        wanted = np.asarray(wanted)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), who
        if got.dtype.kind in "fc":
            np.testing.assert_allclose(got, wanted, tolerance, tolerance, err_msg=who)
        elif steps > 0:
            np.testing.assert_allclose(got.astype(int), wanted, 0, steps, err_msg=who)
        else:
            np.testing.assert_array_equal(got, wanted, err_msg=who)


def expect(model, inputs, expected, tolerance=1e-5, steps=0):
    """Checks both backends."""
    for backend in ("cpu", "reference"):
        assert_close(run(model, inputs, "--backend", backend), expected, tolerance, steps, backend)


def seeded(shape, dtype="float32", seed=0):
    """Floats are normal, and integers cover their type's range."""
    random = np.random.default_rng([seed, *shape])
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.asarray(random.standard_normal(shape), dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    limits = np.iinfo(dtype)
    return np.asarray(random.integers(limits.min, limits.max, shape, dtype, endpoint=True))
