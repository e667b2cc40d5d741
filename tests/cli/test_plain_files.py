"""Tensors with no header of NumPy's: text, raw bytes and TensorProto."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import Port, assert_same, echo_model, feed, junco, refusal, run, written
from onnx import helper, numpy_helper

MATRIX = np.float32([[0.1, -2.5e-7, 3], [1e30, 5.25, -6]])


@pytest.mark.parametrize("declared", [(2, 3), (-1, 3), (-1, -1), (1, 2, 3)])
@pytest.mark.parametrize("delimiter", [" ", ",", ", ", ";", "\t", ":", "|"])
def test_every_separator_gives_one_tensor(delimiter, declared):
    np.savetxt("mesure été.CSV", MATRIX, delimiter=delimiter)
    assert_same(feed(Port(declared), "mesure été.CSV")[0].reshape(2, 3), MATRIX)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n", "\r\r\n"])
@pytest.mark.parametrize(("header", "comments"), [("", ""), ("a,b 2,é", ""), ("1 sample", "# ")])
def test_encodings_blank_lines_and_headings(encoding, newline, header, comments):
    np.savetxt("plain", MATRIX, delimiter=",", header=header, comments=comments, encoding="utf-8")
    text = Path("plain").read_text().replace("\n", newline)
    array, messages = feed(Port((-1, 3)), written(text.encode(encoding)))
    assert_same(array, MATRIX)
    assert ("line 1 is taken as a heading" in messages) == header.startswith("a")


@pytest.mark.parametrize("show", [str, lambda x: json.dumps(x.tolist(), separators=",:")])
def test_brackets_show_the_rows(show):
    matrix = np.float32([[1.5, 2, 3], [4, 5, 6]])
    assert_same(feed(Port((-1, -1)), written(show(matrix)))[0], matrix)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nan -inf +Infinity -0", np.float32([np.nan, -np.inf, np.inf, -0.0])),
        ('"1","2",', np.int8([1, 2])),
        ("9007199254740993 -1", np.int64([2**53 + 1, -1])),
        ("18446744073709551615", np.uint64([2**64 - 1])),
        ("16777217", np.float32([2**24])),
        ("1.0e2\n3", np.int32([100, 3])),
        ("True false 1", np.array([True, False, True])),
    ],
)
def test_spellings_of_numbers(text, expected):
    array, _ = feed(Port((-1,), expected.dtype.name), written(text))
    assert array.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("text", "shape", "message"),
    [
        ("1 2\né 3", (4,), 'line 2, column 1: "é" is not a number'),
        ("1.o 2 3", (2,), 'line 1, column 1: "1.o" is not a number'),
        ("  1 2 ... 9", (3,), 'line 1, column 7: "..."'),
        ("1,(2.5)", (-1,), "line 1, column 4: (2.5) may be a negative number"),
        ("#N/A,2\n3,4", (-1, 2), 'line 1, column 1: a value is missing ("#N/A")'),
        ("n/a 2 3\n4 5 6", (-1, 3), 'line 1, column 1: a value is missing ("n/a")'),
        ("1,,3\n", (-1,), "line 1, column 3: a value is missing"),
        ("1,2\n,3", (-1,), "line 2, column 1: a value is missing"),
        ("1,5;2,5", (4,), "line 1, column 2: this may be a decimal comma"),
        ('"1,5","2,5"', (-1,), "line 1, column 3: this may be a decimal comma"),
        ("1\n2,5", (2,), "line 2, column 2: this may be a decimal comma"),
        ("1,5\n2,5", (-1,), "decimal comma"),
        ("0,1\n.5,.5", (-1, 2), "pandas"),
        ("1 2\n3 4\n5 6", (2, 3), "found 3 rows of 2 numbers"),
        ("1 2\n3 4\n5 6", (-1, 3), "found 3 rows of 2 numbers"),
        ("1 2 3", (4,), "expected 4 numbers for the shape [4], found 3"),
        ("1e39", (1,), "cannot be converted"),
    ],
)
def test_ambiguous_or_bad_text(text, shape, message):
    assert message in refusal([Port(shape)], "--input", written(text))


@pytest.mark.parametrize(
    ("text", "flags", "stored", "notice"),
    [
        ("4 7", ["--numbers", "stored"], [4, 7], ""),
        ("4 250", [], [4, 250], "taken as stored values"),
        ("4 7.5", [], [18, 25], "taken as real values"),
        ("4 -1", [], [18, 8], "taken as real values"),
        ("4 7", ["--numbers", "real"], [18, 24], ""),
    ],
)
def test_text_for_a_quantized_input_says_what_it_means(text, flags, stored, notice):
    array, messages = feed(Port((2,), "uint8", 0.5, 10), written(text), *flags)
    assert_same(array, np.uint8(stored))
    assert notice in messages


@pytest.mark.parametrize("text", ["4 7", "4.0 7.0", "4e0 7e0"])
def test_whole_numbers_that_may_be_real_or_stored_need_the_flag(text):
    assert "--numbers real" in refusal([Port((2,), "uint8", 0.5, 10)], "--input", written(text))
    junco("bench", "model.tflite", "--input", "x.txt", "--seconds", "0.001")
    assert_same(feed(Port((2,), "uint8", 1.0), "x.txt")[0], np.uint8([4, 7]))


def test_printed_values_read_back_the_same():
    values = np.float32([0.1, 1 / 3, 1e-45, 3.4028235e38, 16777216])
    values.tofile("x.bin")
    printed = junco("run", echo_model(Port((5,))), "--input", "x.bin").stdout.splitlines()[1]
    assert_same(feed(Port((5,)), written(printed))[0], values)


@pytest.mark.parametrize("declared", [(2, 3), (-1, 3)])
@pytest.mark.parametrize("name", ["x.bin", "X.RAW"])
def test_raw_elements(name, declared):
    MATRIX.tofile(name)
    assert_same(feed(Port(declared), name)[0], MATRIX)


def test_raw_elements_may_start_like_a_bitmap():
    assert bytes(feed(Port((4,), "uint8"), written(b"BM\0\0", "x.bin"))[0]) == b"BM\0\0"


@pytest.mark.parametrize(
    ("array", "port", "message"),
    [
        (np.ones(6), Port((2, 3)), "24 bytes for float32[2,3], found 48; it may hold float64, or"),
        (np.ones(6, "uint8"), Port((2, 3)), "found 6; it may hold 8-bit integers"),
        (np.ones(5, "float32"), Port((-1, 3)), "20 bytes do not settle the shape"),
        (np.uint8([0, 2]), Port((2,), "bool"), "is 2, which cannot be converted"),
    ],
)
def test_raw_elements_that_do_not_fit(array, port, message):
    array.tofile("x.bin")
    assert message in refusal([port], "--input", "x.bin")


@pytest.mark.parametrize("is_raw", [True, False])
@pytest.mark.parametrize(
    "dtype", ["float16", "float32", "float64", "int8", "uint16", "int64", "bool"]
)
def test_tensor_protos_in_each_encoding(dtype, is_raw):
    array = np.float32([[0, 1.5, 3], [100, 5, 6]]).astype(dtype)
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    typed = helper.make_tensor("", kind, array.shape, array.ravel())
    onnx.save_tensor(numpy_helper.from_array(array) if is_raw else typed, "x.PB", "protobuf")
    assert_same(feed(Port((2, 3), dtype), "x.PB")[0], array)


def test_a_tensor_proto_goes_to_the_input_that_it_names():
    for name in "ab":
        onnx.save_tensor(numpy_helper.from_array(np.float32([ord(name)]), name), f"{name}.pb")
    arrays, _ = run([Port((1,), name="a"), Port((1,), name="b")], "--input=b.pb", "--input=a.pb")
    assert arrays == [ord("a"), ord("b")]


@pytest.mark.parametrize(
    "message", [numpy_helper.from_list([MATRIX], "x"), numpy_helper.from_optional(MATRIX, "x")]
)
def test_other_messages_are_not_taken_as_tensors(message):
    file = written(message.SerializeToString(), "x.pb")
    assert "found a sequence or an optional" in refusal([Port((2, 3))], "--input", file)


def test_an_array_of_objects_is_refused_by_name():
    np.save("x.npy", np.array([[1], [2, 3]], object))
    assert "object" in refusal([Port((2,))], "--input", "x.npy")
