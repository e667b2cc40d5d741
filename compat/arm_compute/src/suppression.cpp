#include "arm_compute/src/suppression.hpp"

#include <limits>

#include "arm_compute/src/operands.hpp"

namespace arm_compute::detail {
namespace {

constexpr float out_score = -std::numeric_limits<float>::infinity();

/// `sides` is [4, L, B], and `chosen` is [L, 1].
Meeting meeting_with(const Term& sides, const Term& chosen) {
  std::array<Term, 4> all;
  std::array<Term, 4> one;
  for (int i = 0; i < 4; ++i) {
    all[i] = sides.slice(0, i, i + 1).squeeze({0});
    one[i] = all[i].then(GatherElements{1}, {chosen});
  }
  const auto area_of = [](const std::array<Term, 4>& box) {
    return (box[2] - box[0]) * (box[3] - box[1]);
  };
  const Term zero = sides.like(0);
  const Term left = all[0].max(one[0]);
  const Term top = all[1].max(one[1]);
  const Term width = (all[2].min(one[2]) - left).max(zero);
  const Term height = (all[3].min(one[3]) - top).max(zero);
  const Term shared = width * height;
  const Term overlap = shared / (area_of(all) + area_of(one) - shared);
  return {(shared > 0).select(overlap, zero), left, top, width, height};
}

/// One turn, in which each line chooses its best waiting box. It carries the scores of the waiting
/// and of the kept boxes, each box's worst overlap so far, and the bound on that.
Graph suppression_turn(const Shape& shape, const Suppression& rules) {
  Graph body;
  const Emitter emitter(body);
  const auto input = [&](const char* name, const TensorType& type) {
    return emitter.term_of(body.input(name, type));
  };
  input("turn", {DType::i64, {}});
  const Term waiting = input("waiting", {DType::f32, shape});
  const Term kept = input("kept", {DType::f32, shape});
  const Term worst = input("worst", {DType::f32, shape});
  const Term bound = input("bound", {DType::f32, {}});
  const Term sides = input("sides", {DType::f32, {4, shape[0], shape[1]}});

  const Term chosen = waiting.then(ArgMax{.axis = 1, .keep_axis = true});
  const Term is_chosen = counted(waiting, shape[1]) == chosen;
  const Meeting meeting = meeting_with(sides, chosen);
  const Term next_worst = worst.max(meeting.overlap);
  const Term next_bound = (bound > 0.5).select(bound * rules.decay, bound);
  const Term rescored = rules.rescore ? rules.rescore(waiting, meeting) : waiting;
  const Term left =
      out_unless(~is_chosen & (waiting > out_score) & (next_worst <= next_bound), rescored);

  const auto output = [&](const char* name, const Term& x) {
    body.output(name, emitter.value_of(x));
  };
  output("goes on", left.reduce(ReduceKind::max, {0, 1}) > out_score);
  output("next waiting", left);
  output("next kept", kept.max(out_unless(is_chosen, waiting)));
  output("next worst", next_worst);
  output("next bound", next_bound);
  return body;
}

}  // namespace

Term out_unless(const Term& condition, const Term& scores) {
  return condition.select(scores, scores.like(out_score));
}

Term suppressed(const Term& boxes, const Term& scores, const Suppression& rules) {
  const Ints extents = ints_of(scores.known_shape());
  const auto filled = [&](float value) { return scores.like(value).then(Broadcast{extents}); };
  const Term turns = Term::list(scores.emitter(), {std::min(rules.limit, extents[1])});
  const Loop loop = {suppression_turn(scores.known_shape(), rules), 4};
  const std::vector<Term> last =
      turns.then_all(loop, {no_value, scores, filled(out_score), filled(0),
                            scores.like(rules.most_overlap), boxes.transpose({2, 0, 1})});
  return last[1].reshape(extents);
}

Term Survivors::zeroed(const Term& rows) const {
  return (rows.rank() == 1 ? is_real : is_real.unsqueeze({1})).select(rows, rows.like(0));
}

Term Survivors::count() const {
  return is_real.cast(DType::i64).reduce(ReduceKind::sum, {0}, true);
}

Survivors best_of_each_image(const Term& scores, std::int64_t limit) {
  const std::int64_t images = scores.known_extent(0);
  const std::int64_t classes = scores.known_extent(1);
  const std::int64_t boxes = scores.known_extent(2);
  const std::int64_t taken = std::min(limit, classes * boxes);
  const std::vector<Term> best = scores.reshape({images, -1}).then_all(TopK{taken});
  const Term best_scores = best[0].reshape({-1});
  const Term places = (best[1] + counted(scores, images, 1) * (classes * boxes)).reshape({-1});

  // A stable sort by line, with the padding last.
  const Term keys = (best_scores > out_score).select(places / boxes, places.like(INT32_MAX));
  const Term order = keys.then_all(TopK{.count = images * taken, .least = true})[1];
  const Term sorted = places.then(Gather{}, {order});
  const Term sorted_scores = best_scores.then(Gather{}, {order});
  return {sorted_scores > out_score, sorted / (classes * boxes), sorted / boxes % classes, sorted,
          sorted_scores};
}

Term with_rows(const Term& table, std::int64_t count) {
  const std::int64_t rows = table.known_extent(0);
  if (rows >= count) return table.slice(0, 0, count);
  Ints pads(2 * static_cast<size_t>(table.rank()));
  pads[1] = count - rows;
  return table.then(Pad{pads});
}

}  // namespace arm_compute::detail
