"""TFLite's operators that move, gather and order elements."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from running import RefusedError, expect, run, seeded
from tflite_models import (
    Operand,
    check,
    constant,
    model_of,
    options_of,
    packed,
    peer_results,
    result,
)

X = seeded((2, 3, 4))
BYTES = {"scales": (0.1,), "zero_points": (5,)}
INT = result("int32")


def ints(*values):
    return np.array(values, "int32")


@pytest.fixture(params=["constant", "input"])
def listed(request):
    """Makes an int32 operand that is known when loading, or only when running."""
    return lambda values: Operand(np.array(values, "int32"), request.param == "constant")


def test_pack_and_unpack():
    x = seeded((2, 3), "int64")
    check("PACK", [x, -x], [result("int64")], options_of("PackOptions", valuesCount=2, axis=-2))
    check("UNPACK", [X], [result()] * 3, options_of("UnpackOptions", num=3, axis=-2))


def test_split(listed):
    check("SPLIT", [listed(-1), X], [result()] * 2, options_of("SplitOptions", numSplits=2))
    options = options_of("SplitVOptions", numSplits=3)
    check("SPLIT_V", [X, listed([1, -1, 1]), listed(2)], [result()] * 3, options)
    with pytest.raises(RefusedError, match="must add up"):
        run(
            *model_of(
                "SPLIT", [listed(2), X], [result()] * 3, options_of("SplitOptions", numSplits=3)
            )
        )


def test_sources(listed):
    check("FILL", [listed([2, 3]), np.array(True)], [result("bool")])
    check("RANGE", [listed(7), listed(-3), listed(-4)], [INT])
    check("TILE", [X, listed([2, 1, 3])])
    check("BROADCAST_ARGS", [listed([2, 1, 3]), listed([0, 1])], [INT])
    check("RANK", [X], [INT])
    with pytest.raises(RefusedError, match="must broadcast"):
        run(*model_of("BROADCAST_ARGS", [listed([2]), listed([3])], [INT]))


def test_reverse(listed):
    check("REVERSE_V2", [X, listed([1, 2])])
    options = options_of("ReverseSequenceOptions", seqDim=0, batchDim=2)
    check("REVERSE_SEQUENCE", [X, listed([2, 1, 0, 2])], options=options)


def test_batch_blocks(listed):
    x = Operand(seeded((4, 5, 3), "int8"), **BYTES)
    check("SPACE_TO_BATCH_ND", [x, listed([4]), listed([[1, 2]])], [result("int8", **BYTES)])
    check("BATCH_TO_SPACE_ND", [seeded((12, 2, 3, 2)), listed([2, 3]), listed([[0, 1], [2, 1]])])


def test_dilate(listed):
    check("DILATE", [X, listed([2, 1, 3]), constant(7, "float32")])


def test_diagonals():
    check("MATRIX_DIAG", [seeded((2, 3), "int8")], [result("int8")])
    check("MATRIX_SET_DIAG", [X, seeded((2, 3))])
    check("MATRIX_SET_DIAG", [seeded((4, 2)), seeded((2,))])


def test_gather():
    options = options_of("GatherOptions", axis=-1, batchDims=-1)
    check("GATHER", [X, np.int16([[0, 3], [2, 2]])], options=options)
    with pytest.raises(RefusedError, match="index -1"):
        run(*model_of("GATHER", [X, ints(-1)], [result()]))


def test_one_hot(listed):
    operands = [ints([0, -1], [2, 3]), listed(3), np.array(True), np.array(False)]
    check("ONE_HOT", operands, [result("bool")], options_of("OneHotOptions", axis=1))


@pytest.mark.parametrize(
    "table",
    [
        constant(seeded((4, 2, 3)), "float32"),
        constant(seeded((4, 6), "int8"), "int8", scales=(0.5,)),
        constant(seeded((4, 6), "uint8"), "uint8", scales=(0.5,)),
        constant(seeded((4, 2, 3), "int8"), "int8", scales=(0.1, 0.2, 0.3, 0.4)),
    ],
)
def test_embedding_lookup(table):
    check("EMBEDDING_LOOKUP", [ints(3, 0, 3), table])


def test_embedding_lookup_with_blocks():
    ids, table, scales = ints(3, 0), seeded((4, 64), "int8"), np.abs(seeded((4, 2), "float16"))
    operands = [ids, constant(table, "int8"), constant(scales, "float16")]
    model, inputs = model_of("EMBEDDING_LOOKUP", operands, [result()])
    tree = schema.ModelT.InitFromPackedBuf(model)
    tree.subgraphs[0].operators[0].inputs = [0, 1]
    tree.subgraphs[0].tensors[1].quantization = options_of(
        "QuantizationParameters",
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=options_of("BlockwiseQuantization", scales=2, zeroPoints=-1, blockSize=32),
    )
    expect(packed(tree), inputs, [(table * np.float32(scales).repeat(32, 1))[ids]])


@pytest.mark.parametrize("combiner", [0, 1, 2])
def test_embedding_lookup_sparse(combiner):
    operands = [ints(1, 0, 1), ints([0, 0], [2, 0], [2, 1]), ints(3, 2), np.float32([1, 2, 4]), X]
    options = options_of("EmbeddingLookupSparseOptions", combiner=combiner)
    check("EMBEDDING_LOOKUP_SPARSE", operands, options=options)


def test_hashtable_lookup():
    operands = [np.arange(-3, 12, dtype="int32"), ints(-2, 0, 1, 7, 9), seeded((5, 2))]
    check("HASHTABLE_LOOKUP", operands, [result(), result("uint8")])


@pytest.mark.parametrize(("shape", "start"), [((1, 2, 2), (5, -1, 1)), ((2, 1, 4), (1, 2, 3))])
def test_dynamic_update_slice(shape, start, listed):
    check("DYNAMIC_UPDATE_SLICE", [X, seeded(shape), listed(start)])


def test_sparse_to_dense(listed):
    options = options_of("SparseToDenseOptions")
    fill = np.array(-1, "int32")
    check(
        "SPARSE_TO_DENSE", [ints([0, 1], [1, 2]), listed([2, 3]), ints(4, 5), fill], [INT], options
    )
    check("SPARSE_TO_DENSE", [ints(0, 3), listed([5]), listed(8), fill], [INT], options)


def test_segment_sum(listed):
    check("SEGMENT_SUM", [seeded((4, 3)), listed([0, 0, 1, 2])])


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("kind", ["SUM", "PROD", "MAX", "MIN"])
def test_unsorted_segments(kind, dtype):
    operands = [(X * 9).astype(dtype), ints([2, 0, -1], [0, 2, 2]), constant(4)]
    check(f"UNSORTED_SEGMENT_{kind}", operands, [result(dtype)])


def test_a_segment_must_exist():
    with pytest.raises(RefusedError, match="below the number of segments"):
        run(*model_of("UNSORTED_SEGMENT_SUM", [X, ints(0, 2), constant(2)], [result()]))


def test_top_k_and_unique(listed):
    check("TOPK_V2", [seeded((2, 30), "int32") % 5, listed(9)], [INT, INT])
    options = options_of("UniqueOptions", idxOutType=schema.TensorType.INT32)
    check("UNIQUE", [seeded((30,), "int32") % 7], [INT, INT], options)


@pytest.mark.parametrize("sigma", [None, 0, 0.3])
def test_non_max_suppression(sigma, listed):
    limits = [constant(value, "float32") for value in (0.4, 0.1, sigma) if value is not None]
    operands = [seeded((40, 4)), seeded((40,)), listed(30), *limits]
    if sigma is None:
        check("NON_MAX_SUPPRESSION_V4", operands, [INT, INT])
    else:
        check("NON_MAX_SUPPRESSION_V5", operands, [INT, result(), INT])


def test_an_overlap_that_equals_the_threshold_suppresses():
    boxes = np.float32([[0, 0, 1, 2], [0, 0, 1, 1]])
    operands = [
        boxes,
        np.float32([2, 1]),
        constant(2),
        constant(0.5, "float32"),
        constant(0, "float32"),
    ]
    check("NON_MAX_SUPPRESSION_V4", operands, [INT, INT])


def detector(dtype, **changes):
    codes, scores = seeded((1, 50, 6), dtype), seeded((1, 50, 4), dtype)
    anchors = np.abs(seeded((50, 4), dtype))
    operands = [Operand(codes), Operand(scores), Operand(anchors, True)]
    if dtype == "uint8":
        for operand, zero_point in zip(operands, (128, 0, 0), strict=True):
            operand.scales, operand.zero_points = (1 / 128,), (zero_point,)
    model, inputs = model_of("CUSTOM", operands, [result()] * 4)
    options = {"num_classes": 3, "max_detections": 12, "max_classes_per_detection": 1}
    options |= {"nms_score_threshold": 0.5, "nms_iou_threshold": 0.3}
    options |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    tree = schema.ModelT.InitFromPackedBuf(model)
    tree.operatorCodes[0].customCode = "TFLite_Detection_PostProcess"
    tree.subgraphs[0].operators[0].customOptions = list(flexbuffers.Dumps(options | changes))
    return packed(tree), inputs


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"num_classes": 4, "max_classes_per_detection": 2},
        {"use_regular_nms": True},
        {"use_regular_nms": True, "detections_per_class": 2},
        {"use_regular_nms": True, "nms_score_threshold": 9.0},
    ],
)
def test_detection_post_process(dtype, changes):
    model, inputs = detector(dtype, **changes)
    expected = peer_results(model, inputs)
    for array in expected[:3]:  # LiteRT may leave the places after its detections unwritten
        array[:, int(expected[3][0]) * changes.get("max_classes_per_detection", 1) :] = 0
    expect(model, inputs, expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"max_detections": 2**31}, "must be from 1"), ({"num_classes": 2}, "must have 2 scores")],
)
def test_detection_options_must_make_sense(changes, message):
    with pytest.raises(RefusedError, match=message):
        run(*detector("float32", **changes))
