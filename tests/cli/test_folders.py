"""`junco run` on each file of a folder, and results as tables."""

import contextlib
import csv
import json
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import JUNCO, Port, echo_model, junco, saved

ARRAYS = {"in/a b.NPY": [1, 0.1], "in/sub/é.npy": [np.nan, -np.inf]}


@pytest.fixture
def model():
    Path("in/sub").mkdir(parents=True)
    for name, values in ARRAYS.items():
        with Path(name).open("wb") as file:
            np.save(file, np.float32([values]))
    Path("in/.DS_Store").write_bytes(b"\0")
    return echo_model(Port((1, 2)))


def rows_of(text):
    return list(csv.reader(text.splitlines()))


def test_csv_is_the_default(model):
    done = junco("run", model, "--input", "in")
    assert rows_of(done.stdout) == [
        ["file", "x", "error"],
        ["in/a b.NPY", "[[1,0.1]]", ""],
        ["in/sub/é.npy", "[[nan,-inf]]", ""],
    ]
    assert done.stderr == ""


def test_json_lines_are_strict_json(model):
    junco("run", model, "--input", "in", "--output", "out.JSONL")
    lines = Path("out.JSONL").read_text().splitlines()
    assert [json.loads(line, parse_constant=pytest.fail) for line in lines] == [
        {"file": "in/a b.NPY", "outputs": {"x": [[1, 0.1]]}},
        {"file": "in/sub/é.npy", "outputs": {"x": [["nan", "-inf"]]}},
    ]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_bad_file_is_reported_and_the_rest_are_done(model, form):
    Path("in/a bad.png").write_bytes(b"\0junk")
    Path("in/0 dangling").symlink_to("gone")
    done = junco("run", model, "--input", "in", "--output", f"out.{form}", status=1)
    assert "in/a bad.png: expected a" in done.stderr
    assert done.stderr.endswith("2 of 4 files failed\n")
    lines = Path(f"out.{form}").read_text().splitlines()
    rows = list(csv.DictReader(lines)) if form == "csv" else [json.loads(line) for line in lines]
    assert [bool(row.get("error")) for row in rows] == [True, False, True, False]


def test_labels_give_columns_of_classes_and_no_formula(model):
    Path("in/labels.txt").write_text('=SUM(A1)\n"quoted", too\n')
    command = ["run", model, "--input", "in", "--labels", "in/labels.txt"]
    first, _ = csv.DictReader(junco(*command).stdout.splitlines())
    assert [first[key] for key in ("index_1", "score_1", "label_1")] == ["0", "1", "'=SUM(A1)"]
    assert (first["label_2"], first["label_3"]) == ('"quoted", too', "")
    line = junco(*command, "--format", "jsonl").stdout.splitlines()[0]
    assert json.loads(line)["classes"][0][0] == {"index": 0, "score": 1, "label": "=SUM(A1)"}


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@x", " =1", "\t=1", "a\n=1", "a;=1"])
def test_no_name_becomes_a_formula(name):
    with Path(name).open("wb") as file:
        np.save(file, np.float32(-1))
    done = junco("run", echo_model(Port((), name=name)), f"--input={name}", "--format=csv")
    (_, heading, _), (file, value, _) = rows_of(done.stdout)
    assert not {heading.strip()[0], file.strip()[0]} & set("=+-@")
    assert value == "-1"


def test_other_inputs_stay_the_same_and_notices_come_once(model):
    model = echo_model(Port((2,)), Port((), "int64", name="n"))
    done = junco("run", model, "--input", f"n={saved(np.int64(2**60 + 1))}", "--input", "x=in")
    assert [row[2] for row in rows_of(done.stdout)] == ["n", str(2**60 + 1), str(2**60 + 1)]
    assert done.stderr.count("removed a batch axis") == 1


def test_an_earlier_table_in_the_folder_is_no_input(model):
    for _ in range(2):
        junco("run", model, "--input", "in", "--output", "in/out.csv")
    assert len(rows_of(Path("in/out.csv").read_text())) == 3


def test_what_a_folder_cannot_do(model):
    Path("empty").mkdir()
    assert "no files" in junco("run", model, "--input", "empty", status=1).stderr
    assert ".csv" in junco("run", model, "--input", "in", "--output", "x.npz", status=2).stderr
    assert "only one" in junco("run", model, "--input=in", "--input=in", status=2).stderr


