#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"

namespace junco::ops::rules {
namespace {

template <class T>
Tensor indices_of_non_zero(const std::vector<T>& values, const Shape& shape) {
  Ints indices;
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] == 0) continue;
    const Index index = index_at(shape, i);
    indices.insert(indices.end(), index.begin(), index.begin() + shape.rank());
    ++count;
  }
  return Tensor::of<std::int64_t>({count, shape.rank()}, indices);
}

}  // namespace

template <>
Types infer(const NonZero&, Operands in) {
  check_operands(in, {"input"});
  const Shape& x = in[0].type->shape;
  return {{DType::i64, {Shape::unknown, x.has_rank() ? x.rank() : Shape::unknown}}};
}

template <>
std::vector<Tensor> evaluate(const NonZero&, Tensors in) {
  const Tensor& x = in[0];
  if (is_float(x.dtype())) return {indices_of_non_zero(load<double>(x), x.shape())};
  return {indices_of_non_zero(load_steps(x), x.shape())};
}

}  // namespace junco::ops::rules
