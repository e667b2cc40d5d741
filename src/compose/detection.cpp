#include "compose/detection.hpp"

#include <cmath>
#include <limits>

#include "compose/lists.hpp"

namespace junco::compose {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Takes the best `length` boxes of all classes. Each result is one column.
Chosen best_of_all_classes(const Chosen& chosen, const Term& length) {
  const Term enough = chosen.scores.shape().max(length);
  const Term scores = to_length(chosen.scores, enough, -infinity);
  const Term best = scores.then_all(TopK{}, {length})[1];
  const auto column = [&](const Term& list) { return list.then(Gather{}, {best}).unsqueeze({1}); };
  return {column(to_length(chosen.classes, enough)), column(to_length(chosen.boxes, enough)),
          column(scores)};
}

/// Takes the first `length` boxes, as one column, with a column for each of their best classes.
Chosen best_classes_of_boxes(const Chosen& chosen, const Term& length, const Term& scores,
                             std::int64_t classes) {
  const Term boxes = to_length(chosen.boxes, length);
  const std::vector<Term> best = scores.then(Gather{}, {boxes}).then_all(TopK{classes});
  return {best[1], boxes.unsqueeze({1}), best[0].real()};
}

}  // namespace

Term to_length(const Term& list, const Term& length, double filler) {
  const Term longer = concat({list, list.like(filler).then(Broadcast{}, {length})});
  return longer.slice_between(0, length.like(0), length).reshape_to({length});
}

float bound_below(float threshold) {
  return threshold == 0 ? -std::numeric_limits<float>::min() : std::nextafter(threshold, -infinity);
}

Chosen suppress(const Term& boxes, const Term& scores, List<ValueId> limits) {
  const Term batch = boxes.unsqueeze({0});
  Results operands = {scores.unsqueeze({0})};
  operands.insert(operands.end(), limits.begin(), limits.end());
  const std::vector<Term> results = batch.then_all(NonMaxSuppression{}, operands);
  const Term& rows = results[0];
  return {rows.slice(1, 1, 2).reshape({-1}), rows.slice(1, 2).reshape({-1}), results[1]};
}

Term decode_boxes(const Term& codes, const Term& anchors, const std::array<float, 4>& scales) {
  const Term plain = codes.real() / Term(codes.emitter(), Tensor::of<float>({4}, scales));
  const Term boxes = anchors.real().reshape_to({plain.extents(0)});
  const Term sizes = boxes.slice(1, 2);
  const Term centers = plain.slice(1, 0, 2) * sizes + boxes.slice(1, 0, 2);
  const Term reach = plain.slice(1, 2).then(UnaryKind::exp) * sizes * 0.5;
  return concat({centers - reach, centers + reach}, 1);
}

Detections detect(const Term& corners, const Term& scores, const Detector& detector) {
  const Term length = Term::list(corners.emitter(), {detector.detections});
  const bool is_by_class = detector.is_by_class;
  const Term ranked = is_by_class ? scores : scores.reduce(ReduceKind::max, {1}, true);
  const Chosen chosen = suppress(
      corners, ranked.real().transpose({1, 0}),
      {is_by_class ? Term::list(corners.emitter(), {detector.detections_per_class}) : length,
       corners.like(detector.most_overlap), corners.like(bound_below(detector.least_score))});
  const Chosen best = is_by_class
                          ? best_of_all_classes(chosen, length)
                          : best_classes_of_boxes(chosen, length, scores, detector.classes_per_box);

  const Term count = chosen.scores.shape().min(length);
  const Term is_taken = count_along(length, 2) < count;
  const auto table = [&](const Term& rows) {
    return is_taken.select(rows, rows.like(0)).then(Broadcast{{detector.classes_per_box, 1}});
  };
  return {table(corners.then(Gather{}, {best.boxes})), table(best.classes.real().unsqueeze({2})),
          table(best.scores.unsqueeze({2})), count};
}

}  // namespace junco::compose
