// The functions of single-shot detectors.

#include "compose/detection.hpp"

#include <cmath>

#include "arm_compute/runtime/CPP/CPPFunctions.h"
#include "arm_compute/src/images.hpp"
#include "arm_compute/src/operands.hpp"
#include "arm_compute/src/suppression.hpp"

namespace arm_compute::detail {
namespace {

/// The corners of one pixel's prior boxes, around its centre.
std::vector<float> prior_corners(const PriorBoxLayerInfo& info) {
  const std::vector<float> least = info.min_sizes();
  const std::vector<float> most = info.max_sizes();
  require(!least.empty(), "there must be a least size");
  require(most.empty() || most.size() == least.size(),
          "there are {} least sizes, but {} greatest ones", least.size(), most.size());
  std::vector<float> corners;
  const auto add = [&](float width, float height) {
    corners.insert(corners.end(), {-width / 2, -height / 2, width / 2, height / 2});
  };
  for (size_t i = 0; i < least.size(); ++i) {
    add(least[i], least[i]);
    if (!most.empty()) {
      require(most[i] >= least[i], "the greatest size {} is below the least, {}", most[i],
              least[i]);
      add(std::sqrt(least[i] * most[i]), std::sqrt(least[i] * most[i]));
    }
    for (const float ratio : info.aspect_ratios()) {
      require(ratio >= 0, "an aspect ratio must not be negative, and one is {}", ratio);
      if (ratio != 1) add(least[i] * std::sqrt(ratio), least[i] / std::sqrt(ratio));
    }
  }
  return corners;
}

/// `codes [N, classes or 1, B, 4]` say how boxes differ from `priors [2, B, 4]`.
Term decoded_priors(const Term& codes, const Term& priors, const DetectionOutputLayerInfo& info) {
  const Term corners = priors.slice(0, 0, 1);
  const Term moves = info.variance_encoded_in_target() ? codes : codes * priors.slice(0, 1);
  const Term first = corners.slice(2, 0, 2);
  const Term last = corners.slice(2, 2);
  const Term sizes = last - first;
  switch (info.code_type()) {
    case DetectionOutputLayerCodeType::CORNER: return corners + moves;
    case DetectionOutputLayerCodeType::CORNER_SIZE:
      return corners + moves * compose::concat({sizes, sizes}, 2);
    case DetectionOutputLayerCodeType::CENTER_SIZE: {
      const Term centers = moves.slice(3, 0, 2) * sizes + (first + last) * 0.5;
      const Term reach = moves.slice(3, 2).then(UnaryKind::exp) * sizes * 0.5;
      return compose::concat({centers - reach, centers + reach}, 3);
    }
    default: throw Unsupported("the code type must be CORNER, CORNER_SIZE or CENTER_SIZE");
  }
}

}  // namespace

void build_PriorBoxLayer(Builder& builder, In features, In image, Out output,
                         const PriorBoxLayerInfo& info) {
  require_type_among(builder, features, "features", {DataType::F32});
  require_type_among(builder, image, "image", {DataType::F32});
  const ITensorInfo& plane = builder.info(features, "features");
  const ITensorInfo& whole = builder.info(image, "image");
  require(plane.data_layout() == whole.data_layout(), "the inputs must have one layout");
  const std::vector<float> variances = info.variances();
  require(variances.size() == 1 || variances.size() == 4, "there must be 1 or 4 variances, not {}",
          variances.size());
  require(info.steps()[0] >= 0 && info.steps()[1] >= 0, "a step must not be negative");

  const auto width = static_cast<std::int64_t>(plane.dimension(DataLayoutDimension::WIDTH));
  const auto height = static_cast<std::int64_t>(plane.dimension(DataLayoutDimension::HEIGHT));
  const bool has_size = info.img_size().x != 0 && info.img_size().y != 0;
  const auto side = [&](int32_t given, DataLayoutDimension which) {
    return has_size ? static_cast<float>(given) : static_cast<float>(whole.dimension(which));
  };
  const float right = side(info.img_size().x, DataLayoutDimension::WIDTH);
  const float bottom = side(info.img_size().y, DataLayoutDimension::HEIGHT);
  const bool has_steps = info.steps()[0] != 0 && info.steps()[1] != 0;
  const float across = has_steps ? info.steps()[0] : right / static_cast<float>(width);
  const float down = has_steps ? info.steps()[1] : bottom / static_cast<float>(height);

  const Term corners = float_list(builder, prior_corners(info)).reshape({-1, 4});
  const Term centers = (counted(corners, width, 2).real() + info.offset()) *
                           float_list(builder, {across, 0, across, 0}) +
                       (counted(corners, height, 3).real() + info.offset()) *
                           float_list(builder, {0, down, 0, down});
  Term boxes = (centers + corners) / float_list(builder, {right, bottom, right, bottom});
  if (info.clip()) boxes = boxes.then(UnaryKind::clamp, 0, 1);
  const Term spread = float_list(builder, variances).then(Broadcast{ints_of(boxes.known_shape())});
  builder.output(output, compose::concat({boxes, spread}).reshape({2, -1}));
}

void build_detection_output(Builder& builder, In codes, In scores, In priors, Out output, Out count,
                            const DetectionOutputLayerInfo& info) {
  const Term moves = typed_input(builder, codes, "codes", 2, {DataType::F32});
  const Term given = typed_input(builder, scores, "scores", 2, {DataType::F32});
  const Term starts = typed_input(builder, priors, "priors", 3, {DataType::F32});
  const std::int64_t images = moves.known_extent(0);
  const std::int64_t classes = info.num_classes();
  const std::int64_t count_of_priors = starts.known_extent(2) / 4;
  require(classes > 0 && info.keep_top_k() > 0,
          "the numbers of classes and of detections to keep must be positive");
  require(info.eta() >= 0, "eta must not be negative");
  require(starts.known_extent(1) == 2 && starts.known_extent(2) % 4 == 0,
          "priors must be (4 * count,2)");
  require(moves.known_extent(1) == 4 * count_of_priors * info.num_loc_classes(),
          "codes must be ({},images)", 4 * count_of_priors * info.num_loc_classes());
  require(given.known_shape() == Shape{images, count_of_priors * classes}, "scores must be ({},{})",
          count_of_priors * classes, images);

  const Term decoded =
      decoded_priors(moves.reshape({images, count_of_priors, -1, 4}).transpose({0, 2, 1, 3}),
                     starts.slice(0, 0, 1).reshape({2, -1, 4}), info);
  const Term by_class = given.reshape({images, -1, classes}).transpose({0, 2, 1});
  const Term is_wanted = (by_class > info.confidence_threshold()) &
                         (counted(given, classes, 1) != info.background_label_id()) &
                         (counted(given, 1) < (info.top_k() == 0 ? 0 : 1));
  const std::int64_t candidates =
      info.top_k() > 0 ? std::min<std::int64_t>(info.top_k(), count_of_priors) : count_of_priors;
  const std::vector<Term> top = out_unless(is_wanted, by_class).then_all(TopK{candidates});
  const Term boxes = info.share_location()
                         ? decoded.squeeze({1}).then(Gather{.axis = 1, .batch_axes = 1}, {top[1]})
                         : decoded.then(Gather{.axis = 2, .batch_axes = 2}, {top[1]});
  const Term kept =
      suppressed(boxes.reshape({-1, candidates, 4}), top[0].reshape({-1, candidates}),
                 {info.keep_top_k(), info.nms_threshold(), std::min(info.eta(), 1.0F)});

  const Survivors best = best_of_each_image(kept.reshape({images, classes, -1}), info.keep_top_k());
  const auto column = [](const Term& list) { return list.real().unsqueeze({1}); };
  const Term table =
      compose::concat({column(best.images), column(best.classes), column(best.scores),
                       boxes.reshape({-1, 4}).then(Gather{}, {best.boxes})},
                      1);
  builder.output(output, with_rows(best.zeroed(table), images * info.keep_top_k()));
  if (count) builder.output_as(count, best.count().cast(DType::u32), DataType::U32, {}, "count");
}

void build_DetectionPostProcessLayer(Builder& builder, In codes, In scores, In anchors,
                                     Out found_boxes, Out found_classes, Out found_scores,
                                     Out count, const DetectionPostProcessLayerInfo& info) {
  builder.fix_quantization();
  const Term moves = typed_input(builder, codes, "codes", 2,
                                 {DataType::F32, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const Term given = builder.input(scores, "scores", exactly(2));
  const Term starts =
      typed_input(builder, anchors, "anchors", 2, {builder.info(codes, "codes").data_type()});
  const std::int64_t boxes = moves.known_extent(0);
  const std::int64_t rows = info.max_detections();
  const std::int64_t columns = info.max_classes_per_detection();
  const std::int64_t classes = info.num_classes();
  require(rows > 0 && columns > 0 && classes > 0,
          "the numbers of detections and of classes must be positive");
  require(moves.known_extent(1) == 4 && starts.known_shape() == Shape{boxes, 4},
          "codes and anchors must both be (4,count)");
  require(given.known_shape() == Shape{boxes, classes + 1}, "scores must be ({},{})", classes + 1,
          boxes);
  require(info.iou_threshold() > 0 && info.iou_threshold() <= 1,
          "the overlap must be above 0 and at most 1, not {}", info.iou_threshold());

  const Term corners = compose::decode_boxes(
      moves, starts,
      {info.scale_value_y(), info.scale_value_x(), info.scale_value_h(), info.scale_value_w()});
  const std::int64_t reported = info.use_regular_nms() ? 1 : std::min(columns, classes);
  const compose::Detections found =
      compose::detect(corners, given.real().slice(1, 1),
                      {.detections = rows,
                       .is_by_class = info.use_regular_nms(),
                       .detections_per_class = info.detection_per_class(),
                       .classes_per_box = reported,
                       .most_overlap = info.iou_threshold(),
                       .least_score = info.nms_score_threshold()});
  const auto write = [&](Out output, const Term& table, const Ints& shape, const char* role) {
    builder.output_as(output, with_rows(table.reshape(shape), rows * columns), DataType::F32, {},
                      role);
  };
  write(found_boxes, found.corners, {rows * reported, 4}, "found boxes");
  write(found_classes, found.classes, {rows * reported}, "found classes");
  write(found_scores, found.scores, {rows * reported}, "found scores");
  builder.output_as(count, found.count.real().reshape({1}), DataType::F32, {}, "count");
}

void build_NonMaximumSuppression(Builder& builder, In boxes, In scores, Out indices,
                                 unsigned int limit, float least_score, float most_overlap) {
  const Term corners = typed_input(builder, boxes, "boxes", 2, {DataType::F32});
  const Term given = typed_input(builder, scores, "scores", 1, {DataType::F32});
  require(corners.known_shape() == Shape{given.known_extent(0), 4}, "boxes must be (4,{})",
          given.known_extent(0));
  require(limit > 0, "the limit must be positive");
  require(least_score >= 0 && least_score <= 1 && most_overlap >= 0 && most_overlap <= 1,
          "the thresholds must be from 0 to 1, not {} and {}", least_score, most_overlap);
  const ITensorInfo& planned = builder.planned(indices, "indices");
  const auto length = static_cast<std::int64_t>(is_empty(planned) ? limit : planned.dimension(0));
  const std::int64_t most = std::min<std::int64_t>(limit, given.known_extent(0));
  require(length >= most, "indices must have room for {} boxes", most);

  // A box that runs backwards overlaps nothing, where the operator would turn it round.
  const Term first = corners.slice(1, 0, 2);
  const Term forwards = compose::concat({first, corners.slice(1, 2).max(first)}, 1);
  const compose::Chosen chosen =
      compose::suppress(forwards, given.unsqueeze({0}),
                        {Term::list(given.emitter(), {most}), given.like(most_overlap),
                         given.like(compose::bound_below(least_score))});
  const Term all = compose::to_length(chosen.boxes, Term::list(given.emitter(), {length}), -1);
  builder.output_as(indices, all.cast(DType::i32), DataType::S32, {}, "indices");
}

}  // namespace arm_compute::detail

namespace arm_compute {

Status CPPDetectionOutputLayer::validate(const ITensorInfo* codes, const ITensorInfo* scores,
                                         const ITensorInfo* priors, const ITensorInfo* output,
                                         const DetectionOutputLayerInfo& info) {
  return detail::validate(target(), "DetectionOutputLayer", [&](detail::Builder& builder) {
    build_detection_output(builder, codes, scores, priors, output, {}, info);
  });
}

void CPPDetectionOutputLayer::configure(const ITensor* codes, const ITensor* scores,
                                        const ITensor* priors, ITensor* output,
                                        const DetectionOutputLayerInfo& info) {
  output_ = output;
  count_ = std::make_unique<Tensor>();
  count_->allocator()->init(TensorInfo(TensorShape(1U), 1, DataType::U32));
  count_->allocator()->allocate();
  bind(target(), "DetectionOutputLayer", [=, count = count_.get()](detail::Builder& builder) {
    build_detection_output(builder, codes, scores, priors, output, count, info);
  });
}

void CPPDetectionOutputLayer::run() {
  Function::run();
  TensorShape taken = output_->info()->tensor_shape();
  taken[1] = *reinterpret_cast<const uint32_t*>(count_->buffer());
  output_->info()->set_valid_region({Coordinates(0, 0), taken});
}

}  // namespace arm_compute
