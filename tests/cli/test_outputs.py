"""What `junco run` prints and writes."""

import os
import resource
import signal
import zipfile
from pathlib import Path

import numpy as np
import pytest
from harness import Port, echo_model, junco, refusal, run, saved

SCORES = np.int8([[-128, 0, 127, 64, 0, -64]])
CLASSIFIER = Port((-1, 6), "int8", 1 / 256, -128)
NAMES = ["ant", "bee", "café", "dog, hound", "eel", "fox"]
TOP_FIVE = """\
    2    0.9961  café
    3    0.7500  dog, hound
    1    0.5000  bee
    4    0.5000  eel
    5    0.2500  fox
"""


def classify(labels, scores=SCORES, port=CLASSIFIER):
    Path("labels.txt").write_bytes(labels)
    return junco("run", echo_model(port), "--input", saved(scores), "--labels", "labels.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_top_five(encoding, newline):
    done = classify(newline.join(NAMES).encode(encoding))
    assert done.stdout == TOP_FIVE
    assert "for the first run" in done.stderr


def test_a_blank_line_that_counts_as_a_class_is_pointed_out():
    assert "line 2 is blank" in classify(b"a\n\nc\nd\ne\nf").stderr


def test_each_item_of_a_batch_is_ranked():
    done = classify("\n".join(NAMES).encode(), np.tile(SCORES, (2, 1)))
    assert done.stdout == TOP_FIVE + "\n" + TOP_FIVE


def test_nan_ranks_first_and_control_characters_are_escaped():
    done = classify(b"a\x1b[2J\n\xff", np.float32([1, np.nan]), Port((2,)))
    assert done.stdout.split() == ["1", "nan", r"\xff", "0", "1.0000", r"a\x1b[2J"]


def test_labels_find_the_output_that_they_fit():
    Path("labels.txt").write_text("\n".join(NAMES))
    np.savez("in.npz", np.float32([1, 2]), SCORES)
    model = echo_model(Port((2,), name="box"), CLASSIFIER)
    assert junco("run", model, "--input", "in.npz", "--labels", "labels.txt").stdout == TOP_FIVE


def test_summary():
    np.savez("in.npz", SCORES[:, :2], np.arange(12) * 10**6)
    model = echo_model(Port((1, 2), "int8", 0.5), Port((12,), "int64", name="y\x1b"))
    lines = junco("run", model, "--input", "in.npz").stdout.splitlines()
    assert lines[:3] == [
        "x: int8[1,2] (scale 0.5, zero point 0), as real values",
        "  -64 0",
        r"y\x1b: int64[12]",
    ]
    assert lines[4] == "  min 0, max 11000000, mean 5.5e+06"


def test_member_names_are_safe_and_unique():
    names = ["a/b:0", "../up", "/root", "C:\\x", "\x1b", "._up", "./up", "n", "n.npy", "é" * 300]
    np.savez("in.npz", *np.arange(len(names), dtype="float32"))
    arrays, _ = run([Port((), name=name) for name in names], "--input", "in.npz")
    assert arrays == list(range(len(names)))
    with zipfile.ZipFile("out.npz") as archive:
        members = [name.removesuffix(".npy") for name in archive.namelist()]
    assert members[:5] == ["a/b:0", ".._up", "_root", "C:_x", "_x1b"]
    assert members[5:] == ["._up", "._up_2", "n", "n.npy_2", "é" * 100]


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    ("flags", "setup", "message"),
    [
        (["--labels", "labels.txt"], None, "expected 6 labels, one a line for each class, found 2"),
        ([], limit_file_size, "out.npz: cannot write the file: File too large"),
    ],
)
def test_a_failed_run_leaves_the_output_as_it_was(flags, setup, message):
    Path("labels.txt").write_text("a\nb\n")
    Path("out.npz").write_text("precious")
    command = ["run", echo_model(CLASSIFIER), "--input", saved(SCORES), "--output", "out.npz"]
    before = set(Path().iterdir())
    assert message in junco(*command, *flags, status=1, preexec_fn=setup).stderr
    assert Path("out.npz").read_text() == "precious"
    assert set(Path().iterdir()) == before


def test_replacing_keeps_links_and_permissions():
    target = Path("real.npz")
    target.touch(0o600)
    Path("out.npz").symlink_to(target)
    run([CLASSIFIER], "--input", saved(SCORES))
    assert Path("out.npz").is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        junco("run", echo_model(CLASSIFIER), "--input", saved(SCORES), "--output", "pipe")
        assert SCORES.tobytes() in pipe.read()
    assert Path("pipe").is_fifo()


def test_a_missing_folder():
    messages = refusal([CLASSIFIER], "--input", saved(SCORES), "--output", "gone/out.npz")
    assert "gone/out.npz: cannot write the file: No such file or directory" in messages
