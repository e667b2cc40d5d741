"""Draws the demo's data: one coloured shape, turned and placed at random over clutter and noise."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Points = NDArray[np.float64]  # [n, 2]
Colour = tuple[int, ...]


def polar(radii: NDArray[np.float64]) -> Points:
    """The outline with these distances from the origin, at evenly spaced angles."""
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1)


def arc(centre_x: float, radius: float, first_degree: float, last_degree: float) -> Points:
    angles = np.radians(np.linspace(first_degree, last_degree, 32))
    return np.stack([centre_x + radius * np.cos(angles), radius * np.sin(angles)], axis=1)


def mirrored(*upper_half: tuple[float, float]) -> Points:
    points = np.array(upper_half)
    return np.concatenate([points, points[::-1] * [1, -1]])


def heart() -> Points:
    t = np.linspace(0, 2 * np.pi, 48)
    y = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
    return np.stack([16 * np.sin(t) ** 3 / 17, (y + 2) / 17], axis=1)


# Each class is one polygon, of radius about 1.
OUTLINES: dict[str, Points] = {
    "circle": arc(0, 0.9, 0, 360),
    "ring": np.concatenate([arc(0, 1, 0, 360), arc(0, 0.55, 360, 0)]),
    "crescent": np.concatenate([arc(0, 1, 53, 307), arc(0.6, 0.8, 270, 90)]),
    "triangle": polar(np.full(3, 1.1)),
    "square": polar(np.full(4, 1.0)),
    "star": polar(np.tile([1.1, 0.45], 5)),
    "cross": mirrored((1, 0.3), (0.3, 0.3), (0.3, 1), (-0.3, 1), (-0.3, 0.3), (-1, 0.3)),
    "arrow": mirrored((1, 0), (0.1, 0.75), (0.1, 0.25), (-1, 0.25)),
    "heart": heart(),
    "hourglass": mirrored((0.8, 0.65), (0, 0.1), (-0.8, 0.65)),
}
LABELS = list(OUTLINES)

MIN_CONTRAST = 90  # between shape and background, as a distance in RGB
CLUTTER_LINES = 4
SUPERSAMPLING = 3


def random_colour(rng: np.random.Generator) -> Colour:
    return tuple(int(channel) for channel in rng.integers(0, 256, 3))


def contrasting_colour(rng: np.random.Generator, other: Colour) -> Colour:
    while True:
        colour = random_colour(rng)
        if np.linalg.norm(np.subtract(colour, other)) >= MIN_CONTRAST:
            return colour


def placed(outline: Points, rng: np.random.Generator) -> Points:
    """The outline stretched, turned and moved to somewhere in the unit square."""
    radius, angle = rng.uniform(0.24, 0.42), rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    stretched = outline * radius * rng.uniform(0.9, 1.1, 2)
    turned: Points = stretched @ turn
    return turned + rng.uniform(radius, 1 - radius, 2)


def draw(label: str, size: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """An RGB picture, [size, size, 3]."""
    side, background = size * SUPERSAMPLING, random_colour(rng)
    image = Image.new("RGB", (side, side), background)
    pen = ImageDraw.Draw(image)
    for _ in range(rng.integers(0, CLUTTER_LINES, endpoint=True)):
        ends = rng.uniform(0, side, 4).tolist()
        pen.line(ends, random_colour(rng), width=round(side * rng.uniform(0.01, 0.035)))
    corners = placed(OUTLINES[label], rng) * side
    pen.polygon(corners.ravel().tolist(), contrasting_colour(rng, background))
    noise = rng.normal(0, rng.uniform(0, 12), (size, size, 3))
    pixels = np.clip(np.asarray(image.reduce(SUPERSAMPLING)) + noise, 0, 255)
    return np.array(pixels.round(), np.uint8)


def dataset(count: int, size: int, seed: int) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Pictures and their indices into LABELS, with the classes taking turns."""
    rng = np.random.default_rng(seed)
    classes = np.arange(count, dtype=np.int64) % len(LABELS)
    return np.stack([draw(LABELS[index], size, rng) for index in classes]), classes
