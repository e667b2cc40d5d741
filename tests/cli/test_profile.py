import json
from pathlib import Path

import numpy as np
import pytest
from harness import Port, echo_model, junco, onnx_model, saved

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
QUICK = ["--seconds", "0.01", "--threads", "1"]


def report_of(*arguments):
    return json.loads(junco("profile", *arguments, *QUICK, "--json").stdout)


def test_json_accounts_for_every_step():
    report = report_of(DEMO, "--isa", "portable")
    steps = report["steps"]
    assert (report["isa"], report["threads"]) == ("portable", 1)
    assert 0 < report["live_bytes"] <= report["arena_bytes"]
    assert sum(step["share"] for step in steps) == pytest.approx(1, abs=0.01)
    assert sum(family["steps"] for family in report["families"]) == len(steps)
    assert all(0 <= step["min_us"] <= step["median_us"] for step in steps)
    assert all(step["backend"] == "cpu" and not step["is_fallback"] for step in steps)
    product = max(steps, key=lambda step: step["integer_products"])
    assert product["bound"] == "compute"
    assert "portable" in product["kernel"]
    least_us = product["integer_products"] / report["limits"]["integer_gmac_per_s"] / 1e3
    assert product["of_limit"] == pytest.approx(least_us / product["min_us"], abs=0.01)


def test_copies_and_fallbacks_stand_out():
    model = onnx_model(
        "g (float[3,4] x) => (int64[2,?] y) { t = Concat<axis = 1>(x, x) y = NonZero(t) }",
        "a/" * 99 + "end",
    )
    lines = junco("profile", model, *QUICK).stdout.splitlines()
    assert "COPY" in lines[1]
    assert "[3,4] [3,4] -> [3,8]" in lines[1]
    assert lines[1].endswith('/a/end"')
    assert len(lines[1]) < 200
    assert "FALLBACK" in lines[2]
    assert any(line.endswith("fallbacks") for line in lines)


def test_names_are_safe_to_print():
    model = onnx_model("g (float[4] x) => (float[4] y) { y = Relu(x) }", "é" * 40 + '\x1b\n", "')
    assert "\x1b" not in junco("profile", model, *QUICK).stdout
    assert "é" * 40 in report_of(model)["steps"][0]["nodes"]


def test_the_trace_holds_each_turn_of_a_loop():
    model = onnx_model("""g (int64 n, float[4] x) => (float[4] y) {
        y = Loop(n, , x) <body = b (int64 i, bool c, float[4] a) => (bool d, float[4] e) {
            d = Identity(c) e = Tanh(a) }> }""")
    report = report_of(model, "--input", "n=" + saved(np.int64(50)), "--trace", "trace.json")
    (tanh,) = (step for step in report["steps"] if "tanh" in step["nodes"])
    assert tanh["calls"] == 50

    run, *events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == tanh["nodes"] for event in events) == 50
    end = run["ts"]
    for event in sorted(events, key=lambda event: (event["ts"], event["dur"])):
        assert event["ph"] == "X"
        assert event["ts"] >= end - 1e-6
        end = event["ts"] + event["dur"]
    assert end <= run["dur"] + 1e-6


def test_a_model_without_work():
    assert report_of(echo_model(Port((0,))))["steps"] == []
    assert "whole run" in junco("profile", echo_model(Port((0,))), *QUICK).stdout


def test_a_trace_that_cannot_be_written():
    done = junco("profile", DEMO, *QUICK, "--trace", "missing/trace.json", status=1)
    assert "missing/trace.json" in done.stderr
    assert done.stdout == ""