def all_that_was_shown(terminal):
    """A terminal hands its text over in pieces, and fails a read after the last of them."""
    shown = b""
    with os.fdopen(terminal, "rb", buffering=0) as reader, contextlib.suppress(OSError):
        while piece := reader.read(4096):
            shown += piece
    return shown


def test_a_terminal_gets_a_progress_bar(model):
    ours, theirs = pty.openpty()
    command = [JUNCO, "run", model, "--input", "in", "--output", "out.csv"]
    subprocess.run(command, stderr=theirs, check=True)
    os.close(theirs)
    shown = all_that_was_shown(ours)
    assert b"] 0 of 2" in shown
    assert shown.endswith(b"\r\x1b[K")


def interrupt_second_file(*flags, **options):
    """Each run reads its other input from a pipe, and so waits for this test."""
    os.mkfifo("pipe")
    model = echo_model(Port((1, 2)), Port((1,), name="y"))
    command = [JUNCO, "run", model, "--input", "in", "--input", "pipe", *flags]
    process = subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    )
    with Path("pipe").open("w") as first:
        first.write("5")
        Path("pipe").unlink()
        os.mkfifo("pipe")
    with Path("pipe").open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT


FIRST_ROW = 'file,x,y,error\nin/a b.NPY,"[[1,0.1]]",[5],\n'


def test_ctrl_c_keeps_the_finished_rows(model):
    interrupt_second_file("--output", "out.csv")
    assert Path("out.csv").read_text() == FIRST_ROW


def test_ctrl_c_keeps_the_rows_of_standard_output(model):
    with Path("in/out.csv").open("w") as file:
        interrupt_second_file(stdout=file)
    assert Path("in/out.csv").read_text() == FIRST_ROW


def test_ctrl_c_also_keeps_earlier_tables(model):
    for name in ("out.csv", "out.partial.csv"):
        Path(name).write_text("precious")
    interrupt_second_file("--output", "out.csv")
    assert Path("out.csv").read_text() == Path("out.partial.csv").read_text() == "precious"
    assert Path("out.partial-2.csv").read_text() == FIRST_ROW


def test_a_whole_table_replaces_the_earlier_one_behind_its_link(model):
    Path("real.csv").write_text("old")
    Path("real.csv").chmod(0o600)
    Path("out.csv").symlink_to("real.csv")
    before = set(Path().iterdir())
    junco("run", model, "--input", "in", "--output", "out.csv")
    assert len(rows_of(Path("real.csv").read_text())) == 3
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600
    assert set(Path().iterdir()) == before


def test_a_row_that_does_not_fit_on_the_disk_is_taken_back(model):
    first = 'file,x,error\nin/a b.NPY,"[[1,0.1]]",\n'

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(first) + 5,) * 2)

    junco("run", model, "--input", "in", "--output", "out.csv", preexec_fn=limit, status=1)
    assert Path("out.csv").read_text() == first


@pytest.mark.parametrize("output", ["gone/out.csv", "in/sub", "model.tflite/out.csv"])
def test_the_output_is_checked_before_any_file_is_read(model, output):
    Path("in/0 bad").write_bytes(b"\0")
    done = junco("run", model, "--input", "in", "--format", "csv", "--output", output, status=1)
    assert done.stderr.startswith(f"junco: {output}: cannot write the file")


def test_clamping_is_reported_for_each_file(model):
    np.save("in/sub/é.npy", np.float32([[9, 9]]))
    done = junco("run", echo_model(Port((1, 2), "int8", 0.001)), "--input", "in")
    assert done.stderr.count("clamped") == 2


def test_a_fatal_signal_during_the_write_leaves_no_temporary_file(model):
    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    before = set(Path().iterdir())
    flags = ["--input", "in", "--output", "out.csv"]
    junco("run", model, *flags, preexec_fn=limit, status=-signal.SIGXFSZ)
    assert set(Path().iterdir()) == before


def test_a_full_disk_is_an_error(model):
    flags = ["--input", "in", "--format", "csv", "--output", "/dev/full"]
    assert "No space left" in junco("run", model, *flags, status=1).stderr
