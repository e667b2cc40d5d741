#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "junco/error.hpp"
#include "junco/graph.hpp"

namespace junco::compat {

/// Throws InvalidModel, as a Graph does when a node breaks its operator's rules.
template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!holds) throw InvalidModel(fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// A value of a graph, with which a facade writes a layer as its formula. `Expr{}` stands for an
/// operand that is left out. It must not outlive the Site that it came from.
class Expr {
 public:
  /// Where nodes go, and the name that they get.
  struct Site {
    Graph& graph;
    std::string name;
  };

  Expr() = default;
  Expr(const Site& site, Value value) : site_(&site), value_(value) {}

  explicit operator bool() const { return static_cast<bool>(value_); }
  Value value() const { return value_; }
  const Site& site() const { return *site_; }
  TensorType type() const { return site_->graph.type(value_); }
  Encoding encoding() const { return type().encoding(); }
  DType dtype() const { return type().dtype; }
  Shape shape() const { return type().shape; }
  int rank() const { return shape().rank(); }
  /// Throws for an axis that it lacks. A negative one counts from the last.
  std::int64_t extent(std::int64_t axis) const;
  /// The same axis, counted from the first.
  int axis(std::int64_t axis) const;

  /// `op` on this value, followed by `others`.
  Expr then(const Op& op, List<Expr> others = {}) const;
  std::vector<Expr> then_all(const Op& op, List<Expr> others = {}) const;
  Expr then(UnaryKind kind, float alpha = 0, float beta = 0) const;
  Expr with(BinaryKind kind, const Expr& other) const;

  /// A constant in the same graph.
  Expr constant(const Tensor& tensor) const;
  /// A scalar of this value's encoding that means `number`.
  Expr like(double number) const;
  /// The numbers that the elements mean, as float32.
  Expr real() const;
  /// The same numbers in another encoding. A float becomes a plain integer as Cast makes it one.
  Expr as(const Encoding& encoding) const;

  Expr reshape(const Ints& shape) const { return then(Reshape{shape}); }
  Expr transpose(const Ints& order) const { return then(Transpose{order}); }
  Expr slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const;
  Expr reduce(ReduceKind kind, const Ints& axes, bool keep_axes = false) const;

 private:
  const Site* site_ = nullptr;
  Value value_;
};

inline Expr operator+(const Expr& a, const Expr& b) { return a.with(BinaryKind::add, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return a.with(BinaryKind::subtract, b); }
inline Expr operator*(const Expr& a, const Expr& b) { return a.then(Multiply{}, {b}); }
inline Expr operator/(const Expr& a, const Expr& b) { return a.with(BinaryKind::divide, b); }
inline Expr operator+(const Expr& a, double b) { return a + a.like(b); }
inline Expr operator*(const Expr& a, double b) { return a * a.like(b); }

inline Ints ints_of(const Shape& shape) { return {shape.begin(), shape.end()}; }
/// From 0 to below `count`.
Ints axes_below(int count);
bool is_float(DType dtype);

}  // namespace junco::compat
