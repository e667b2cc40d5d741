"""ray_cluster.py DEMO SNIPPET: runs on two Ray nodes. test_ray.py gives it a network of its own."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import ray
from ray.cluster_utils import Cluster

import junco
import junco.ray

ROWS = 400


def stopping_once(predictor, marker):
    class Stopping(predictor):
        """The first worker to get its third batch is killed with that batch in hand."""

        calls = 0

        def __call__(self, batch):
            self.calls += 1
            if self.calls == 3 and not marker.exists():
                marker.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
            facts = {
                "node": ray.get_runtime_context().get_node_id(),
                "threads": self.model.threads,
                "load": f"{os.getpid()} {id(self.model)}",
            }
            results = super().__call__(batch)
            return results | {name: np.full(len(results["id"]), x) for name, x in facts.items()}

    return Stopping


def lose_no_row(demo):
    model = junco.load(shutil.copy(demo / "shapes_int8.tflite", "model.tflite"))
    predictor = junco.ray.predictor(model, inputs={model.inputs[0].name: "image"})
    Path("model.tflite").unlink()  # another machine would not have it
    images = np.random.default_rng(0).integers(0, 256, (ROWS, 48, 48, 3), "uint8")
    items = [{"id": i, "image": image} for i, image in enumerate(images)]
    marker = Path("stopped").resolve()
    rows = (
        ray.data.from_items(items, override_num_blocks=40)
        .map_batches(
            stopping_once(predictor, marker),
            compute=ray.data.ActorPoolStrategy(size=2),
            batch_size=10,
            num_cpus=3,  # so that a node has room for one
        )
        .take_all()
    )
    assert marker.exists()
    rows.sort(key=lambda row: row["id"])
    assert [row["id"] for row in rows] == list(range(ROWS))
    expected = [model(image[None])[0] for image in images]
    np.testing.assert_array_equal([row[model.outputs[0].alias] for row in rows], expected)
    assert len({row["node"] for row in rows}) == 2
    assert {row["threads"] for row in rows} == {3}
    assert len({row["load"] for row in rows}) <= 3


def run_the_example(demo):
    Path("photos").mkdir()
    for name in ("a b.png", "é.png"):
        shutil.copy(demo / "star.png", Path("photos", name))
    arguments = [demo / "shapes_int8.tflite", "photos", demo / "labels.txt"]
    command = [sys.executable, demo.parent / "classify_with_ray.py", *arguments]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert sorted(Path(line).name for line in lines if "photos" in line) == [
        "a b.png star",
        "é.png star",
    ]


def main():
    demo, snippet = Path(sys.argv[1]), sys.argv[2]
    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=4, object_store_memory=200 << 20, include_dashboard=False)
        ray.init(cluster.address)
        lose_no_row(demo)
        shutil.copy(demo / "shapes_int8.tflite", "mobilenet.tflite")
        exec(snippet, {})
    finally:
        ray.shutdown()
        cluster.shutdown()
    run_the_example(demo)


if __name__ == "__main__":
    main()
