#include "passes/quantize/dequantized.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/packed_numbers.hpp"
#include "graph/halves.hpp"
#include "graph/propagate.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"

namespace junco::passes {
namespace {

using Found = std::optional<Dequantized>;
using AxisSteps = std::vector<AxisStep>;

constexpr Spread Dequantized::*all_spreads[] = {&Dequantized::numbers, &Dequantized::zero_points,
                                                &Dequantized::scales, &Dequantized::offsets};

AxisSteps dense_steps(const Shape& shape) {
  AxisSteps steps(shape.rank());
  std::int64_t stride = 1;
  for (int axis = shape.rank(); axis-- > 0; stride *= shape[axis]) {
    steps[axis].stride = shape[axis] > 1 ? stride : 0;
  }
  return steps;
}

/// The step of two adjacent axes as one.
std::optional<AxisStep> joined_step(AxisStep outer, AxisStep inner, std::int64_t inner_extent) {
  if (inner.stride == 0) return AxisStep{outer.stride, outer.block * inner_extent};
  const bool goes_on = outer.block == 1 && inner_extent % inner.block == 0 &&
                       outer.stride == inner.stride * (inner_extent / inner.block);
  return goes_on ? std::optional(inner) : std::nullopt;
}

std::optional<AxisSteps> reshaped_steps(const AxisSteps& steps, const Shape& from,
                                        const Shape& to) {
  AxisSteps result;
  // What is left of the axes that have been joined so far.
  AxisStep step;
  std::int64_t left = 1;
  int next = 0;
  for (const std::int64_t extent : to) {
    for (; left % extent != 0; left *= from[next++]) {
      const auto joined = left == 1 ? steps[next] : joined_step(step, steps[next], from[next]);
      if (!joined) return {};
      step = *joined;
    }
    left /= extent;
    if (extent == 1 || step.stride == 0) {
      result.emplace_back();
    } else if (step.block % left == 0) {
      result.push_back({step.stride, step.block / left});
      step = {};
    } else if (left % step.block == 0) {
      result.push_back({step.stride * (left / step.block)});
    } else {
      return {};
    }
  }
  return result;
}

template <class T>
Spread spread_of(const Quantization& quantization, std::span<const T> values, Shape shape) {
  Spread spread{Tensor::of<T>({std::ssize(values)}, values), AxisSteps(shape.rank())};
  const std::optional<int> axis = quantization.axis();
  if (axis && quantization.block_size() == 0) spread.steps[*axis] = {1};
  if (axis && quantization.block_size() > 0) {
    const std::int64_t block = std::min(quantization.block_size(), shape[*axis]);
    shape[*axis] = ceil_div(shape[*axis], block);
    spread.steps = dense_steps(shape);
    spread.steps[*axis].block = block;
  }
  return spread;
}

bool is_exact_cast(DType from, DType to) {
  if (is_8_bit(from) && (to == DType::i32 || to == DType::i64)) return true;
  return to == DType::f32 && (is_8_bit(from) || ir::is_half(from) || from == to);
}

/// Each function looks back from a value or a node, through at most `reach` nodes.
class DequantizedFinder {
 public:
  explicit DequantizedFinder(ir::Editor& editor) : editor_(editor), graph_(editor.graph()) {}

  Found find(ir::ValueId id, int reach) {
    const Shape shape = graph_.type(id).shape;
    if (shape.elements() <= 0) return {};
    if (const Tensor* constant = graph_.constant(id)) {
      return Dequantized{shape, {*constant, dense_steps(shape)}};
    }
    const ir::Node* node = editor_.producer(id);
    if (node == nullptr || node->inputs.empty() || reach == 0) return {};
    const Op& op = node->op;
    if (op.as<Dequantize>()) return dequantize(*node, reach - 1);
    if (op.as<Binary>() || op.as<Multiply>()) return combine(*node, reach - 1);
    if (op.as<Gather>()) return gather(*node, reach - 1);
    if (!ops::is_one_of<Cast, Reinterpret, Transpose, Reshape, Squeeze, Unsqueeze>(op)) return {};

    Found found = find(node->inputs[0], reach - 1);
    if (!found) return {};
    const DType from = graph_.type(node->inputs[0]).dtype;
    const DType to = graph_.type(id).dtype;
    if (op.as<Cast>()) return is_exact_cast(from, to) ? found : std::nullopt;
    if (const auto* transpose = op.as<Transpose>()) {
      if (node->inputs.size() > 1 && !graph_.constant(node->inputs[1])) return {};
      found->transpose(ops::transposed_axes(*transpose, ir::operands_of(graph_, *node)));
      return found;
    }
    return from == to && found->reshape(shape) ? found : std::nullopt;
  }

 private:
  /// Gives `whole` a parameter, which is a rearranged constant that broadcasts to it.
  bool attach(Dequantized& whole, Spread Dequantized::*role, ir::ValueId id, int reach) {
    constexpr int farthest = 3;
    const Found part = find(id, std::min(reach, farthest));
    const int added = part ? whole.shape.rank() - part->shape.rank() : -1;
    if (added < 0 || !part->is_plain()) return false;
    AxisSteps steps(whole.shape.rank());
    for (int axis = 0; axis < part->shape.rank(); ++axis) {
      if (part->shape[axis] == 1) continue;
      if (part->shape[axis] != whole.shape[added + axis]) return false;
      steps[added + axis] = part->numbers.steps[axis];
    }
    whole.*role = {part->numbers.elements, std::move(steps)};
    return true;
  }

