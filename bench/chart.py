"""Draws speed-ups as an SVG bar chart."""

import math
from html import escape

LABEL_WIDTH = 250
PLOT_WIDTH = 480
MARGIN = 45
BAR_HEIGHT = 10
GAP = 7
COLOURS = ["#1f6fb2", "#e08a1e", "#3a9a5c", "#8a5cb8"]
TICKS = [0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 16, 32, 64, 128]

Series = dict[str, float]  # a speed-up for each model


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(title: str, series: dict[str, Series]) -> str:
    """Bars start at 1 on a logarithmic axis, so a loss points left. The best model comes first."""
    ratios = [ratio for one in series.values() for ratio in one.values()]
    low, high = min(0.75, *ratios) / 1.2, max(2, *ratios)

    def x_of(ratio: float) -> float:
        return LABEL_WIDTH + PLOT_WIDTH * math.log(ratio / low) / math.log(high / low)

    first = next(iter(series.values()))
    models = dict.fromkeys(model for one in series.values() for model in one)
    row_height = BAR_HEIGHT * len(series) + GAP
    top = 70
    bottom = top + row_height * len(models)
    width, height = LABEL_WIDTH + PLOT_WIDTH + MARGIN, bottom + 25

    parts = [box(0, 0, width, height, "white"), text(10, 20, title, style=' font-size="14"')]
    for tick in (tick for tick in TICKS if low <= tick <= high):
        parts.append(box(x_of(tick), top - 4, 1, bottom - top + 4, "#333" if tick == 1 else "#ddd"))
        parts += [text(x_of(tick), y, f"{tick:g}x", "middle") for y in (top - 9, bottom + 14)]
    for i, name in enumerate(series):
        x = LABEL_WIDTH + 100 * i
        parts += [box(x, 32, 10, 10, COLOURS[i % len(COLOURS)]), text(x + 15, 41, name)]
    for row, model in enumerate(sorted(models, key=lambda model: -first.get(model, 0))):
        y = top + row * row_height
        parts.append(text(LABEL_WIDTH - 8, y + (row_height - GAP) / 2 + 4, model, "end"))
        for i, one in enumerate(series.values()):
            if ratio := one.get(model):
                left, right = sorted([x_of(1), x_of(ratio)])
                bar_top = y + i * BAR_HEIGHT
                colour = COLOURS[i % len(COLOURS)]
                parts.append(box(left, bar_top, right - left, BAR_HEIGHT - 1, colour))
                parts.append(text(right + 4, bar_top + 8, f"{ratio:.2f}", style=' font-size="9"'))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
            f' width="{width}" font-family="sans-serif" font-size="11" fill="#222">',
            *parts,
            "</svg>\n",
        ]
    )
