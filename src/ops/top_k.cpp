#include <algorithm>
#include <cstring>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"
#include "ops/support/sort_keys.hpp"

namespace junco::ops::rules {

template <>
Types infer(const TopK& op, Operands in) {
  check_operands(in, {"input"}, {"count"});
  const TensorType& x = *in[0].type;
  check_one_scale("input", x.encoding());
  const std::int64_t length = list_length({op.count}, in, 1);
  check(may_match(length, 1), "count must be one number, not {}", length);
  const std::optional<Ints> count = list_argument({op.count}, in, 1);
  if (count) check(count->front() >= 0, "count must be at least 0, not {}", count->front());

  Shape shape = x.shape;
  if (shape.has_rank()) {
    const int axis = resolve_axis(op.axis, shape.rank());
    const std::int64_t kept = count ? count->front() : Shape::unknown;
    check(!is_known(shape[axis]) || kept <= shape[axis], "cannot take {} from axis {} of {}", kept,
          axis, shape);
    shape[axis] = kept;
  }
  return {with_shape(x.encoding(), shape), {DType::i64, shape}};
}

template <>
void reference(const TopK& op, Tensors in, Tensors out) {
  const int axis = resolve_axis(op.axis, in[0].shape().rank());
  const Lines from = lines_along(in[0].shape(), axis);
  const Lines to = lines_along(out[0].shape(), axis);
  const std::vector<std::uint64_t> keys = sort_keys(in[0]);
  const std::size_t size = size_of(in[0].dtype());

  std::vector<std::pair<std::uint64_t, std::int64_t>> ranking(from.length);
  for (std::size_t line = 0; line < from.starts.size(); ++line) {
    const auto source = [&](std::int64_t k) { return from.starts[line] + k * from.stride; };
    for (std::int64_t k = 0; k < from.length; ++k) {
      ranking[k] = {op.least ? keys[source(k)] : ~keys[source(k)], k};
    }
    std::sort(ranking.begin(), ranking.end());
    for (std::int64_t k = 0; k < to.length; ++k) {
      const std::int64_t target = to.starts[line] + k * to.stride;
      const std::int64_t index = ranking[k].second;
      std::memcpy(static_cast<std::byte*>(out[0].mutable_data()) + target * size,
                  static_cast<const std::byte*>(in[0].data()) + source(index) * size, size);
      out[1].mutable_values<std::int64_t>()[target] = index;
    }
  }
}

}  // namespace junco::ops::rules
