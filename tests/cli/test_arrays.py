"""Arrays written by NumPy, and how they find their inputs."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from harness import Port, assert_same, feed, refusal, run, saved

VALUES = np.arange(24, dtype="float32").reshape(2, 3, 4)
PAIR = [Port((2,), name="a/b:0"), Port((3,), name="größe")]
TWO, THREE = np.float32([1, 2]), np.float32([3, 4, 5])


@pytest.mark.parametrize("code", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("axis_order", "CF")
def test_every_way_of_saving_gives_one_tensor(code, byte_order, axis_order):
    file = saved(VALUES.astype(byte_order + code, order=axis_order))
    array, messages = feed(Port(VALUES.shape), file)
    assert_same(array, VALUES)
    assert (f"converted {np.dtype(code).name} to float32" in messages) == (code != "f4")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_format_versions_under_any_name(version):
    with Path("tensor é.PNG").open("wb") as file:
        np.lib.format.write_array(file, VALUES, version=(version, 0))
    assert_same(feed(Port(VALUES.shape), "tensor é.PNG")[0], VALUES)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint8", "int32", "int64", "bool"])
@pytest.mark.parametrize("shape", [(), (5,), (0, 3)])
def test_outputs_keep_their_type_and_shape(dtype, shape):
    expected = np.ones(shape, dtype)
    assert_same(feed(Port((-1,) * len(shape), dtype), saved(expected))[0], expected)


@pytest.mark.parametrize(
    ("given", "declared", "fitted"),
    [((4,), (1, 4), (1, 4)), ((4,), (-1, 4), (1, 4)), ((1, 4), (4,), (4,))],
)
def test_a_batch_axis_of_one_is_optional(given, declared, fitted):
    array, messages = feed(Port(declared), saved(np.ones(given, "float32")))
    assert array.shape == fitted
    assert "a batch axis" in messages


@pytest.mark.parametrize(
    ("array", "stored", "notice"),
    [
        (np.int8([1, -2, 127]), [1, -2, 127], ""),
        (np.int64([1, -2, 127]), [1, -2, 127], "taken as stored values"),
        (np.float64([1, 0.25, 0.75]), [5, 3, 5], "quantized float64 to int8"),
        (np.float32([0, 1000, -np.inf]), [3, 127, -128], "clamped 2 of 3 values"),
    ],
)
def test_quantized_inputs(array, stored, notice):
    result, messages = feed(Port((3,), "int8", 0.5, 3), saved(array))
    assert_same(result, np.int8(stored))
    assert notice in messages


@pytest.mark.parametrize(
    ("port", "array", "message"),
    [
        (Port((2,), "int32"), np.int64([0, 2**31]), "element [1] is 2147483648"),
        (Port((2,), "int64"), np.uint64([0, 2**64 - 1]), "is 18446744073709551615"),
        (Port((2,), "uint8"), np.int8([-1, 0]), "element [0] is -1"),
        (Port((2,), "int32"), np.float32([1, 1.5]), "is 1.5"),
        (Port((2,), "bool"), np.uint8([1, 2]), "is 2"),
        (Port((2,)), np.int32([0, 2**24 + 1]), "is 16777217"),
        (Port((2,)), np.float64([0, 1e300]), "is 1e+300"),
        (Port((2,), "int8", 0.5), np.float32([0, np.nan]), "is nan"),
        (Port((1, 2)), np.zeros((2, 1)), "expected shape [1,2], found [2,1]"),
        (Port((2,)), np.array([1, None]), "Python objects"),
        (Port((2,)), np.array([1j, 2]), "complex numbers"),
        (Port((2,)), np.array(["a", "b"]), "strings"),
        (Port((2,)), np.zeros(2, [("a", "f4")]), "structured array"),
    ],
)
def test_arrays_that_do_not_fit(port, array, message):
    messages = refusal([port], "--input", saved(array))
    assert "x.npy" in messages
    assert message in messages


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("zip64", [False, True])
def test_archives(save, by_name, zip64, monkeypatch):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    if by_name:
        save("in.npz", **{"größe": THREE, "a/b:0": TWO})
    else:
        save("in.npz", TWO, THREE)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 2**31 - 1)
    arrays, _ = run(PAIR, "--input", "in.npz")
    assert [array.tolist() for array in arrays] == [[1, 2], [3, 4, 5]]


def test_an_archive_may_be_empty():
    np.savez("none.npz")
    assert_same(feed(Port((2,)), saved(TWO), "--input", "none.npz")[0], TWO)


def test_a_changed_archive_fails_its_checksum():
    np.savez("in.npz", TWO)
    path = Path("in.npz")
    path.write_bytes(path.read_bytes().replace(TWO.tobytes(), bytes(8)))
    assert "CRC" in refusal([Port((2,))], "--input", path)


def test_unnamed_files_take_the_inputs_that_are_left():
    np.savez("two.npz", TWO)
    arrays, _ = run(PAIR, "--input", saved(THREE), "--input", "a/b:0=two.npz")
    assert [array.tolist() for array in arrays] == [[1, 2], [3, 4, 5]]


@pytest.mark.parametrize("name", ["x", "a=b", "lr"])
@pytest.mark.parametrize("named", [False, True])
def test_equals_signs_in_names_and_paths(name, named):
    file = saved(TWO, "lr=0.1.npy")
    assert_same(feed(Port((2,), name=name), f"{name}={file}" if named else file)[0], TWO)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], 'missing: "a/b:0", "größe"'),
        (["wrong.npz"], 'extra: "size", "arr_0x"; missing: "größe"'),
        (["y=x.npy"], 'no input "y"; the model\'s inputs are "a/b:0", "größe"'),
        (["größe=x.npy", "größe=x.npy"], 'input "größe" is given twice'),
        (["größe=wrong.npz"], 'expected a single array or the key "größe"'),
        (["x.npy"] * 3, "x.npy: no input is left"),
        (["größe=gone.npy"], "junco: gone.npy: cannot read the file"),
        (["empty", "x.npy"], "empty: expected 2 numbers for the shape [2], found 0"),
        (["grösse=x.npy"], 'no input "grösse"'),
        (["model.tflite"], "found one that starts with"),
    ],
)
def test_files_that_do_not_match_the_inputs(files, message):
    saved(TWO)
    np.savez("wrong.npz", **{"a/b:0": TWO, "size": THREE, "arr_0x": THREE})
    Path("empty").touch()
    assert message in refusal(PAIR, *(f"--input={file}" for file in files))
