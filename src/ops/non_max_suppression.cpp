#include <algorithm>
#include <queue>

#include "core/budget.hpp"
#include "core/math.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"
#include "ops/support/sort_keys.hpp"

namespace junco::ops::rules {
namespace {

enum Role : std::size_t { boxes, scores, limit, overlap, least_score, sigma };

struct Box {
  float top, left, bottom, right;

  float area() const { return (bottom - top) * (right - left); }
};

Box box_between(const float* corners) {
  return {std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
          std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
}

float intersection_over_union(const Box& a, const Box& b) {
  const Box shared{std::max(a.top, b.top), std::max(a.left, b.left), std::min(a.bottom, b.bottom),
                   std::min(a.right, b.right)};
  if (shared.bottom <= shared.top || shared.right <= shared.left) return 0;
  return shared.area() / (a.area() + b.area() - shared.area());
}

struct Candidate {
  float score;
  std::int64_t box;
  /// How many of the chosen boxes it has been compared with.
  std::size_t met = 0;

  bool operator<(const Candidate& other) const {
    return std::pair(sort_key(score), other.box) < std::pair(sort_key(other.score), box);
  }
};

struct Criteria {
  std::int64_t limit;
  float overlap;
  std::optional<float> least_score;
  float sigma;

  bool admit(float score) const { return !least_score || score > *least_score; }
};

/// Lowers a candidate's score for the boxes chosen since its last turn. False if it drops out.
bool survives(Candidate& candidate, const std::vector<Candidate>& chosen,
              std::span<const Box> boxes, const Criteria& criteria) {
  spend(static_cast<std::int64_t>(chosen.size() - candidate.met) + 1);
  for (std::size_t i = chosen.size(); i > candidate.met; --i) {
    const float iou = intersection_over_union(boxes[candidate.box], boxes[chosen[i - 1].box]);
    if (iou > criteria.overlap) return false;
    if (criteria.sigma > 0) {
      candidate.score *= static_cast<float>(math::exp(-0.5f / criteria.sigma * iou * iou));
    }
  }
  candidate.met = chosen.size();
  return criteria.admit(candidate.score);
}

std::vector<Candidate> choose(std::span<const Box> boxes, const float* scores,
                              const Criteria& criteria) {
  std::vector<Candidate> admitted;
  for (std::int64_t i = 0; i < std::ssize(boxes); ++i) {
    if (criteria.admit(scores[i])) admitted.push_back({scores[i], i});
  }
  std::priority_queue<Candidate> waiting({}, std::move(admitted));
  std::vector<Candidate> chosen;
  while (!waiting.empty() && std::ssize(chosen) < criteria.limit) {
    Candidate best = waiting.top();
    waiting.pop();
    if (!survives(best, chosen, boxes, criteria)) continue;
    if (!waiting.empty() && best < waiting.top()) {
      waiting.push(best);
    } else {
      chosen.push_back(best);
    }
  }
  return chosen;
}

}  // namespace

template <>
Types infer(const NonMaxSuppression&, Operands in) {
  check_operands(in, {"boxes", "scores", "limit"}, {"overlap", "least score", "sigma"});
  constexpr std::string_view roles[] = {"boxes",   "scores",      "limit",
                                        "overlap", "least score", "sigma"};
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (!has(in, i)) continue;
    const TensorType& type = *in[i].type;
    check_numbers(roles[i], type.encoding(), {i == limit ? Numbers::integers : Numbers::floats});
    check(i < limit || may_match(type.shape.elements(), 1), "{} must be one element, not {}",
          roles[i], type);
  }
  const Shape corners = assume_rank(in[boxes].type->shape, 3);
  check(corners.rank() == 3 && may_match(corners[2], 4), "boxes must be [N,B,4], not {}", corners);
  const Shape expected{corners[0], Shape::unknown, corners[1]};
  check(are_compatible(in[scores].type->shape, expected), "scores must have shape {}, not {}",
        expected, in[scores].type->shape);
  return {{DType::i64, {Shape::unknown, 3}}, {in[scores].type->dtype, {Shape::unknown}}};
}

template <>
std::vector<Tensor> evaluate(const NonMaxSuppression&, Tensors in) {
  const auto number = [&](Role role) {
    return has(in, role) ? std::optional(load<float>(in[role])[0]) : std::nullopt;
  };
  const Criteria criteria{load<std::int64_t>(in[limit])[0], number(overlap).value_or(0),
                          number(least_score), number(sigma).value_or(0)};
  const std::vector<float> corners = load<float>(in[boxes]);
  const std::vector<float> given = load<float>(in[scores]);
  std::vector<Box> all(corners.size() / 4);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = box_between(&corners[4 * i]);

  const std::int64_t classes = in[scores].shape()[1];
  const std::int64_t count = in[scores].shape()[2];
  Ints rows;
  std::vector<float> kept;
  for (std::int64_t line = 0; line * count < std::ssize(given); ++line) {
    const std::int64_t image = line / classes;
    const auto own = std::span(all).subspan(image * count, count);
    for (const Candidate& chosen : choose(own, &given[line * count], criteria)) {
      rows.insert(rows.end(), {image, line % classes, chosen.box});
      kept.push_back(chosen.score);
    }
  }
  const Tensor kept_scores(TensorType{in[scores].dtype(), {std::ssize(kept)}});
  store(kept, kept_scores);
  return {Tensor::of<std::int64_t>({std::ssize(kept), 3}, rows), kept_scores};
}

}  // namespace junco::ops::rules
