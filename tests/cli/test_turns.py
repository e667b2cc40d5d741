"""`junco bench` and `junco profile` with several shapes, and the time that they spend binding."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import junco, onnx_model, saved

QUICK = ["--seconds", "0.01", "--threads", "1"]
BOTH = pytest.mark.parametrize("command", ["bench", "profile"])


@pytest.fixture
def model():
    return onnx_model("""g (float[batch,length,4] x, float[batch,length,4] y) => (float[?,?,4] z) {
        s = Add(x, y) z = Softmax(s) }""")


def report_of(command, model, *flags):
    return json.loads(junco(command, model, *flags, *QUICK, "--json").stdout)


def shape_flags(line):
    return [f"--shape={shape}" for shape in line.split()]


def ones(length):
    return np.ones((1, length, 4), "float32")


@BOTH
def test_the_first_run_of_an_open_shape_compiles(command, model):
    report = report_of(command, model, "--shape", "length=5")
    assert 0 < report["first_compile_ms"] <= report["first_run_ms"]
    assert (report["turns"], report["new_shapes"]) == (1, None)
    assert report["first_bind_ms"] == report["bind_us"] == report["compile_us"] == 0


@pytest.mark.parametrize(
    ("shapes", "turns", "new"),
    [
        ("length=5..9", 5, 4),
        ("length=4..13:4", 3, 2),
        ("length=5,9,5,20..21", 5, 3),
        ("length=5 length=7", 2, 1),
        ("1,5..7,4", 3, 2),
        ("1,5,4 1,6,4", 2, 1),
        ("x=1,5..6,4 y=1,5,4 y=1,6,4", 2, 1),
        ("batch=2..4 length=7..9", 3, 2),
        ("batch=2 length=7..9", 3, 2),
    ],
)
def test_shapes_take_turns(model, shapes, turns, new):
    report = report_of("bench", model, *shape_flags(shapes))
    assert (report["turns"], report["new_shapes"]["count"]) == (turns, new)
    assert report["runs"] % turns == 0


@BOTH
def test_a_new_shape_is_bound_and_a_kept_one_is_not(command, model):
    report = report_of(command, model, "--shape", "length=5..9")
    new = report["new_shapes"]
    assert 0 < new["bind_us"] <= new["median_us"]
    assert new["repeated_us"] > 0
    assert (new["compiled"], new["compile_ms"], report["bind_us"]) == (0, 0, 0)


@BOTH
def test_an_extent_of_one_is_compiled_apart(command, model):
    new = report_of(command, model, "--shape", "length=5,1,6")["new_shapes"]
    assert (new["count"], new["compiled"]) == (2, 1)
    assert new["compile_ms"] > 0


@BOTH
def test_more_shapes_than_plans_are_bound_in_every_round(command, model):
    assert report_of(command, model, "--shape", "length=2..60")["bind_us"] > 0
    done = junco(command, model, "--shape", "length=2..60", *QUICK)
    for words in ("binding", "compiling", "new shape", "medians of 58", "repeated"):
        assert words in done.stdout
    assert done.stderr.count("random") == 2


def test_the_trace_and_the_page_hold_a_round_with_its_binds(model):
    files = ["--trace", "trace.json", "--html", "page.html"]
    report_of("profile", model, "--shape", "length=2..60", *files)
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    runs = [event for event in events if event["cat"] == "run"]
    binds = [event for event in events if event["name"] == "binding"]
    assert len(runs) == 59
    assert len(binds) > 32
    for bind in binds:
        assert any(run["ts"] <= bind["ts"] <= run["ts"] + run["dur"] for run in runs)
    assert runs[0]["args"]["first_compile_ms"] > 0
    assert Path("page.html").read_text().count('["binding",') == len(binds)


def test_a_step_is_listed_once_for_all_shapes():
    model = onnx_model("g (float[n,8] x, float[8,3] w) => (float[n,3] y) { y = MatMul(x, w) }")
    steps = report_of("profile", model, "--shape", "n=40,42")["steps"]
    (product,) = (step for step in steps if step["float_products"])
    assert product["outputs"][0]["shape"] == [None, 3]
    assert (product["calls"], product["float_products"]) == (1, 41 * 8 * 3)


@pytest.mark.parametrize(
    "inputs",
    [
        "sets/5.npz sets/6.npz sets/7.npz",
        "sets",
        "5.npy 5.npy 6.npy 6.npy 7.npy 7.npy",
        "x=5.npy x=6.npy x=7.npy y=1.npy",
        "y=1.npy 5.npy 6.npy 7.npy",
        "arrays 1.npy",
    ],
)
def test_files_take_turns(model, inputs):
    Path("sets").mkdir()
    Path("arrays").mkdir()
    saved(ones(1), "1.npy")
    for length in (5, 6, 7):
        saved(ones(length), f"{length}.npy")
        saved(ones(length), f"arrays/{length}.npy")
        np.savez(f"sets/{length}.npz", x=ones(length), y=ones(length))
    report = report_of("bench", model, *(f"--input={name}" for name in inputs.split()))
    assert (report["turns"], report["new_shapes"]["count"]) == (3, 2)


def test_a_file_of_a_folder_is_not_written_over(model):
    Path("sets").mkdir()
    np.savez("sets/a.npz", x=ones(2), y=ones(2))
    junco("profile", model, "--input", "sets", "--html", "sets/a.npz", status=2)
    assert np.load("sets/a.npz").files == ["x", "y"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("bench --shape length=9..5", 2, "a range that goes up"),
        ("bench --shape length=5..9:0", 2, "a step of 1 or more"),
        ("bench --shape length=5..", 2, '"5.."'),
        ("bench --shape length=1..99999999999", 2, "at most 10000 turns"),
        ("bench --shape batch=2", 1, "give it with --shape length=N"),
        ("bench --shape lenght=5", 1, 'did you mean "length"?'),
        ("bench --shape batch=2..3 --shape length=5..7", 2, "batch=2..3 gives 2 turns"),
        ("bench --shape 2..3,5..7,4", 2, "axis 1 of --shape 2..3,5..7,4 gives 3"),
        ("bench --shape 1,5,4..5", 1, "fits no input at [1,5,5]"),
        ("bench --shape x=1,5,4 --shape length=6", 1, 'does not fit input "x"'),
        ("bench --shape length=5..7 --input x=x.npy --input x=x.npy", 2, '"x" gives 2'),
        ("bench --input x.npy --input x.npy --input x.npy", 1, "each turn takes 2 files"),
        ("bench --shape x=1,5,4 --shape y=1,5..6,4", 1, '"y" has batch = 1, length = 6'),
        ("run --shape length=5..7", 2, "only bench and profile"),
        ("inspect --shape length=5..7", 2, "only bench and profile"),
        ("verify --shape 1,5,4 --shape 1,6,4", 2, "only bench and profile"),
    ],
)
def test_bad_turns(model, line, status, message):
    saved(ones(5))
    done = junco(*line.split(), model, status=status)
    assert message in done.stderr
    assert done.stdout == ""
