"""The scripts of bench/, with a stand-in for junco so that its side of a table is known."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run_script(name, tmp_path, junco_action, *flags):
    """The process, and the rows of its tables."""
    junco = tmp_path / "junco"
    junco.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 9.9 && exit\n{junco_action}\n')
    junco.chmod(0o755)
    command = [sys.executable, ROOT / "bench" / name, "--junco", junco, "--rounds=1", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    return done, [line[2:-2].split(" | ") for line in lines if line.startswith("|")]


def race(tmp_path, bench_action, *flags):
    done, (*_, header, _, row) = run_script(
        "race.py", tmp_path, bench_action, "--seconds=.01", *flags
    )
    assert header[1] == "Junco 9.9"
    assert header[2].startswith("LiteRT ")
    return done, row


def test_the_speed_up_is_the_fastest_peer_over_junco(tmp_path):
    done, (_, ours, *theirs, speed_up) = race(tmp_path, """echo '{"median_us": 2}'""")
    assert (done.returncode, ours) == (0, "2.0")
    assert float(speed_up) == pytest.approx(min(map(float, theirs)) / 2, abs=0.04)


def test_a_model_that_junco_fails_has_no_speed_up(tmp_path):
    done, (_, ours, *_, speed_up) = race(tmp_path, "echo no such operator >&2; exit 1")
    assert (done.returncode, ours, speed_up) == (1, "-", "-")
    assert "Junco failed: no such operator" in done.stderr


def test_each_thread_count_has_a_table_its_losses_and_its_bars(tmp_path):
    slow_on_two = """[ "$7" = 2 ] && echo '{"median_us": 1e9}' || echo '{"median_us": 0.01}'"""
    chart = tmp_path / "chart.svg"
    done, (*_, speed_up) = race(tmp_path, slow_on_two, "--threads=1,2", "--chart", chart)
    assert (done.returncode, speed_up) == (0, "**0.00**")
    assert [line for line in done.stdout.splitlines() if line.startswith("Losses")] == [
        "Losses: none.",
        "Losses: `shapes_int8.tflite` (**0.00**).",
    ]
    words = {element.text for element in ElementTree.parse(chart).iter()}
    assert {"1 thread", "2 threads", "shapes_int8.tflite"} <= words


def test_start_up_shows_both_engines(tmp_path):
    message = "echo time: 1.5 ms to load, 500 us for the first run >&2"
    _, (*_, ours, theirs) = run_script("startup.py", tmp_path, message)
    assert ours[:4] == ["Junco", "1.5", "0.5", "2.0"]
    assert theirs[0] == "LiteRT"


def test_scaling_gives_ten_times_the_input(tmp_path):
    model = ROOT / "examples" / "demo" / "shapes_int8.tflite"
    by_size = """echo "{\\"median_us\\": $(wc -c < "$4")}\""""
    _, (_, _, *rows) = run_script(
        "scaling.py", tmp_path, by_size, "--batch", model, "--pixels", model
    )
    assert [float(row[-1]) for row in rows] == pytest.approx([10, 10], rel=0.25)
