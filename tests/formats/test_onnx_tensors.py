"""Every way in which an ONNX file stores a constant."""

import subprocess

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from onnx_models import check, model_of
from running import JUNCO, RefusedError, expect, run, seeded

W = seeded((4, 6))


def holding(tensor, nodes="y = Identity(w)", constants=None, as_node=False):
    """A model with `tensor`, which may be sparse, as its constant w."""
    model = onnx.load_from_string(model_of(nodes, {}, constants))
    is_sparse = isinstance(tensor, onnx.SparseTensorProto)
    if as_node:
        attribute = {"sparse_value" if is_sparse else "value": tensor}
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], **attribute))
    else:
        (model.graph.sparse_initializer if is_sparse else model.graph.initializer).append(tensor)
    return model.SerializeToString()


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f8"])
def test_elements_may_be_in_a_typed_field(dtype):
    values = seeded((2, 3), dtype)
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    expect(holding(helper.make_tensor("w", kind, values.shape, values)), [], [values])


def sparse(values, indices, dims):
    return helper.make_sparse_tensor(
        numpy_helper.from_array(np.float32(values), "w"),
        numpy_helper.from_array(np.int64(indices)),
        dims,
    )


@pytest.mark.parametrize("as_node", [False, True])
@pytest.mark.parametrize("find", [np.flatnonzero, np.argwhere])
@pytest.mark.parametrize("least", [0.5, 100])
def test_sparse_constants_are_expanded(as_node, find, least):
    dense = np.where(least < W, W, 0)
    model = holding(sparse(dense[dense > 0], find(dense), dense.shape), as_node=as_node)
    expect(model, [], [dense])


@pytest.mark.parametrize(
    ("indices", "dims", "text"),
    [
        ([0, 6], [2, 3], "index 6 is outside"),
        ([-1, 0], [2, 3], "index -1 is outside"),
        ([[0, 0], [0, 3]], [2, 3], "index 3 is outside"),
        ([[0], [1]], [2, 3], "do not suit"),
        ([0], [2, 3], "2 values for 1 indices"),
        ([0, 1], [2, -3], "negative"),
        ([0, 1], [2**20, 2**20], "too large to expand"),
    ],
)
def test_a_faulty_sparse_constant_is_explained(indices, dims, text):
    with pytest.raises(RefusedError, match=text):
        run(holding(sparse([1, 2], indices, dims)), [])


def narrow(kind, shape):
    return (seeded(shape, kind[:-1] + "8") >> (8 - int(kind[-1]))).astype(getattr(ml_dtypes, kind))


@pytest.mark.parametrize("kind", ["int4", "uint4", "int2", "uint2"])
@pytest.mark.parametrize("is_raw", [False, True])
def test_packed_integers_are_widened(kind, is_raw):
    values, zero_point = narrow(kind, (3, 5)), narrow(kind, (5,))
    tensor = numpy_helper.from_array(values, "w")
    if not is_raw:
        tensor.int32_data.extend(tensor.raw_data)
        tensor.ClearField("raw_data")
    constants = {"s": np.full(5, 0.5, "f4"), "z": zero_point}
    model = holding(tensor, "y = DequantizeLinear(w, s, z)", constants, as_node=is_raw)
    expect(model, [], [(values.astype("f4") - zero_point.astype("f4")) / 2])


def test_packed_weights_may_have_a_scale_for_each_block():
    constants = {"w": narrow("int4", (8, 6)), "s": abs(seeded((2, 6)))}
    nodes = "d = DequantizeLinear<axis=0, block_size=4>(w, s) y = Add(x, d)"
    check(nodes, {"x": seeded((8, 6))}, constants)


def test_packed_integers_may_be_moved():
    values = narrow("int4", (3, 5))
    nodes = "g = Gather(w, i) t = Transpose(g) y = Cast<to=1>(t)"
    check(nodes, {"i": np.int64([2, 0])}, {"w": values}, [values.astype("f4")[[2, 0]].T])


