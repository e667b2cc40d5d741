"""ONNX's operators that move, gather and order elements."""

import numpy as np
import pytest

from onnx_models import check, model_of
from running import RefusedError, expect, run, seeded

X = seeded((2, 3, 4))
IMAGE = seeded((2, 8, 4, 6), "uint8")


def ints(*values):
    return np.array(values, "int64")


def check_lists(nodes, inputs, lists, **options):
    """With the lists as constants, and as inputs."""
    check(nodes, inputs, lists, **options)
    check(nodes, inputs | lists, **options)


@pytest.mark.parametrize(
    ("node", "opset"),
    [
        ("Shape<start = -2>(x)", 15),
        ("Size(x)", 7),
        ("Flatten<axis = 0>(x)", 7),
        ("Flatten<axis = -1>(x)", 13),
        ("Flatten<axis = 3>(x)", 13),
        ("Unsqueeze<axes = [3, 0]>(x)", 7),
        ("Pad<pads = [0, 1, -1, 1, -2, 3], value = 2.5>(x)", 7),
        ('Pad<pads = [0, 1, 2, 0, 2, 1], mode = "reflect">(x)', 10),
        ("Trilu<upper = 0>(x)", 14),
        ("NonZero(x)", 9),
    ],
)
def test_attribute_forms(node, opset):
    check(f"y = {node}", {"x": X}, opset=opset)


@pytest.mark.parametrize("shape", [(0, -1), (0, 0, 2, 2), (4, 0, -1)])
def test_reshape_copies_zeros(shape):
    check_lists("y = Reshape(x, s)", {"x": X}, {"s": ints(*shape)})


def test_reshape_copies_a_zero_of_an_empty_input():
    check_lists("y = Reshape(x, s)", {"x": seeded((3, 0, 4))}, {"s": ints(0, 0, 2, 2)})


@pytest.mark.parametrize("source", ["x", "other"])
def test_reshape_to_a_computed_shape(source):
    nodes = f"""s = Shape({source})  n = Gather(s, zero)  b = Unsqueeze(n, first)
        m = Slice(s, second, third)  t = Concat<axis = 0>(b, m, rest)  y = Reshape(x, t)"""
    lists = {"zero": np.int64(0), "first": ints(0), "second": ints(1), "third": ints(2)}
    check(nodes, {"x": X, "other": seeded((2, 3))}, lists | {"rest": ints(-1, 2)})


@pytest.mark.parametrize("shape", [(2, 5), (4, 0, 0, 0)])
def test_reshape_refuses_a_shape_that_does_not_fit(shape):
    inputs = {"x": X, "s": ints(*shape)}
    with pytest.raises(RefusedError, match=r"cannot reshape|axis to copy"):
        run(model_of("y = Reshape(x, s)", inputs, is_dynamic=True), inputs.values())


def test_known_extents_survive_a_shape_that_is_partly_open():
    # Squeeze needs every extent to know its rank, and Tile is read for that rank.
    nodes = """s = Shape<end = 1>(x)  t = Concat<axis = 0>(s, rest)  r = Reshape(x, t)
        u = Shape(r)  v = Slice(u, one, end)  w = ConstantOfShape(v)
        z = Squeeze(w)  y = Tile(z, two)"""
    lists = {"rest": ints(1, 12), "one": ints(1), "end": ints(9), "two": ints(2)}
    check(nodes, {"x": X}, lists)


def test_split():
    check("a, b = Split<axis = 1, split = [1, 2]>(x)", {"x": X}, outputs="a b", opset=7)
    check("a, b = Split<axis = -1>(x)", {"x": X}, outputs="a b", opset=13)
    check("a, b = Split<axis = 1, num_outputs = 2>(x)", {"x": X}, outputs="a b")
    check_lists("a, b = Split<axis = 2>(x, s)", {"x": X}, {"s": ints(4, 0)}, outputs="a b")


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("sizes", [(1, 2), (5, -1)])
def test_split_refuses_sizes_that_do_not_add_up(sizes, is_dynamic):
    nodes = "y, z = Split<axis = 2>(x, s)"
    with pytest.raises(RefusedError, match="must add up"):
        run(model_of(nodes, {"x": X}, {"s": ints(*sizes)}, is_dynamic=is_dynamic), [X])


@pytest.mark.parametrize(
    ("shape", "repeats"),
    [
        ((2, 1, 3), (2, 3, 1)),
        ((2, 3), (0, 2)),
        ((2, 1, 2, 1, 1, 1, 1, 3), (2, 2, 1, 1, 1, 1, 1, 2)),
    ],
)
def test_tile(shape, repeats):
    check_lists("y = Tile(x, r)", {"x": seeded(shape, "int16")}, {"r": ints(*repeats)})


@pytest.mark.parametrize("mode", ["edge", "reflect", "wrap"])
def test_pad_crops_first_and_may_exceed_the_axis(mode):
    expected = np.pad(X[:, :, 1:], [(0, 0), (7, 1), (0, 8)], mode)
    lists = {"p": ints(-1, 7, 8, 1), "a": ints(-1, 1)}
    check_lists(f'y = Pad<mode = "{mode}">(x, p, "", a)', {"x": X}, lists, expected=[expected])


