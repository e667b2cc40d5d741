#include "formats/tflite/detection.hpp"

#include <algorithm>
#include <limits>

#include "core/type.hpp"
#include "formats/movement.hpp"
#include "formats/tflite/file/custom.hpp"
#include "ops/elements.hpp"

namespace junco::formats::tflite {
namespace {

/// A threshold that a float32 exceeds just if it reaches `x`, unless it is subnormal.
Term just_below(const Term& x) {
  constexpr double over_half_a_step = 0x1.000002p-24;
  const Term step = x.then(UnaryKind::abs) * over_half_a_step;
  return x - step.with(BinaryKind::maximum, x.like(std::numeric_limits<float>::min()));
}

/// The first `length` entries of a list that goes on with `filler`.
Term to_length(const Term& list, const Term& length, double filler = 0) {
  const Term longer = concat({list, list.like(filler).then(Broadcast{}, {length})});
  return longer.slice_between(0, length.like(0), length).reshape_to({length});
}

/// The results of NonMaxSuppression, as lists.
struct Chosen {
  Term classes;
  Term boxes;
  Term scores;
};

Chosen suppress(const Operation& op, List<ir::ValueId> operands) {
  const Results results = op.add_all(NonMaxSuppression{}, operands);
  const Term rows(op, results[0]);
  return {rows.slice(1, 1, 2).reshape({-1}), rows.slice(1, 2).reshape({-1}), {op, results[1]}};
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

Term as_float32(const Term& x) {
  return x.type().quantization ? x.then(Dequantize{}) : x.cast(DType::f32);
}

/// The corners [B, 4], from offsets and log sizes that are relative to the anchors.
Term decode_boxes(const Operation& op, const DetectionOptions& options) {
  const auto scale = [&](std::string_view name) {
    return static_cast<float>(options.number(name));
  };
  const Term scales(op, Tensor::of<float>({4}, {scale("y_scale"), scale("x_scale"),
                                                scale("h_scale"), scale("w_scale")}));
  const Term codes =
      as_float32(op[0].squeeze({0}).slice(1, 0, 4)) / scales;  // key points may follow
  const Term anchors = as_float32(op[2]).reshape_to({codes.shape()});
  const Term sizes = anchors.slice(1, 2);
  const Term centers = codes.slice(1, 0, 2) * sizes + anchors.slice(1, 0, 2);
  const Term reach = codes.slice(1, 2).then(UnaryKind::exp) * sizes * 0.5;
  return concat({centers - reach, centers + reach}, 1);
}

/// The scores [B, classes], without those of the background.
Term class_scores(const Operation& op, std::int64_t classes) {
  const Term all = op[1].squeeze({0});
  const Term extra = all.extent(1) - classes;
  const std::string demand = fmt::format("a box must have {} scores, or one more", classes);
  return all.slice_between(1, checked(extra, (extra == 0) | (extra == 1), demand), all.extent(1));
}

/// A row for each detection, with a column for each of the classes that it reports.
struct Detections {
  Term boxes;  ///< their numbers, in one column
  Term classes;
  Term scores;
  Term count;  ///< of the rows that mean anything, or more
};

/// Suppresses within each class, and then takes the best boxes of all.
Detections detect_by_class(const Chosen& chosen, const Term& length) {
  const Term count = chosen.scores.shape();
  const Term enough = count.with(BinaryKind::maximum, length);
  const Term scores = to_length(chosen.scores, enough, -std::numeric_limits<double>::infinity());
  const Term best(length.emitter(), length.emitter().add_all(TopK{}, {scores, length})[1]);
  const auto column = [&](const Term& list) { return list.then(Gather{}, {best}).unsqueeze({1}); };
  return {column(to_length(chosen.boxes, enough)), column(to_length(chosen.classes, enough)),
          column(scores), count};
}

/// Reports the best `reported` classes of each box that its best class has kept.
Detections detect_by_box(const Chosen& chosen, const Term& length, const Term& scores,
                         std::int64_t reported) {
  const Emitter& emitter = length.emitter();
  const Term boxes = to_length(chosen.boxes, length);
  const Results best = emitter.add_all(TopK{reported}, {scores.then(Gather{}, {boxes})});
  return {boxes.unsqueeze({1}),
          {emitter, best[1]},
          as_float32({emitter, best[0]}),
          chosen.boxes.shape()};
}

}  // namespace

Results non_max_suppression(const Operation& op) {
  enum Operand : std::size_t { boxes, scores, limit, overlap, least_score, sigma };
  const Term length = list_of_length(op[limit], 1, "the limit");
  const Chosen chosen =
      suppress(op, {op[boxes].unsqueeze({0}), op[scores].unsqueeze({0, 1}), length,
                    just_below(op[overlap]), op[least_score], op.input(sigma)});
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
  const auto real = [&](std::string_view name) {
    return Term::scalar(op, DType::f32, options.number(name));
  };

  const Term corners = decode_boxes(op, options);
  const Term scores = class_scores(op, classes);
  const Term ranked = as_float32(is_by_class ? scores : scores.reduce(ReduceKind::max, {1}, true));
  const std::int64_t limit = is_by_class ? options.count("detections_per_class", 100) : rows;
  const Chosen chosen = suppress(
      op, {corners.unsqueeze({0}), ranked.transpose({1, 0}).unsqueeze({0}), Term::list(op, {limit}),
           real("nms_iou_threshold"), just_below(real("nms_score_threshold"))});

  const Term length = Term::list(op, {rows});
  const std::int64_t reported = is_by_class ? 1 : std::min(columns, classes);
  const Detections found = is_by_class ? detect_by_class(chosen, length)
                                       : detect_by_box(chosen, length, scores, reported);
  const Term is_found = count_along(length, 2) < found.count;
  // From [rows, reported or 1, width] to the result's [1, rows * columns, width].
  const auto laid_out = [&](const Term& table) {
    const Term kept = is_found.select(table, table.like(0)).then(Broadcast{{reported, 1}});
    const Ints pads = is_by_class ? Ints{0, rows * (columns - 1), 0, 0, 0, 0}
                                  : Ints{0, 0, 0, columns - reported, 0, 0};
    return kept.then(Pad{pads}).reshape({1, rows * columns, -1});
  };
  return {laid_out(corners.then(Gather{}, {found.boxes})),
          laid_out(found.classes.cast(DType::f32).unsqueeze({2})).squeeze({2}),
          laid_out(found.scores.unsqueeze({2})).squeeze({2}),
          found.count.with(BinaryKind::minimum, length).cast(DType::f32)};
}

}  // namespace junco::formats::tflite
