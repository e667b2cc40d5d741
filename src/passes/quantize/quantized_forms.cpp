#include "passes/quantize/quantized_forms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/integer_sums.hpp"

namespace junco::passes::qdq {
namespace {

template <class... Ts>
bool is_any(const Op& op) {
  return ((op.as<Ts>() != nullptr) || ...);
}

/// Their tuned kernels take floats and bytes alone.
bool is_better_in_floats(const Op& op, DType storage) {
  return is_any<Pool, Softmax, Resize>(op) && !is_8_bit(storage);
}

bool keeps_one(Combine combine) {
  return combine == Combine::update || combine == Combine::max || combine == Combine::min;
}

/// Whether `op` is a `T`, and may then be given the result.
template <class T>
bool set_output(const Op& op, const Encoding& result, std::optional<Op>& form) {
  if (op.as<T>() == nullptr) return false;
  T node = *op.as<T>();
  if constexpr (requires { node.activation; }) {
    // Any other function would see a rounded operand.
    const UnaryKind kind = node.activation.kind;
    if (kind != UnaryKind::identity && kind != UnaryKind::clamp) return false;
  }
  node.output = result;
  form = std::move(node);
  return true;
}

template <class... Ts>
std::optional<Op> with_output(const Op& op, const Encoding& result) {
  std::optional<Op> form;
  static_cast<void>((set_output<Ts>(op, result, form) || ...));
  return form;
}

std::vector<double> real_values(const Tensor& list) {
  if (!list.quantization()) return ops::load<double>(list);
  const Ints steps = ops::load_steps(list);
  const std::span<const float> scales = list.quantization().scales();
  std::vector<double> values(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    values[i] = static_cast<double>(steps[i]) * scales[i % scales.size()];
  }
  return values;
}

}  // namespace

bool drops_scales(const ir::Graph& graph) {
  const auto within = [](const Subgraph& part) { return drops_scales(ir::Access::graph_of(part)); };
  return std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
    if (const Loop* loop = node.op.as<Loop>()) return within(loop->body);
    if (const If* op = node.op.as<If>()) return within(op->then_branch) || within(op->else_branch);
    return is_any<Dequantize, Reinterpret>(node.op);
  });
}

bool is_data(const Op& op, std::size_t operand, DType dtype) {
  return is_float(dtype) && (operand == 0 || !is_any<Resize>(op));
}

bool rearranges(const Op& op) {
  return is_any<Reshape, Squeeze, Unsqueeze, Transpose, Broadcast, Slice, StridedSlice, Gather,
                GatherNd, GatherElements>(op);
}

bool selects(const Op& op) {
  if (const auto* scatter = op.as<ScatterNd>()) return keeps_one(scatter->combine);
  if (const auto* scatter = op.as<ScatterElements>()) return keeps_one(scatter->combine);
  if (const auto* unary = op.as<Unary>()) return ops::function_of(*unary) == Activation::relu();
  if (const auto* resize = op.as<Resize>()) {
    return resize->interpolation == Interpolation::nearest &&
           resize->coordinates != Coordinates::crop;
  }
  return rearranges(op) || is_any<Concat, Pad, Select>(op);
}

bool commutes_with_quantize(const Op& op, DType storage) {
  if (is_better_in_floats(op, storage)) return false;
  if (const auto* unary = op.as<Unary>()) return unary->kind == UnaryKind::clamp;
  if (const auto* pool = op.as<Pool>()) {
    return pool->kind == PoolKind::max && pool->activation == Activation{};
  }
  return selects(op);
}

bool ranks(const Op& op) { return is_any<ArgMax, ArgMin, ShapeOf>(op); }

bool has_weights(const Op& op) { return is_any<Conv, ConvTranspose, MatMul>(op); }

std::optional<Op> with_quantized_result(const Op& op, const Encoding& input,
                                        const Encoding& result) {
  if (is_better_in_floats(op, input.dtype) || is_better_in_floats(op, result.dtype)) return {};
  if (const auto* resize = op.as<Resize>()) {
    const bool is_plain = resize->interpolation == Interpolation::linear && !resize->antialias &&
                          resize->coordinates != Coordinates::crop;
    return is_plain && input == result ? std::optional(op) : std::nullopt;
  }
  const auto* reduce = op.as<Reduce>();
  if (reduce != nullptr && reduce->kind == ReduceKind::product) return {};
  return with_output<Unary, Binary, Multiply, Conv, ConvTranspose, MatMul, Pool, Reduce, Softmax>(
      op, result);
}

Tensor integer_bias(const Tensor& bias, const Encoding& input, const Encoding& weights,
                    const Encoding& result) {
  if (bias.quantization().block_size() != 0) return {};
  const double most_error = result.quantization.scale() / 64.0;
  const std::span<const float> scales = weights.quantization.scales();
  std::vector<double> steps = real_values(bias);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    // Rounded as quantizers round a bias's scale, so that their integers come back unchanged.
    const double unit = input.quantization.scale() * scales[i % scales.size()];
    const double real = std::exchange(steps[i], std::rint(steps[i] / unit));
    const bool is_close = std::abs(steps[i] * unit - real) <= most_error;
    if (!is_close || std::abs(steps[i]) > INT32_MAX) return {};
  }
  Tensor integers({DType::i32, bias.shape()});
  ops::store(steps, integers);
  return integers;
}

bool sums_fit(const Op& product, const Encoding& input, const TensorType& weights,
              const Tensor& bias) {
  if (!is_8_bit(input.dtype) || !is_8_bit(weights.dtype)) return true;
  const TensorType x = with_shape(input, Shape::unranked());
  const ops::Operand operands[] = {{&x}, {&weights}, {bias ? &bias.type() : nullptr, &bias}};
  return ops::sums_fit_int32(product, operands);
}

}  // namespace junco::passes::qdq
