"""bench/race.py, with a stand-in for junco so that its side of the table is known."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def race(tmp_path, bench_action):
    junco = tmp_path / "junco"
    junco.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 9.9 && exit\n{bench_action}\n')
    junco.chmod(0o755)
    command = [sys.executable, ROOT / "bench" / "race.py", "--junco", junco]
    done = subprocess.run([*command, "--rounds=1", "--seconds=.01"], capture_output=True, text=True)
    header, _, row = (line[2:-2].split(" | ") for line in done.stdout.splitlines()[-3:])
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