@pytest.mark.parametrize("as_node", [False, True])
@pytest.mark.parametrize("step", ["Identity(w)", "Transpose(w)"])
def test_quantizing_to_packed_integers_is_refused(as_node, step):
    zero_point = numpy_helper.from_array(narrow("int4", (1,)), "w")
    nodes = f"z = {step} q = QuantizeLinear(x, s, z) y = DequantizeLinear(q, s, z)"
    with pytest.raises(RefusedError, match=r"QuantizeLinear.*integers of 2 or 4 bits"):
        run(holding(zero_point, nodes, {"x": W, "s": np.float32([0.01])}, as_node), [])


@pytest.mark.parametrize(
    ("kind", "text"), [(TensorProto.STRING, "STRING"), (TensorProto.FLOAT8E5M2, "FLOAT8E5M2")]
)
def test_other_types_are_refused_by_name(kind, text):
    with pytest.raises(RefusedError, match=text):
        run(holding(TensorProto(name="w", data_type=kind)), [])


def external(**entries):
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=W.shape)
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    return holding(tensor)


def run_file(path, folder=None):
    output = (folder or path.parent) / "out.npz"
    command = [JUNCO, "run", path, "--output", output]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode == 1:
        raise RefusedError(done.stderr)
    assert done.returncode == 0, done.stderr
    with np.load(output) as archive:
        return archive["y"]


@pytest.mark.parametrize("one_file", [False, True])
def test_data_is_read_as_onnx_writes_it(tmp_path, one_file):
    nodes = "t = Add(a, b) y = Mul(t, w)"
    model = holding(numpy_helper.from_array(W, "w"), nodes, {"a": W + 1, "b": W[0]}, as_node=True)
    onnx.save(
        onnx.load_from_string(model),
        tmp_path / "model.onnx",
        save_as_external_data=True,
        all_tensors_to_one_file=one_file,
        size_threshold=0,
        convert_attribute=True,
    )
    np.testing.assert_array_equal(run_file("model.onnx", tmp_path), (W + 1 + W[0]) * W)


@pytest.mark.parametrize("entries", [{"offset": 3}, {"offset": 3, "length": W.nbytes}, {}])
def test_the_offset_and_the_length_are_optional(tmp_path, entries):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/w").write_bytes(bytes(entries.get("offset", 0)) + W.tobytes() + b"more")
    (tmp_path / "model").write_bytes(external(location="./inner/w", **entries))
    np.testing.assert_array_equal(run_file(tmp_path / "model"), W)


@pytest.mark.parametrize("links", [{"model": "1", "w": "2"}, {"model": "1"}])
def test_files_may_be_links_into_a_download_cache(tmp_path, links):
    for folder in ("blobs", "snapshot"):
        (tmp_path / folder).mkdir()
    (tmp_path / "blobs/1").write_bytes(external(location="w"))
    (tmp_path / "blobs" / links.get("w", "w")).write_bytes(W.tobytes())
    for name, blob in links.items():
        (tmp_path / "snapshot" / name).symlink_to(f"../blobs/{blob}")
    np.testing.assert_array_equal(run_file(tmp_path / "snapshot/model"), W)


@pytest.mark.parametrize(
    ("entries", "text"),
    [
        ({"location": "absent"}, "absent: the model's external data file is missing"),
        ({"location": "w", "offset": 1}, "too short: it has 96 bytes, and the tensor needs 96 at"),
        ({"location": "w", "offset": 2**64 - 1}, "too short"),
        ({"location": "w", "offset": -1}, "not a number of bytes"),
        ({"location": "w", "length": 92}, "needs 96 bytes, but .* length of 92"),
        ({"location": "pointer"}, "Git LFS pointer"),
        ({"location": "../model-other"}, "leaves the model's folder"),
        ({"location": "ABSOLUTE"}, "leaves the model's folder"),
        ({"location": "link"}, "leaves the model's folder: it is a link"),
        ({"location": "."}, "not a regular file"),
        ({}, "names no file"),
    ],
)
def test_each_fault_of_external_data_has_its_message(tmp_path, entries, text):
    folder, outside = tmp_path / "model", tmp_path / "model-other"
    folder.mkdir()
    for path in (folder / "w", outside):
        path.write_bytes(W.tobytes())
    (folder / "link").symlink_to(outside)
    (folder / "pointer").write_text("version https://git-lfs")
    entries = {key: outside if value == "ABSOLUTE" else value for key, value in entries.items()}
    (folder / "m").write_bytes(external(**entries))
    with pytest.raises(RefusedError, match=text):
        run_file(folder / "m")
