"""The predictor: by itself, and on a real Ray of two nodes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import junco
import junco.ray
from junco import TensorType, ops
from onnx_models import model_of
from snippets import ROOT, snippets_in

pytestmark = pytest.mark.integration

ROWS = np.float32([[0, 1, 2], [3, 0, 0]])
# New users, network and processes: nothing is in reach but its loopback, and nothing outlives it.
ALONE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]


def predict(op, shape, batch, monkeypatch):
    monkeypatch.setattr(junco.ray, "assigned_threads", lambda: 1)
    graph = junco.Graph()
    graph.output("y", graph.add(op, graph.input("x", TensorType("float32", shape))))
    return junco.ray.predictor(junco.Model(graph))()(batch)


@pytest.mark.parametrize("shape", [(None, 3), (1, 3), (3,)])
def test_a_row_gives_one_result_whatever_the_models_batch(shape, monkeypatch):
    results = predict(ops.ArgMax(), shape, {"x": ROWS, "id": np.arange(2)}, monkeypatch)
    assert {name: column.tolist() for name, column in results.items()} == {
        "id": [0, 1],
        "y": [2, 0],
    }


def test_rows_may_differ_in_shape(monkeypatch):
    ragged = np.array([ROWS[0], ROWS[1, :2]], object)
    results = predict(ops.NonZero(), (None,), {"x": ragged}, monkeypatch)
    assert [row.tolist() for row in results["y"]] == [[[1], [2]], [[0]]]


@pytest.mark.parametrize(
    ("batch", "message"), [({"z": ROWS}, "no column 'x'"), ({"x": ROWS, "y": ROWS}, "replace")]
)
def test_columns_that_do_not_fit(batch, message, monkeypatch):
    with pytest.raises(junco.BadInput, match=message):
        predict(ops.ArgMax(), (3,), batch, monkeypatch)


def test_workers_draw_their_own_random_numbers(monkeypatch):
    monkeypatch.setattr(junco.ray, "assigned_threads", lambda: 1)
    worker = junco.ray.predictor(model_of("y = RandomUniformLike(x)", {"x": ROWS[0]}))
    rows = np.concatenate([worker()({"x": ROWS})["y"] for _ in range(2)])
    assert len(np.unique(rows, axis=0)) == 4


def test_two_nodes_lose_no_row_when_a_worker_stops():
    """It also runs the manual's snippet and the example."""
    if subprocess.run([*ALONE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system lets no user make namespaces")
    (snippet,) = snippets_in("python ray")
    script = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    with tempfile.TemporaryDirectory() as folder:  # short, since Ray puts sockets in it
        settings = {
            "PYTHONPATH": str(Path(junco.__file__).parents[1]),
            "RAY_TMPDIR": folder,
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        command = [*ALONE, "sh", "-c", 'ip link set lo up && "$@"', "sh", *script]
        done = subprocess.run(
            [*command, ROOT / "examples" / "demo", snippet.text],
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