def test_pad_refuses_to_crop_more_than_there_is():
    with pytest.raises(RefusedError, match="negative pads must fit"):
        run(model_of("y = Pad(x, p)", {"x": X}, {"p": ints(0, -2, 0, 0, -2, 0)}), [X])


def test_center_crop_pad():
    check_lists("y = CenterCropPad<axes = [-1, 1]>(x, s)", {"x": X}, {"s": ints(1, 6)})


@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_blocks(mode):
    to_space = f'DepthToSpace<blocksize = 2, mode = "{mode}">'
    check(f"y = {to_space}(x)", {"x": IMAGE})
    back = f's = {to_space}(x)  y = SpaceToDepth<blocksize = 2, mode = "{mode}">(s)'
    check(back, {"x": IMAGE}, expected=[IMAGE], opset=28)


@pytest.mark.parametrize(
    ("form", "codes", "words"),
    [
        ("bits = 3", range(8), np.uint8([136, 198, 250])),
        ("bits = 5, axis = 0", [[1, 31], [2, 0], [3, 16]], np.uint8([[65, 31], [12, 64]])),
        ("bits = 5", [1, 2, 3], np.uint32([3137])),
        ("radix = 3, group_size = 5", [0, 1, 2, 0, 1, 1, 2], np.uint8([102, 7])),
    ],
)
def test_pack_and_unpack(form, codes, words):
    codes = np.uint8(codes)
    kind = 2 if words.dtype == "uint8" else 12
    check(f"y = Pack<{form}, output_type = {kind}>(x)", {"x": codes}, expected=[words], opset=29)
    count = {"n": np.int64(len(codes))}
    check_lists(f"y = Unpack<{form}>(x, n)", {"x": words}, count, expected=[codes], opset=29)


def test_eye_like():
    check("y = EyeLike<k = -1, dtype = 7>(x)", {"x": X[0]})


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_one_hot(axis):
    lists = {"d": ints(3), "v": ints(-5, 7)}
    check_lists(f"y = OneHot<axis = {axis}>(x, d, v)", {"x": ints([0, -1], [3, -4])}, lists)


def test_reverse_sequence():
    check_lists("y = ReverseSequence(x, n)", {"x": X}, {"n": ints(2, 0, 1)})
    with pytest.raises(RefusedError, match="out of range"):
        run(model_of("y = ReverseSequence(x, n)", {"x": X}, {"n": ints(3, 0, 1)}), [X])


def test_compress_to_nothing():
    check_lists("y = Compress<axis = 1>(x, c)", {"x": X}, {"c": np.zeros(2, bool)})


def test_tensor_scatter_wraps_or_refuses():
    inputs = {"x": X, "u": seeded((2, 2, 4)), "w": ints(0, 2)}
    expected = X.copy()
    expected[0, [0, 1]], expected[1, [2, 0]] = inputs["u"]
    check('y = TensorScatter<mode = "circular">(x, u, w)', inputs, expected=[expected], opset=24)
    with pytest.raises(RefusedError, match="out of range"):
        run(model_of("y = TensorScatter(x, u, w)", inputs, opset=24), inputs.values())


def test_top_k():
    check("y, i = TopK<k = 2, axis = 1>(x)", {"x": X}, outputs="y i", opset=7)
    ties = {"x": seeded((3, 40), "int32") % 4}
    check_lists("y, i = TopK<largest = 0>(x, k)", ties, {"k": ints(15)}, outputs="y i")


def test_unique_along_an_axis():
    x = seeded((2, 2, 9), "int64") % 2
    expected = np.unique(x, True, True, True, axis=2)
    check("y, f, i, c = Unique<axis = -1>(x)", {"x": x}, expected=expected, outputs="y f i c")


@pytest.mark.parametrize("form", [0, 1])
def test_non_max_suppression(form):
    inputs = {"b": np.abs(seeded((2, 60, 4))), "s": seeded((2, 3, 60))}
    lists = {"n": ints(9), "o": np.float32([0.2]), "t": np.float32([-0.5])}
    check_lists(f"y = NonMaxSuppression<center_point_box = {form}>(b, s, n, o, t)", inputs, lists)
    model = model_of("y = NonMaxSuppression(b, s)", inputs)
    expect(model, inputs.values(), [np.zeros((0, 3), "int64")])


@pytest.mark.parametrize("axis", [1, 2])
@pytest.mark.parametrize("names", ["e, x", "x, e, x", "e, e, x"])
def test_concat_passes_over_an_empty_operand_of_other_extents(axis, names):
    inputs = {"e": np.zeros((0, 0, 0), "float32"), "x": seeded((2, 3, 4))}
    expected = np.concatenate([inputs["x"]] * names.count("x"), axis)
    check(f"y = Concat<axis={axis}>({names})", inputs, expected=[expected])
