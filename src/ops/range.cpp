#include <algorithm>
#include <cmath>

#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

/// More elements than any memory holds, and few enough that their bytes can be counted.
constexpr std::int64_t most = std::int64_t{1} << 56;

template <class T>
std::int64_t count_elements(Operands in) {
  const T start = load<T>(*in[0].value)[0];
  const T limit = load<T>(*in[1].value)[0];
  const T step = load<T>(*in[2].value)[0];
  check(step != 0, "step must not be 0");
  if (step > 0 ? limit <= start : limit >= start) return 0;

  Wrapping<T> count = 0;
  if constexpr (std::is_integral_v<T>) {
    const auto distance = [](std::uint64_t low, std::uint64_t high) { return high - low; };
    count = step > 0 ? (distance(start, limit) - 1) / distance(0, step) + 1
                     : (distance(limit, start) - 1) / distance(step, 0) + 1;
  } else {
    count = std::ceil((limit - start) / step);
  }
  check(count <= static_cast<Wrapping<T>>(most), "cannot count from {} to {} in steps of {}", start,
        limit, step);
  return static_cast<std::int64_t>(count);
}

}  // namespace

template <>
Types infer(const Range&, Operands in) {
  check_operands(in, {"start", "limit", "step"});
  const Encoding encoding = in[0].type->encoding();
  check_numbers("start", encoding, {Numbers::floats, Numbers::integers});
  for (const Operand& operand : in) {
    const TensorType& type = *operand.type;
    const auto may_be_one = [](std::int64_t extent) { return may_match(extent, 1); };
    check(type.encoding() == encoding && std::ranges::all_of(type.shape, may_be_one),
          "start, limit and step must each be one element of {}, not {}", encoding, type);
  }
  const DType dtype = encoding.dtype;
  if (!std::ranges::all_of(in, &Operand::value)) return {{dtype, {Shape::unknown}}};
  if (dtype == DType::f64) return {{dtype, {count_elements<double>(in)}}};
  if (dtype == DType::u64) return {{dtype, {count_elements<std::uint64_t>(in)}}};
  return {
      {dtype, {is_float(dtype) ? count_elements<float>(in) : count_elements<std::int64_t>(in)}}};
}

template <>
void reference(const Range&, Tensors in, Tensors out) {
  visit_wide(out[0].dtype(), [&]<class T>(T) {
    const T start = load<T>(in[0])[0];
    const T step = load<T>(in[2])[0];
    generate(out[0], [&](std::int64_t i) { return plus(start, times(static_cast<T>(i), step)); });
  });
}

}  // namespace junco::ops::rules
