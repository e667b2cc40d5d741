// The functions of Faster R-CNN and its kin. Their boxes hold their last pixels: one from 3 to 5 is
// 3 wide.

#include <cmath>
#include <limits>

#include "arm_compute/detail/regions.h"
#include "arm_compute/runtime/CPP/CPPFunctions.h"
#include "arm_compute/src/images.hpp"
#include "arm_compute/src/operands.hpp"
#include "arm_compute/src/suppression.hpp"

namespace arm_compute::detail {
namespace {

/// The encoding of the boxes that go with quantized scores.
Encoding eighths_of_pixels() { return {DType::u16, Quantization(0.125F, 0)}; }

/// `boxes [R, 4]` and `deltas [R, classes, 4]` give [R, classes, 4].
Term transformed_boxes(Builder& builder, const Term& boxes, const Term& deltas,
                       const BoundingBoxTransformInfo& info) {
  require(info.scale() > 0, "the scale must be positive, not {}", info.scale());
  const std::array<float, 4> divisors = info.weights();
  const Term moves = deltas / float_list(builder, {divisors.begin(), divisors.end()});
  const Term corners = (boxes / info.scale()).unsqueeze({1});
  const Term first = corners.slice(2, 0, 2);
  const Term sizes = corners.slice(2, 2) - first + 1;
  const Term centers = moves.slice(2, 0, 2) * sizes + (first + sizes * 0.5);
  const Term growth = moves.slice(2, 2).min(moves.like(info.bbox_xform_clip()));
  const Term reach = growth.then(UnaryKind::exp) * sizes * 0.5;
  const Term moved = compose::concat(
      {centers - reach, centers + reach - (info.correct_transform_coords() ? 1 : 0)}, 2);

  const float right = std::floor(info.img_width() / info.scale() + 0.5F) - 1;
  const float bottom = std::floor(info.img_height() / info.scale() + 0.5F) - 1;
  const Term inside =
      moved.min(float_list(builder, {right, bottom, right, bottom})).max(moved.like(0));
  return info.apply_scale() ? inside * info.scale() : inside;
}

/// Each of `anchors [A, 4]` at each pixel of a plane, as [height * width * A, 4].
Term anchors_everywhere(Builder& builder, const Term& anchors, std::int64_t height,
                        std::int64_t width, float stride) {
  const Term shifts =
      counted(anchors, width, 2).real() * float_list(builder, {stride, 0, stride, 0}) +
      counted(anchors, height, 3).real() * float_list(builder, {0, stride, 0, stride});
  return (anchors + shifts).reshape({-1, 4});
}

Term softened(const Term& scores, const Term& overlap, const BoxNMSLimitInfo& info) {
  const Term is_close = overlap > info.nms();
  switch (info.soft_nms_method()) {
    case NMSType::LINEAR: return is_close.select(scores * (1 - overlap), scores);
    case NMSType::ORIGINAL: return is_close.select(scores.like(0), scores);
    case NMSType::GAUSSIAN:
      require(info.soft_nms_sigma() > 0, "sigma must be positive, not {}", info.soft_nms_sigma());
      return scores * (-(overlap * overlap) / info.soft_nms_sigma()).then(UnaryKind::exp);
  }
  throw BadInput("there is no such kind of soft suppression");
}

/// Compute Library applies its least size to a box's intersection with each chosen one.
Term meets_widely(const Meeting& meeting, const BoxNMSLimitInfo& info) {
  return (meeting.width >= info.min_size()) & (meeting.height >= info.min_size()) &
         (meeting.left + meeting.width * 0.5 < info.im_width()) &
         (meeting.top + meeting.height * 0.5 < info.im_height());
}

/// `boxes` is [images, classes, B, 4], and `scores` is [images, classes, B].
Survivors limited_boxes(Builder& builder, const Term& boxes, const Term& scores,
                        const BoxNMSLimitInfo& info) {
  const std::int64_t limit = info.detections_per_im() > 0 ? info.detections_per_im() : INT64_MAX;
  Suppression rules = {limit, info.nms()};
  if (info.soft_nms_enabled()) {
    rules.most_overlap = std::numeric_limits<float>::infinity();
    rules.rescore = [&](const Term& waiting, const Meeting& meeting) {
      const Term lower = softened(waiting, meeting.overlap, info);
      return out_unless(lower >= info.soft_nms_min_score_thres(), lower);
    };
  } else if (info.suppress_size()) {
    rules.rescore = [&](const Term& waiting, const Meeting& meeting) {
      return out_unless(meets_widely(meeting, info), waiting);
    };
  }
  const std::int64_t count = scores.known_extent(2);
  const Term edges = (boxes + float_list(builder, {0, 0, 1, 1})).reshape({-1, count, 4});
  const Term lines = out_unless(scores > info.score_thresh(), scores).reshape({-1, count});
  const Term kept = suppressed(edges, lines, rules);
  return best_of_each_image(kept.reshape(ints_of(scores.known_shape())), limit);
}

/// Whether each of `count` boxes belongs to each image, as [images, 1, count].
Term images_of_boxes(const Term& splits, std::int64_t count) {
  const Term sizes = splits.real().then(UnaryKind::round).cast(DType::i64);
  const Term total = sizes.reduce(ReduceKind::sum, {0}, true);
  const Term ends = compose::checked(sizes.then(Accumulate{}), (sizes >= 0) & (total <= count),
                                     "the splits must not be negative, nor exceed the boxes");
  const Term boxes = counted(splits, count);
  return (boxes >= (ends - sizes).unsqueeze({1, 2})) & (boxes < ends.unsqueeze({1, 2}));
}

/// The extent that an output has been given along a dimension, or else `fallback`.
std::int64_t rows_planned(Builder& builder, Out output, const std::string& role, size_t dimension,
                          std::int64_t fallback) {
  const ITensorInfo& given = builder.planned(output, role);
  const auto rows = static_cast<std::int64_t>(given.dimension(dimension));
  return rows > 0 ? rows : fallback;
}

}  // namespace

void build_BoundingBoxTransform(Builder& builder, In boxes, Out output, In deltas,
                                const BoundingBoxTransformInfo& info) {
  builder.fix_quantization();
  const Term corners =
      typed_input(builder, boxes, "boxes", 2, {DataType::F32, DataType::F16, DataType::QASYMM16});
  const DataType type = builder.info(boxes, "boxes").data_type();
  const Term moves = typed_input(builder, deltas, "deltas", 2,
                                 {type == DataType::QASYMM16 ? DataType::QASYMM8 : type});
  const std::int64_t count = corners.known_extent(0);
  require(corners.known_extent(1) == 4, "boxes must be (4,count)");
  require(moves.known_extent(0) == count && moves.known_extent(1) % 4 == 0,
          "deltas must be (4 * classes,{})", count);
  const Term moved =
      transformed_boxes(builder, corners.real(), moves.real().reshape({count, -1, 4}), info);
  write_like(builder, output, moved.reshape({count, -1}), corners.encoding());
}

void build_GenerateProposalsLayer(Builder& builder, In scores, In deltas, In anchors, Out proposals,
                                  Out proposal_scores, Out count,
                                  const GenerateProposalsInfo& info) {
  builder.fix_quantization();
  builder.keep_output_layouts();
  const Term given =
      typed_input(builder, scores, "scores", 4, {DataType::F32, DataType::F16, DataType::QASYMM8});
  const DataType type = builder.info(scores, "scores").data_type();
  const DataLayout layout = builder.info(scores, "scores").data_layout();
  const bool is_quantized = type == DataType::QASYMM8;
  const bool is_first = is_channels_first(layout);
  const Term plane = to_channels_last(given.real(), is_first);
  const Term moves =
      to_channels_last(typed_input(builder, deltas, "deltas", 4, {type}).real(), is_first);
  const Term shapes =
      typed_input(builder, anchors, "anchors", 2, {is_quantized ? DataType::QSYMM16 : type});
  const Shape shape = plane.known_shape();
  require(shape[0] == 1, "scores must be of one image, not {}", shape[0]);
  require(builder.info(deltas, "deltas").data_layout() == layout &&
              moves.known_shape() == Shape{1, shape[1], shape[2], 4 * shape[3]},
          "deltas must have the layout and the plane of the scores, and 4 times their channels");
  require(info.values_per_roi() == 4 && shapes.known_shape() == Shape{shape[3], 4},
          "anchors must be (4,{})", shape[3]);
  require(info.spatial_scale() > 0 && info.pre_nms_topN() > 0 && info.post_nms_topN() > 0,
          "the spatial scale and the numbers of proposals must be positive");

  const Encoding box_encoding = is_quantized ? eighths_of_pixels() : given.encoding();
  Term starts =
      anchors_everywhere(builder, shapes.real(), shape[1], shape[2], 1 / info.spatial_scale());
  if (is_quantized) starts = starts.as(shapes.encoding()).real();
  Term boxes = transformed_boxes(builder, starts, moves.reshape({-1, 1, 4}),
                                 {info.im_width(), info.im_height(), 1});
  if (is_quantized) boxes = boxes.as(box_encoding).real();

  const int limit = static_cast<int>(std::min<std::int64_t>(
      std::min(info.pre_nms_topN(), info.post_nms_topN()), shape.elements()));
  const Survivors best =
      limited_boxes(builder, boxes.reshape({1, 1, -1, 4}), plane.reshape({1, 1, -1}),
                    {0, info.nms_thres(), limit, false, NMSType::LINEAR, 0, 0, true,
                     info.min_size() * info.im_scale(), info.im_width(), info.im_height()});
  const Term regions = boxes.reshape({-1, 4}).then(Gather{}, {best.boxes}).then(Pad{{0, 0, 1, 0}});
  const auto write = [&](Out output, const Term& table, const Encoding& like, const char* role) {
    const std::int64_t rows = rows_planned(builder, output, role, table.rank() - 1, limit);
    require(rows >= limit, "{} must have room for {} proposals", role, limit);
    write_like(builder, output, with_rows(best.zeroed(table), rows), like, role);
  };
  write(proposals, regions, box_encoding, "proposals");
  write(proposal_scores, best.scores, given.encoding(), "proposal scores");
  builder.output_as(count, best.count().cast(DType::u32), DataType::U32, {}, "count");
}

void build_BoxWithNonMaximaSuppressionLimit(Builder& builder, In scores, In boxes, In splits,
                                            Out kept_scores, Out kept_boxes, Out kept_classes,
                                            Out kept_by_image, Out kept, Out kept_by_class,
                                            const BoxNMSLimitInfo& info) {
  builder.fix_quantization();
  const Term given =
      typed_input(builder, scores, "scores", 2,
                  {DataType::F32, DataType::F16, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const DataType type = builder.info(scores, "scores").data_type();
  const Term corners = typed_input(builder, boxes, "boxes", 2,
                                   {is_data_type_quantized(type) ? DataType::QASYMM16 : type});
  const std::int64_t count = given.known_extent(0);
  const std::int64_t classes = given.known_extent(1);
  require(corners.known_shape() == Shape{count, 4 * classes}, "boxes must be ({},{})", 4 * classes,
          count);

  // Each image gets a line for each class, in which the boxes of other images are out.
  const std::int64_t first_class = classes > 1 ? 1 : 0;
  Term lines = given.real().slice(1, first_class).transpose({1, 0}).unsqueeze({0});
  if (splits) {
    lines = out_unless(images_of_boxes(typed_input(builder, splits, "splits", 1, {type}), count),
                       lines);
  }
  const std::int64_t images = lines.known_extent(0);
  const Term all_boxes = corners.real()
                             .reshape({count, classes, 4})
                             .slice(1, first_class)
                             .transpose({1, 0, 2})
                             .then(Broadcast{{images, 1, 1, 1}});
  const Survivors best = limited_boxes(builder, all_boxes, lines, info);

  const std::int64_t rows =
      rows_planned(builder, kept_scores, "kept scores", 0, best.scores.known_extent(0));
  const Term labels = compose::checked(best.classes + first_class, best.count() <= rows,
                                       "the outputs must have room for every box that is kept");
  // Whole numbers do not take after the scale of the scores.
  const Encoding whole = encoding_of(type, {});
  const auto write = [&](Out output, const Term& table, const Encoding& like, const char* role) {
    write_like(builder, output, with_rows(best.zeroed(table.real()), rows), like, role);
  };
  write(kept_scores, best.scores, given.encoding(), "kept scores");
  write(kept_boxes, all_boxes.reshape({-1, 4}).then(Gather{}, {best.boxes}), corners.encoding(),
        "kept boxes");
  write(kept_classes, labels, whole, "kept classes");
  if (kept) write(kept, best.boxes % count, whole, "kept indices");

  const Term is_counted =
      (best.images * classes + labels == counted(given, images * classes, 1)) & best.is_real;
  const Term by_class =
      is_counted.cast(DType::i32).reduce(ReduceKind::sum, {1}).reshape({images, classes});
  if (kept_by_image) {
    write_like(builder, kept_by_image, by_class.reduce(ReduceKind::sum, {1}), whole,
               "image counts");
  }
  if (kept_by_class) {
    builder.output_as(kept_by_class, by_class.cast(DType::u32), DataType::U32, {}, "class counts");
  }
}

}  // namespace arm_compute::detail
