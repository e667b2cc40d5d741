import numpy as np
import pytest

from running import RefusedError, run, seeded
from tflite_models import Operand, check, constant, model_of, options_of, result

X = seeded((3, 4, 5))


def given(values):
    return np.asarray(values, "int32")


both_ways = pytest.mark.parametrize("listed", [constant, given])


@both_ways
@pytest.mark.parametrize("builtin", ["ARG_MAX", "ARG_MIN"])
@pytest.mark.parametrize("index_type", ["int32", "int64"])
def test_arg_extreme(listed, builtin, index_type):
    table = "ArgMaxOptions" if builtin == "ARG_MAX" else "ArgMinOptions"
    options = options_of(table, outputType=2 if index_type == "int32" else 4)
    check(builtin, [X, listed([-2])], [result(index_type)], options)


@both_ways
def test_slice(listed):
    check("SLICE", [X, listed([1, 0, 2]), listed([2, -1, 1])])
    with pytest.raises(RefusedError, match="fit"):
        run(*model_of("SLICE", [X, listed([1, 0, 2]), listed([3, 1, 1])], [result()]))


@both_ways
@pytest.mark.parametrize(
    "masks",
    [
        {},
        {"beginMask": 1, "endMask": 2},
        {"shrinkAxisMask": 1},
        {"shrinkAxisMask": 1, "beginMask": 1},
        {"newAxisMask": 1},
        {"ellipsisMask": 1},
    ],
)
def test_strided_slice(listed, masks):
    bounds = [listed([1, -1]), listed([9, 0]), listed([1, -2])]
    check("STRIDED_SLICE", [X, *bounds], options=options_of("StridedSliceOptions", **masks))


@both_ways
def test_strided_slice_ends_at_an_offset(listed):
    bounds = [listed([1, 1, 0]), listed([2, 2, 3]), listed([1, 1, 1])]
    check("STRIDED_SLICE", [X, *bounds], options=options_of("StridedSliceOptions", offset=True))


@both_ways
def test_scatter_nd_adds_duplicates(listed):
    check("SCATTER_ND", [given([[1], [3], [1]]), X, listed([6, 4, 5])])


@pytest.mark.parametrize("builtin", ["MUL", "DIV", "SQUARED_DIFFERENCE"])
def test_arithmetic(builtin):
    check(builtin, [X, seeded((4, 1))])
    check(builtin, [given([7, -7, 100]), constant(2)], [result("int32")])


def test_quantized_multiplication():
    a = Operand(seeded((4, 5), "int8"), scales=(0.1,), zero_points=(3,))
    b = Operand(seeded((5,), "int8"), scales=(0.02,), zero_points=(-9,))
    check("MUL", [a, b], [result("int8", scales=(0.3,))], steps=1)
