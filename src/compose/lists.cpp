#include "compose/lists.hpp"

#include <algorithm>
#include <numeric>

namespace junco::compose {

Term checked(const Term& value, const Term& condition, std::string_view demand) {
  if (const Tensor* known = condition.constant()) {
    require(std::ranges::count(known->values<bool>(), false) == 0, "{}", demand);
    return value;
  }
  // Each failure is an index out of range, and the node's name explains it.
  const Emitter& emitter = value.emitter();
  const Term failures = (1 - condition.cast(DType::i64)).reshape({-1});
  const Results zeros = emitter.add_named(Gather{}, {Term::list(emitter, {0}), failures},
                                          fmt::format("{}, where {}", emitter.name, demand));
  return value + Term(emitter, zeros[0]).reduce(ReduceKind::sum, {0});
}

Term product_of(const Term& list) {
  if (list.known_shape() == Shape{1}) return list;
  return list.reduce(ReduceKind::product, {0}, true);
}

Term count_along(const Term& count, std::int64_t axes_after) {
  require<Unsupported>(axes_after < Shape::max_rank,
                       "rank {} is above the limit of {}, which is fixed",
                       std::min<std::int64_t>(axes_after, INT32_MAX) + 1, Shape::max_rank);
  Ints axes(axes_after);
  std::iota(axes.begin(), axes.end(), 1);
  return axes.empty() ? count_to(count) : count_to(count).unsqueeze(axes);
}

Ints axes_below(int count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace junco::compose
