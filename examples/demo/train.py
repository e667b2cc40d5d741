"""Trains the demo's network, and writes the model, its labels and a picture beside this file."""

from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from PIL import Image

import shapes

FOLDER = Path(__file__).parent
SIZE = 48
TRAINING_SEED, HELD_OUT_SEED, PICTURE_SEED = 1, 2, 3
TRAINING_IMAGES, CALIBRATION_IMAGES, HELD_OUT_IMAGES = 40_000, 500, 5_000
EPOCHS, BATCH = 4, 64
CONVOLUTIONS = [(16, 2), (32, 2), (32, 1), (64, 2), (64, 1)]  # channels, stride

Images = NDArray[np.uint8]
Classes = NDArray[np.int64]


def network() -> keras.Model:
    """Takes RGB from 0 to 1, and gives each class's probability."""
    image = x = keras.Input((SIZE, SIZE, 3), name="image")
    for channels, stride in CONVOLUTIONS:
        x = keras.layers.Conv2D(channels, 3, strides=stride, padding="same", use_bias=False)(x)
        x = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.9)(x))
    x = keras.layers.GlobalAveragePooling2D()(x)
    return keras.Model(image, keras.layers.Dense(len(shapes.LABELS), activation="softmax")(x))


def train(images: Images, classes: Classes) -> keras.Model:
    batches = tf.data.Dataset.from_tensor_slices((images, classes)).shuffle(len(images))
    batches = batches.batch(BATCH).map(lambda x, y: (tf.cast(x, tf.float32) / 255, y))
    rate = keras.optimizers.schedules.CosineDecay(4e-3, EPOCHS * len(batches))
    model = network()
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["acc"])
    model.fit(batches, epochs=EPOCHS, verbose=2)
    return model


def quantize(model: keras.Model, images: Images) -> bytes:
    """A TFLite file in int8. The images span 0 to 255, so the input's stored values are pixels."""

    def samples() -> Iterator[list[NDArray[np.float32]]]:
        return ([image[None].astype(np.float32) / 255] for image in images)

    image = keras.Input((SIZE, SIZE, 3), batch_size=1, name="image")
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(image, model(image)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = samples
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = tf.uint8
    converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def accuracy(file: bytes, images: Images, classes: Classes) -> float:
    interpreter = Interpreter(model_content=file)
    interpreter.allocate_tensors()
    (image_port,) = interpreter.get_input_details()
    (scores_port,) = interpreter.get_output_details()
    right = 0
    for image, expected in zip(images, classes, strict=True):
        interpreter.set_tensor(image_port["index"], image[None])
        interpreter.invoke()
        right += int(interpreter.get_tensor(scores_port["index"]).argmax() == expected)
    return right / len(images)


def main() -> None:
    # With more threads, sums would depend on their number.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    keras.utils.set_random_seed(TRAINING_SEED)

    images, classes = shapes.dataset(TRAINING_IMAGES, SIZE, TRAINING_SEED)
    file = quantize(train(images, classes), images[:CALIBRATION_IMAGES])
    (FOLDER / "shapes_int8.tflite").write_bytes(file)
    (FOLDER / "labels.txt").write_text("".join(f"{label}\n" for label in shapes.LABELS))
    star = shapes.draw("star", 2 * SIZE, np.random.default_rng(PICTURE_SEED))
    Image.fromarray(star).save(FOLDER / "star.png")

    held_out = accuracy(file, *shapes.dataset(HELD_OUT_IMAGES, SIZE, HELD_OUT_SEED))
    print(f"{len(file)} bytes; right on {held_out:.2%} of {HELD_OUT_IMAGES} held-out images")


if __name__ == "__main__":
    main()
