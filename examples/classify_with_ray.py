"""Classifies the images in a folder on Ray Data, and prints each one's best class.

    pip install '.[ray]' pillow
    python examples/classify_with_ray.py MODEL FOLDER LABELS

It starts a Ray of its own, unless --address names a cluster. The model takes [1,height,width,3]
pixels of 8 bits.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import ray

import junco
import junco.ray


def to_stored(row: dict[str, Any], dtype: str) -> dict[str, Any]:
    pixels = row["image"].astype(np.int16) - (128 if dtype == "int8" else 0)
    return {"path": row["path"], "image": pixels.astype(dtype)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--address", default="local")
    args = parser.parse_args()

    model = junco.load(args.model)
    (image,), (scores,) = model.inputs, model.outputs
    labels = args.labels.read_text(encoding="utf-8").splitlines()

    ray.init(args.address)
    size = (image.shape or ())[1:3]
    results = (
        ray.data.read_images(str(args.folder), size=size, mode="RGB", include_paths=True)
        .map(to_stored, fn_args=[image.dtype])
        .map_batches(
            junco.ray.predictor(model, inputs={image.name: "image"}),
            compute=ray.data.ActorPoolStrategy(size=args.workers),
            batch_size=32,
            num_cpus=1,
        )
    )
    for row in results.iter_rows():
        print(row["path"], labels[np.argmax(row[scores.alias or scores.name])])


if __name__ == "__main__":
    main()