  Found dequantize(const ir::Node& node, int reach) {
    Found found = find(node.inputs[0], reach);
    if (!found || !found->is_plain() || node.op.as<Dequantize>()->to != DType::f32) return {};
    if (const Quantization own = graph_.type(node.inputs[0]).quantization) {
      found->scales = spread_of(own, own.scales(), found->shape);
      found->zero_points = spread_of(own, own.zero_points(), found->shape);
      return found;
    }
    const bool has_zero_points = node.inputs.size() > 2 && node.inputs[2] != ir::no_value;
    const bool is_whole =
        attach(*found, &Dequantized::scales, node.inputs[1], reach) &&
        (!has_zero_points || attach(*found, &Dequantized::zero_points, node.inputs[2], reach));
    return is_whole ? found : std::nullopt;
  }

  /// Arithmetic that is spelled out.
  Found combine(const ir::Node& node, int reach) {
    const auto is_float32 = [&](ir::ValueId id) { return graph_.type(id).dtype == DType::f32; };
    if (!std::ranges::all_of(node.inputs, is_float32) || !is_float32(node.outputs[0])) return {};
    const auto* binary = node.op.as<Binary>();
    const bool scales = binary == nullptr && node.op.as<Multiply>()->scale == 1;
    const bool subtracts = binary != nullptr && binary->kind == BinaryKind::subtract;
    const bool adds = binary != nullptr && binary->kind == BinaryKind::add;
    const Activation& activation = binary ? binary->activation : node.op.as<Multiply>()->activation;
    if (!(scales || subtracts || adds) || activation.kind != UnaryKind::identity) return {};

    const bool is_swapped =
        !subtracts && graph_.type(node.inputs[0]).shape != graph_.type(node.outputs[0]).shape;
    Found found = find(node.inputs[is_swapped ? 1 : 0], reach);
    if (!found || found->offsets.elements) return {};
    const bool is_next = subtracts ? found->is_plain() : adds == bool(found->scales.elements);
    const auto role = subtracts ? &Dequantized::zero_points
                      : scales  ? &Dequantized::scales
                                : &Dequantized::offsets;
    return is_next && attach(*found, role, node.inputs[is_swapped ? 0 : 1], reach) ? found
                                                                                   : std::nullopt;
  }

  /// Looks numbers up among levels, or repeats each of some parameters for its block.
  Found gather(const ir::Node& node, int reach) {
    const Gather& op = *node.op.as<Gather>();
    Found table = op.batch_axes == 0 ? find(node.inputs[0], std::min(reach, 2)) : std::nullopt;
    if (!table || !table->is_plain()) return {};
    if (Found found = find(node.inputs[1], reach);
        found && found->numbers.elements.dtype() == DType::u8) {
      const Tensor* levels = graph_.constant(node.inputs[0]);
      const int bits = packed_form_of(found->numbers.elements).bits;
      if (!found->is_plain() || levels == nullptr || bits == 8) return {};
      found->levels = *levels;
      return levels->type() == TensorType{DType::f32, {1 << bits}} ? found : std::nullopt;
    }

    if (graph_.type(node.inputs[1]).shape.rank() != 1 || !fold_list(node.inputs[1], 2)) return {};
    const Ints indices = ops::load<std::int64_t>(*graph_.constant(node.inputs[1]));
    const int axis = ops::resolve_axis(op.axis, table->shape.rank());
    const std::int64_t block = std::ranges::count(indices, 0);
    if (block == 0 || indices.back() >= table->shape[axis]) return {};
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
      if (indices[i] != i / block) return {};
    }
    table->shape[axis] = std::ssize(indices);
    AxisStep& step = table->numbers.steps[axis];
    step = indices.back() == 0 ? AxisStep{} : AxisStep{step.stride, step.block * block};
    return table;
  }

  /// Whether the value is a constant, or has now become one.
  bool fold_list(ir::ValueId id, int reach) {
    const ir::Node* node = editor_.producer(id);
    if (node == nullptr || reach == 0) return graph_.constant(id) != nullptr;
    for (const ir::ValueId operand : node->inputs) fold_list(operand, reach - 1);
    return ops::is_one_of<Range, Binary>(node->op) && ir::fold(graph_, *node);
  }

  ir::Editor& editor_;
  ir::Graph& graph_;
};

}  // namespace

bool Dequantized::is_plain() const {
  return !zero_points.elements && !scales.elements && !offsets.elements && !levels;
}

void Dequantized::transpose(const std::vector<int>& order) {
  const Dequantized old = *this;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = old.shape[order[axis]];
    for (const auto role : all_spreads) {
      if ((old.*role).elements) (this->*role).steps[axis] = (old.*role).steps[order[axis]];
    }
  }
}

bool Dequantized::reshape(const Shape& to) {
  if (to.elements() != shape.elements()) return false;
  for (const auto role : all_spreads) {
    if (!(this->*role).elements) continue;
    std::optional<AxisSteps> steps = reshaped_steps((this->*role).steps, shape, to);
    if (!steps) return false;
    (this->*role).steps = std::move(*steps);
  }
  shape = to;
  return true;
}

std::optional<Dequantized> find_dequantized(ir::Editor& editor, ir::ValueId id) {
  constexpr int farthest = 10;
  Found found = DequantizedFinder(editor).find(id, farthest);
  if (!found || !is_8_bit(found->numbers.elements.dtype())) return {};
  const bool repeats = found->numbers.elements.elements() != found->shape.elements() ||
                       std::ranges::any_of(found->numbers.steps, [](const AxisStep& step) {
                         return step.stride != 0 && step.block > 1;
                       });
  return repeats ? std::nullopt : found;
}

}  // namespace junco::passes
