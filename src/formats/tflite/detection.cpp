#include "formats/tflite/detection.hpp"

#include <algorithm>
#include <limits>

#include "compose/detection.hpp"
#include "core/type.hpp"
#include "formats/movement.hpp"
#include "formats/tflite/file/custom.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::tflite {
namespace {

/// A threshold that a float32 exceeds just if it reaches `x`, unless it is subnormal.
Term just_below(const Term& x) {
  constexpr double over_half_a_step = 0x1.000002p-24;
  const Term step = x.then(UnaryKind::abs) * over_half_a_step;
  return x - step.with(BinaryKind::maximum, x.like(std::numeric_limits<float>::min()));
}

class DetectionOptions {
 public:
  explicit DetectionOptions(const Operation& op) : all_(custom_attributes(op.custom_options)) {}

  double number(std::string_view name, std::optional<double> fallback = {}) const {
    const auto found = std::ranges::find(all_, name, &Attribute::name);
    if (found == all_.end() && fallback) return *fallback;
    check(found != all_.end() && found->value.shape().rank() == 0,
          "option \"{}\" must be given as a number", name);
    return ops::load<double>(found->value)[0];
  }

  std::int64_t count(std::string_view name, std::optional<double> fallback = {}) const {
    const double value = number(name, fallback);
    check(value >= 1 && value <= most, "option \"{}\" must be from 1 to {}, not {}", name, most,
          value);
    return static_cast<std::int64_t>(value);
  }

  /// Far more than a detector has of anything, and few enough to allocate.
  static constexpr std::int64_t most = 1 << 20;

 private:
  std::vector<Attribute> all_;
};

/// The scores [B, classes], without those of the background.
Term class_scores(const Operation& op, std::int64_t classes) {
  const Term all = op[1].squeeze({0});
  const Term extra = all.extent(1) - classes;
  const std::string demand = fmt::format("a box must have {} scores, or one more", classes);
  return all.slice_between(1, checked(extra, (extra == 0) | (extra == 1), demand), all.extent(1));
}

}  // namespace

Results non_max_suppression(const Operation& op) {
  enum Operand : std::size_t { boxes, scores, limit, overlap, least_score, sigma };
  const Term length = list_of_length(op[limit], 1, "the limit");
  const compose::Chosen chosen =
      compose::suppress(op[boxes], op[scores].unsqueeze({0}),
                        {length, just_below(op[overlap]), op[least_score], op.input(sigma)});
  Results results = {to_length(chosen.boxes, length).cast(DType::i32)};
  if (op.has(sigma)) results.push_back(to_length(chosen.scores, length));
  results.push_back(chosen.boxes.shape().reshape({}).cast(DType::i32));
  return results;
}

Results detection_post_process(const Operation& op) {
  for (const std::size_t index : {0, 1}) {
    check(are_compatible(op.type(index).shape, {1, Shape::unknown, Shape::unknown}),
          "operand {} must have 3 axes and a batch of 1, not be {}", index, op.type(index));
  }
  const DetectionOptions options(op);
  const std::int64_t classes = options.count("num_classes");
  const std::int64_t rows = options.count("max_detections");
  const std::int64_t columns = options.count("max_classes_per_detection");
  check(rows * columns <= DetectionOptions::most, "{} detections of {} classes are too many", rows,
        columns);
  const bool is_by_class = options.number("use_regular_nms", 0) != 0;
  const auto real = [&](std::string_view name) { return static_cast<float>(options.number(name)); };

  const Term corners = compose::decode_boxes(
      op[0].squeeze({0}).slice(1, 0, 4),  // key points may follow
      op[2], {real("y_scale"), real("x_scale"), real("h_scale"), real("w_scale")});
  const std::int64_t reported = is_by_class ? 1 : std::min(columns, classes);
  const compose::Detections found = compose::detect(
      corners, class_scores(op, classes),
      {.detections = rows,
       .is_by_class = is_by_class,
       .detections_per_class = is_by_class ? options.count("detections_per_class", 100) : 0,
       .classes_per_box = reported,
       .most_overlap = real("nms_iou_threshold"),
       .least_score = real("nms_score_threshold")});
  // From [rows, reported, width] to the result's [1, rows * columns, width].
  const auto laid_out = [&](const Term& table) {
    const Ints pads = is_by_class ? Ints{0, rows * (columns - 1), 0, 0, 0, 0}
                                  : Ints{0, 0, 0, columns - reported, 0, 0};
    return table.then(Pad{pads}).reshape({1, rows * columns, -1});
  };
  return {laid_out(found.corners), laid_out(found.classes).squeeze({2}),
          laid_out(found.scores).squeeze({2}), found.count.real()};
}

}  // namespace junco::formats::tflite
