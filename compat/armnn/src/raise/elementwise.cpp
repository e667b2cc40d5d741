#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "armnn/src/raise/raiser.hpp"

namespace armnn::detail::raise {
namespace {

using junco::BinaryKind;
using junco::UnaryKind;
using junco::compose::is_float;

/// Arm NN takes these for quantized, so its arithmetic on them would round and saturate.
bool is_short_integer(const junco::Encoding& encoding) {
  return !encoding.quantization && !is_float(encoding.dtype) && encoding.dtype != DType::boolean &&
         size_of(encoding.dtype) < sizeof(std::int32_t);
}

void demand_arithmetic(const Use& use) {
  for (const Term& x : use.operands) {
    demand(!is_short_integer(x.encoding()) && !is_short_integer(use.result().encoding()),
           "Arm NN has no arithmetic on plain integers of 8 or 16 bits");
  }
}

std::optional<ActivationDescriptor> activation_for(const junco::Unary& op) {
  using enum ActivationFunction;
  switch (op.kind) {
    case UnaryKind::clamp:
      if (op.alpha == 0 && op.beta == INFINITY) return ReLu;
      return {{BoundedReLu, op.beta, op.alpha}};
    case UnaryKind::leaky_relu: return {{LeakyReLu, op.alpha}};
    case UnaryKind::sigmoid: return Sigmoid;
    case UnaryKind::tanh: return {{TanH, 1, 1}};
    case UnaryKind::scaled_tanh: return {{TanH, op.alpha, op.beta}};
    case UnaryKind::hard_swish: return HardSwish;
    case UnaryKind::elu: return {{Elu, op.alpha}};
    case UnaryKind::gelu: return Gelu;
    case UnaryKind::linear: return {{Linear, op.alpha, op.beta}};
    case UnaryKind::square: return Square;
    case UnaryKind::sqrt: return Sqrt;
    default: return {};
  }
}

std::optional<UnaryOperation> operation_for(UnaryKind kind) {
  switch (kind) {
    case UnaryKind::abs: return UnaryOperation::Abs;
    case UnaryKind::rsqrt: return UnaryOperation::Rsqrt;
    case UnaryKind::negate: return UnaryOperation::Neg;
    case UnaryKind::ceil: return UnaryOperation::Ceil;
    case UnaryKind::exp: return UnaryOperation::Exp;
    case UnaryKind::log: return UnaryOperation::Log;
    case UnaryKind::sin: return UnaryOperation::Sin;
    default: return {};
  }
}

/// The functions that are formulas of others.
Term spelled_out(const junco::Unary& op, const Term& x) {
  switch (op.kind) {
    case UnaryKind::reciprocal: return 1 / x;
    case UnaryKind::swish: return x * (op.alpha == 1 ? x : x * op.alpha).then(UnaryKind::sigmoid);
    case UnaryKind::hard_sigmoid:
      return x.then(UnaryKind::linear, op.alpha, op.beta).then(UnaryKind::clamp, 0, 1);
    case UnaryKind::softplus:  // Arm NN's reader takes a SoftReLu for a sigmoid
      return x.then(UnaryKind::clamp, 0, INFINITY) +
             ((-x.then(UnaryKind::abs)).then(UnaryKind::exp) + 1).then(UnaryKind::log);
    case UnaryKind::gelu_tanh: {
      const Term inner = x * x.then(UnaryKind::square).then(UnaryKind::linear, 0.044715F, 1);
      const auto slope = static_cast<float>(std::sqrt(2 / std::numbers::pi));
      return x * (inner.then(UnaryKind::scaled_tanh, 0.5F, slope) + 0.5);
    }
    default: throw junco::Unsupported("Arm NN has no such function");
  }
}

Term raise_unary(const junco::Unary& op, const Use& use) {
  const Term x = use[0];
  const junco::TensorType& result = use.result();
  if (op.kind == UnaryKind::identity) return x.as(result.encoding());
  if (op.kind == UnaryKind::bit_not && x.dtype() == DType::boolean) {
    const ElementwiseUnaryDescriptor negation = UnaryOperation::LogicalNot;
    return use.raiser.layer(LayerType::ElementwiseUnary, negation, {x}, result);
  }
  demand_arithmetic(use);
  // Arm NN's layers may change a scale, but not a type.
  if (x.dtype() != result.dtype || (op.kind == UnaryKind::floor && result.quantization)) {
    return x.real().then(op.kind, op.alpha, op.beta).as(result.encoding());
  }
  if (const auto activation = activation_for(op)) {
    return use.raiser.layer(LayerType::Activation, *activation, {x}, result);
  }
  if (const auto operation = operation_for(op.kind)) {
    const ElementwiseUnaryDescriptor descriptor = *operation;
    return use.raiser.layer(LayerType::ElementwiseUnary, descriptor, {x}, result);
  }
  if (op.kind == UnaryKind::floor) {
    return use.raiser.layer(LayerType::Floor, NullDescriptor(), {x}, result);
  }
  return spelled_out(op, x.real()).as(result.encoding());
}

/// A layer of two operands that broadcast. Arm NN wants them of one rank and one type.
template <class Descriptor>
Term paired(const Use& use, LayerType type, const Descriptor& descriptor) {
  junco::TensorType result = use.result();
  Terms pair = {with_rank(use[0], result.shape.rank()), with_rank(use[1], result.shape.rank())};
  const bool compares = type == LayerType::Comparison;
  if (pair[0].dtype() != pair[1].dtype() || (!compares && pair[0].dtype() != result.dtype)) {
    const bool is_exact = !result.quantization && !compares;
    const junco::Encoding common = {is_exact ? result.dtype : DType::f32};
    pair = {pair[0].as(common), pair[1].as(common)};
    if (!compares) result = {common.dtype, result.shape};
  }
  return use.raiser.layer(type, descriptor, pair, result).as(use.result().encoding());
}

Term arithmetic(const Use& use, const ElementwiseBinaryDescriptor& descriptor,
                junco::Overflow overflow) {
  demand_arithmetic(use);
  const junco::TensorType& result = use.result();
  demand(overflow == junco::Overflow::wrap || result.quantization || is_float(result.dtype),
         "Arm NN's integers do not saturate");
  return paired(use, LayerType::ElementwiseBinary, descriptor);
}

BinaryOperation operation_for(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::add: return BinaryOperation::Add;
    case BinaryKind::subtract: return BinaryOperation::Sub;
    case BinaryKind::minimum: return BinaryOperation::Minimum;
    case BinaryKind::maximum: return BinaryOperation::Maximum;
    case BinaryKind::divide: return BinaryOperation::Div;
    case BinaryKind::squared_difference: return BinaryOperation::SqDiff;
    case BinaryKind::power: return BinaryOperation::Power;
    case BinaryKind::floor_divide: return BinaryOperation::FloorDiv;
    default: throw junco::Unsupported("Arm NN has no such operation");
  }
}

Term raise_binary(const junco::Binary& op, const Use& use) {
  const bool is_logical = op.kind == BinaryKind::bit_and || op.kind == BinaryKind::bit_or;
  if (is_logical && use.result().dtype == DType::boolean) {
    const LogicalBinaryDescriptor logic = op.kind == BinaryKind::bit_and
                                              ? LogicalBinaryOperation::LogicalAnd
                                              : LogicalBinaryOperation::LogicalOr;
    return paired(use, LayerType::LogicalBinary, logic);
  }
  if (op.kind != BinaryKind::prelu) {
    return activated(arithmetic(use, operation_for(op.kind), op.overflow), op.activation);
  }
  demand_arithmetic(use);
  return activated(paired(use, LayerType::Prelu, NullDescriptor()), op.activation);
}

Term raise_multiply(const junco::Multiply& op, const Use& use) {
  const junco::Encoding result = use.result().encoding();
  if (op.scale == 1 && (result.quantization || !use[0].encoding().quantization)) {
    return activated(arithmetic(use, BinaryOperation::Mul, op.overflow), op.activation);
  }
  demand(result.quantization || is_float(result.dtype), "Arm NN has no scaled product of integers");
  return activated((use[0].real() * use[1].real() * op.scale).as(result), op.activation);
}

Term raise_compare(const junco::Compare& op, const Use& use) {
  using enum ComparisonOperation;
  constexpr ComparisonOperation operations[] = {Equal,       NotEqual, Less,
                                                LessOrEqual, Greater,  GreaterOrEqual};
  const ComparisonDescriptor descriptor = operations[static_cast<std::size_t>(op.kind)];
  return paired(use, LayerType::Comparison, descriptor);
}

/// Gathers from both choices, laid end to end. Arithmetic would let a NaN through from the other.
Term raise_select(const junco::Select& /*op*/, const Use& use) {
  const junco::Shape shape = use.result().shape;
  constexpr std::int64_t most = 1 << 23;  // Arm NN adds integers as floats
  demand(shape.elements() <= most, "Arm NN cannot select among so many elements");
  const auto flat = [&](const Term& x) {
    return x.then(junco::Broadcast{ints_of(shape)}).reshape({-1});
  };
  std::vector<float> places(shape.elements());
  std::iota(places.begin(), places.end(), 0.0F);
  const Term first(use.raiser, junco::Tensor::of<float>({shape.elements()}, places));
  const Term chosen = first + flat(use[0].real()) * shape.elements();
  const Term indices = use.raiser.layer(LayerType::Cast, NullDescriptor(), {chosen},
                                        {DType::i32, chosen.known_shape()});
  const Term both = junco::compose::concat({flat(use[2]), flat(use[1])});
  return use.shaped(both.then(junco::Gather{}, {indices}));
}

Term raise_cast(const junco::Cast& op, const Use& use) {
  Term x = use[0];
  if (x.dtype() == op.to) return x;
  if (op.to == DType::boolean) return x != 0;
  demand(!is_short_integer({op.to}), "Arm NN's cast to {} has other bounds", to_string(op.to));
  if (is_short_integer(x.encoding()) && op.to == DType::f32) {
    return use.raiser.layer(LayerType::Dequantize, NullDescriptor(), {x}, use.result());
  }
  // Arm NN's reference rounds down, and its other backends toward zero.
  const auto whole = [](const Term& y) {
    return y.then(UnaryKind::clamp, 0, INFINITY).then(UnaryKind::floor);
  };
  if (is_float(x.dtype()) && !is_float(op.to)) x = whole(x) - whole(-x);
  return use.raiser.layer(LayerType::Cast, NullDescriptor(), {x}, use.result());
}

template <class Op, LayerType type>
Term raise_encoding(const Op& /*op*/, const Use& use) {
  demand(!use[1] && !use[2], "its scale is known only at run time");
  demand(!use.result().quantization.axis(), "Arm NN quantizes with one scale");
  return use.raiser.layer(type, NullDescriptor(), {use[0]}, use.result());
}

Term raise_reinterpret(const junco::Reinterpret& op, const Use& use) {
  demand(op.to.dtype == use[0].dtype(), "Arm NN cannot take bytes as another type");
  return use.raiser.view(use[0], junco::compose::axes_below(use[0].rank()), use.result());
}

/// Whether a clamp's bounds lie at or beyond the ends of a quantized type.
bool is_idle(const junco::Activation& clamp, const junco::Encoding& encoding) {
  const junco::Quantization& quantization = encoding.quantization;
  if (clamp.kind != UnaryKind::clamp || !quantization || size_of(encoding.dtype) > 1) return false;
  const auto stored = [&](float real) {
    return std::nearbyint(real / quantization.scale()) +
           static_cast<float>(quantization.zero_point());
  };
  const float lowest = encoding.dtype == DType::i8 ? INT8_MIN : 0;
  return stored(clamp.alpha) <= lowest && stored(clamp.beta) >= lowest + UINT8_MAX;
}

constexpr Raising elementwise_list[] = {
    raising<junco::Unary, raise_unary>,
    raising<junco::Binary, raise_binary>,
    raising<junco::Multiply, raise_multiply>,
    raising<junco::Compare, raise_compare>,
    raising<junco::Select, raise_select>,
    raising<junco::Cast, raise_cast>,
    raising<junco::Quantize, raise_encoding<junco::Quantize, LayerType::Quantize>>,
    raising<junco::Dequantize, raise_encoding<junco::Dequantize, LayerType::Dequantize>>,
    raising<junco::Reinterpret, raise_reinterpret>,
};

}  // namespace

Term activated(const Term& x, const junco::Activation& activation) {
  if (is_idle(activation, x.encoding())) return x;
  return x.then(activation.kind, activation.alpha, activation.beta);
}

std::span<const Raising> elementwise_raisings() { return elementwise_list; }

}  // namespace armnn::detail::raise
