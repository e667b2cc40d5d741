#pragma once

#include <functional>

#include "arm_compute/src/live_quantization.hpp"

// The quantized operators of docs/numerics.md, written on stored values with scales and zero points
// that may arrive at run time. Each gives the bits of its operator.

namespace arm_compute::detail {

template <class... Ops>
bool is_any_of(const junco::Op& op) {
  return ((op.as<Ops>() != nullptr) || ...);
}

inline bool is_product(const junco::Op& op) {
  return is_any_of<junco::Conv, junco::MatMul, junco::ConvTranspose>(op);
}

/// The scale and the zero point of an encoding.
struct Scaling {
  /// Of an output channel, if there is one for each.
  float scale(std::size_t channel = 0) const;

  junco::Encoding encoding;
  /// If it is marked: whose it is.
  const LiveQuantization::Source* source = nullptr;
};

/// Plain integers, and what they mean.
struct Stored {
  junco::compat::Term values;
  Scaling scaling;
};

class StoredArithmetic {
 public:
  using Term = junco::compat::Term;

  StoredArithmetic(const junco::compat::Emitter& emitter, LiveQuantization& live)
      : emitter_(emitter), live_(live) {}

  /// The results of an operator, of which the first has the shape and the scaling given. Throws
  /// junco::Unsupported if there is no such formula.
  std::vector<Term> apply(const junco::Op& op, const std::vector<Stored>& in,
                          const junco::Shape& shape, const Scaling& to) const;

 private:
  Term scale_of(const Scaling& scaling) const;
  Term zero_point_of(const Scaling& scaling) const;
  /// Float32 multipliers: `multiplier(i)` for each of the shape's elements. It is kept, and
  /// called again when a quantization changes.
  template <class Multiplier>
  Term multipliers(const junco::Shape& shape, const Multiplier& multiplier) const;

  // The steps that docs/numerics.md defines.
  Term round(const Term& steps, const Scaling& to) const;
  Term quantize(const Term& real, const Scaling& to) const;
  Term dequantize(const Stored& x) const;
  /// `float(q - z) * factor`.
  Term steps_times(const Stored& x, const Term& factor) const;
  /// The steps of x, in those of `to`.
  Term rescaled(const Stored& x, const Scaling& to) const;

  Term unary(junco::Unary op, const Stored& x, const Scaling& to) const;
  Term binary(junco::BinaryKind kind, const Stored& a, const Stored& b, const Scaling& to) const;
  Term multiply(float factor, const Stored& a, const Stored& b, const Scaling& to) const;
  Term product(const junco::Op& op, const std::vector<Stored>& in, const junco::Shape& shape,
               const Scaling& to) const;
  Term reduce(const junco::Reduce& op, const Stored& x, const junco::Shape& shape,
              const Scaling& to) const;
  std::vector<Term> max_pool(junco::Pool op, const Stored& x, const Scaling& to) const;
  Term average_pool(const junco::Pool& op, const Stored& x, const junco::Shape& shape,
                    const Scaling& to) const;

  const junco::compat::Emitter& emitter_;
  LiveQuantization& live_;
};

}  // namespace arm_compute::detail
