"""Usage, exit codes and `junco bench`."""

import json
import platform
import re
from pathlib import Path

import numpy as np
import pytest
from harness import Port, echo_model, junco, saved, written

from onnx_models import model_of


def test_version_and_help():
    assert re.fullmatch(r"junco \d+\.\d+\.\d+\n", junco("--version").stdout)
    assert "bench" in junco("--help").stdout
    assert "--labels" in junco("run", "--help").stdout


@pytest.mark.parametrize("command", ["run", "bench", "profile", "inspect", "verify"])
def test_help_has_examples(command):
    assert f"\n  junco {command} " in junco(command, "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "subcommand"),
        ("fly", "fly"),
        ("bnech m", 'did you mean "bench"?'),
        ("run m --thraeds 2", 'did you mean "--threads"?'),
        ("run m --label=x", 'did you mean "--labels"?'),
        ("run m --isa AVX2", 'did you mean "avx2"?'),
        ("run m --backend refrence", 'did you mean "reference"?'),
        ("inspect m --json --dot", "excludes"),
        ("run", "MODEL"),
        ("run m --fast", "--fast"),
        ("run m --input a b", "b"),
        ("run m --backend cpu,npu", "npu"),
        ("run m --isa mmx", "mmx"),
        ("run m --precision fp16", 'did you mean "f16"?'),
        ("run m --threads -1", "--threads"),
        ("run m --threads 1.5", "--threads"),
        ("run m --std 0", "--std"),
        ("run m --mean nan", "--mean"),
        ("run m --range 0..1 --std 2", "excludes"),
        ("run m --range imagnet", 'did you mean "imagenet"?'),
        ("run m --seed -1", "--seed"),
        ("run m --heading-lines -1", "--heading-lines"),
        ("run m --missing none", "--missing"),
        ("run m --resize squash", "squash"),
        ("bench m --seconds 0", "--seconds"),
        ("bench m --seconds inf", "--seconds"),
    ],
)
def test_bad_usage(line, message):
    done = junco(*line.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("command", ["run", "bench", "profile", "inspect", "verify"])
@pytest.mark.parametrize("content", [None, b"", b"not a model", b"\x1c\0\0\0TFL3"])
def test_a_bad_model(command, content):
    if content is not None:
        Path("bad.tflite").write_bytes(content)
    assert "bad.tflite" in junco(command, "bad.tflite", status=1).stderr


def test_an_instruction_set_that_the_machine_lacks():
    isa = "neon" if platform.machine() == "x86_64" else "avx2"
    message = junco("bench", echo_model(Port((2,))), "--isa", isa, status=1).stderr
    assert f'"{isa}"; it has portable' in message


def test_a_precision_that_the_instruction_set_lacks():
    flags = ["--isa", "portable", "--precision", "bf16"]
    message = junco("run", echo_model(Port((2,))), *flags, status=1).stderr
    assert '"bf16" with the instruction set portable; it has f32' in message


def test_a_seed_fixes_random_numbers():
    model = written(model_of("y = RandomNormalLike(x)", {"x": np.ones(8, "float32")}), "m.onnx")
    command = ["run", model, "--input", saved(np.ones(8, "float32")), "--seed"]
    first, again, other = (junco(*command, seed).stdout for seed in ("1", "1", str(2**64 - 1)))
    assert first == again != other
    assert "agree" in junco("verify", model).stdout


def test_bench_json():
    flags = ["--seconds", "0.05", "--json", "--threads", "1", "--isa", "portable"]
    model = echo_model(Port((-1,)))
    done = junco("bench", *flags, "--backend", "cpu,reference", "--input", saved(np.ones(2)), model)
    report = json.loads(done.stdout)
    assert 0 < report["min_us"] <= report["median_us"] <= report["p99_us"]
    assert report["runs"] * report["min_us"] < 5e6
    assert report["load_ms"] > 0
    assert report["arena_bytes"] >= 0
    assert (report["isa"], report["precision"], report["threads"]) == ("portable", "f32", 1)
    assert report["backends"] == ["cpu", "reference"]


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint8", "int64", "bool"])
def test_bench_needs_no_input(dtype):
    done = junco("bench", echo_model(Port((-1, 8), dtype)), "--seconds", "0.001")
    assert done.stdout.startswith("median")
    assert f"random {dtype}[1,8]" in done.stderr


def test_bench_does_not_guess_a_size():
    assert "[1,?] is not fixed" in junco("bench", echo_model(Port((1, -1))), status=1).stderr


@pytest.mark.parametrize("shapes", [["2,5"], ["ids=2x5", "mask=2,5"], ["mask=2,5", "2,5"]])
def test_shape_gives_the_open_extents(shapes):
    model = echo_model(Port((-1, -1), name="ids"), Port((-1, -1), name="mask"), Port((3,)))
    done = junco("bench", model, "--seconds", "0.001", *(f"--shape={shape}" for shape in shapes))
    assert done.stderr.count("random float32[2,5]") == 2


@pytest.mark.parametrize(
    ("shape", "status", "message"),
    [("2,5", 1, '"ids" is [1,?]'), ("idz=1,5", 1, 'did you mean "ids"?'), ("1,,5", 2, "1,,5")],
)
def test_a_shape_that_does_not_fit(shape, status, message):
    model = echo_model(Port((1, -1), name="ids"))
    assert message in junco("bench", model, "--shape", shape, status=status).stderr
