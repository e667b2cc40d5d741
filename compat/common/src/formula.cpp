#include "common/src/formula.hpp"

#include <numeric>

#include "junco/function.hpp"

namespace junco::compat {
namespace {

std::vector<Value> values_of(const Expr& first, List<Expr> others) {
  std::vector<Value> values = {first.value()};
  for (const Expr& other : others) values.push_back(other.value());
  return values;
}

}  // namespace

int Expr::axis(std::int64_t axis) const {
  const int count = rank();
  require(axis >= -count && axis < count, "a tensor of shape {} has no axis {}", to_string(shape()),
          axis);
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

std::int64_t Expr::extent(std::int64_t axis) const { return shape()[this->axis(axis)]; }

Expr Expr::then(const Op& op, List<Expr> others) const {
  return {*site_, site_->graph.add(op, values_of(*this, others), site_->name)};
}

std::vector<Expr> Expr::then_all(const Op& op, List<Expr> others) const {
  std::vector<Expr> results;
  for (const Value result : site_->graph.add_all(op, values_of(*this, others), site_->name)) {
    results.emplace_back(*site_, result);
  }
  return results;
}

Expr Expr::then(UnaryKind kind, float alpha, float beta) const {
  return then(Unary{kind, alpha, beta});
}

Expr Expr::with(BinaryKind kind, const Expr& other) const { return then(Binary{kind}, {other}); }

Expr Expr::constant(const Tensor& tensor) const { return {*site_, site_->graph.constant(tensor)}; }

Expr Expr::like(double number) const {
  const Encoding to = encoding();
  const Op conversion = to.quantization ? Op(Quantize{to}) : Op(Cast{to.dtype});
  const Options plainly = {.threads = 1, .backends = {"reference"}};
  return constant(apply(conversion, {Tensor::of<double>({}, {number})}, plainly));
}

Expr Expr::real() const { return as({DType::f32}); }

Expr Expr::as(const Encoding& to) const {
  const Encoding from = encoding();
  if (from == to) return *this;
  if (to.quantization) {
    // The Cast says that the floats before it are meant, and are no QDQ pair to run on integers.
    const bool is_direct = from.quantization || (is_float(from.dtype) && from.dtype != DType::f32);
    return (is_direct ? *this : then(Cast{DType::f32})).then(Quantize{to});
  }
  if (!from.quantization) return then(Cast{to.dtype});
  return is_float(to.dtype) ? then(Dequantize{to.dtype}) : real().then(Cast{to.dtype});
}

Expr Expr::slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
  return then(Slice{.begin = {begin}, .end = {end}, .axes = {axis}});
}

Expr Expr::reduce(ReduceKind kind, const Ints& axes, bool keep_axes) const {
  return then(Reduce{kind, axes, keep_axes});
}

Ints axes_below(int count) {
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

bool is_float(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16 || dtype == DType::f64;
}

}  // namespace junco::compat
