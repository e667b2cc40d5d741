#include <algorithm>

#include "core/dtype.hpp"
#include "core/packed_numbers.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"
#include "passes/passes.hpp"
#include "passes/quantize/block_matrix.hpp"

// Weights of a few bits that a graph turns into floats would be folded to a float constant. This
// gives their users the small numbers instead:
//
//     MatMul(x, Dequantize(w))      becomes      BlockMatMul(x, bytes of w, scales)
//     Gather(Dequantize(w), i)      becomes      numbers in Gather(bytes of w, i) * Gather(scales,
//     i)

namespace junco::passes {
namespace {

/// Weights whose floats fit the second cache are multiplied faster as floats: for one row, 512 x
/// 512 is where that ends. What counts is the sum of a graph's.
constexpr std::int64_t least_weights_of_graph = 1 << 18;
/// Below this, a matrix or a table costs too little memory to matter.
constexpr std::int64_t least_small_weights = 1 << 14;

bool has_many_small_weights(const ir::Graph& graph) {
  std::int64_t count = 0;
  for (const ir::Value& value : graph.values) {
    if (value.constant && is_8_bit(value.type.dtype)) count += value.constant.elements();
  }
  return count >= least_weights_of_graph;
}

std::optional<Dequantized> find_large_weights(ir::Editor& editor, ir::ValueId id) {
  const Shape& shape = editor.graph().type(id).shape;
  if (shape.rank() < 2 || shape.elements() < least_small_weights) return {};
  return find_dequantized(editor, id);
}

ir::ValueId constant_or_none(ir::Graph& graph, const Tensor& tensor) {
  return tensor ? graph.add_constant(tensor) : ir::no_value;
}

/// The row that is added to a product and nothing else, with the node that adds it.
const ir::Node* bias_adder(const ir::Editor& editor, const ir::Node& product, ir::ValueId& bias) {
  const ir::Graph& graph = editor.graph();
  const ir::ValueId result = product.outputs[0];
  const ir::Node* user = editor.only_user(result);
  const Binary* add = user != nullptr ? user->op.as<Binary>() : nullptr;
  if (add == nullptr || add->kind != BinaryKind::add || add->output ||
      add->activation.kind != UnaryKind::identity) {
    return nullptr;
  }
  const ir::ValueId other = user->inputs[user->inputs[0] == result ? 1 : 0];
  const Shape& weights = graph.type(product.inputs[1]).shape;
  const std::int64_t columns = weights.end()[product.op.as<MatMul>()->transpose_b ? -2 : -1];
  if (!graph.constant(other) || graph.type(other) != TensorType{DType::f32, {columns}}) return {};
  bias = other;
  return user;
}

void multiply_in_blocks(ir::Editor& editor, const ir::Node& node) {
  ir::Graph& graph = editor.graph();
  const MatMul op = *node.op.as<MatMul>();
  const auto is_float32 = [&](ir::ValueId id) {
    return id == ir::no_value || graph.type(id).dtype == DType::f32;
  };
  if (op.transpose_a || !std::ranges::all_of(node.inputs, is_float32)) return;
  if (!is_float32(node.outputs[0])) return;
  std::optional<Dequantized> weights = find_large_weights(editor, node.inputs[1]);
  if (!weights) return;
  // Leading axes of extent 1 change nothing, unless they add to the input's rank.
  const Shape shape = weights->shape;
  if (shape.rank() > std::max(graph.type(node.inputs[0]).shape.rank(), 2)) return;
  if (!weights->reshape({shape.end()[-2], shape.end()[-1]})) return;
  if (!op.transpose_b) weights->transpose({1, 0});
  const std::int64_t depth = weights->shape[1];
  const std::int64_t block = block_length_of(*weights);
  if (block < depth && block % 16 != 0) return;
  const std::optional<BlockMatrix> matrix = to_block_matrix(*weights, EqualRows::repeat);
  if (!matrix) return;

  ir::ValueId bias = node.inputs.size() > 2 ? node.inputs[2] : ir::no_value;
  const bool activates = op.activation.kind != UnaryKind::identity;
  const ir::Node* adder =
      bias == ir::no_value && !activates ? bias_adder(editor, node, bias) : nullptr;
  std::vector operands = {node.inputs[0],
                          graph.add_constant(matrix->weights),
                          graph.add_constant(matrix->scales),
                          bias,
                          constant_or_none(graph, matrix->zero_points),
                          constant_or_none(graph, matrix->offsets),
                          constant_or_none(graph, matrix->levels)};
  while (operands.back() == ir::no_value) operands.pop_back();
  const BlockMatMul product{depth, matrix->bits, block < depth ? block : 0};
  if (activates) {
    const auto [kind, alpha, beta] = op.activation;
    const ir::ValueId sums = editor.insert(node, product, operands, node.name);
    editor.replace(node, Unary{kind, alpha, beta}, {sums});
  } else {
    editor.replace(node, product, operands);
    if (adder != nullptr) editor.replace_uses(adder->outputs[0], node.outputs[0]);
  }
}

/// Adds the nodes that take the place of a Gather from a table of [..., depth].
class RowLookup {
 public:
  RowLookup(ir::Editor& editor, const ir::Node& gather, const BlockMatrix& matrix)
      : editor_(editor), gather_(gather), matrix_(matrix) {}

  /// Each number, or its level, less `zero`.
  ir::ValueId numbers(DType dtype, float zero = 0) const {
    const int bits = matrix_.bits;
    if (bits == 8) {
      const ir::ValueId stored = add(Cast{dtype}, {rows_of(matrix_.weights)});
      return zero == 0 ? stored : subtract(stored, constant(Tensor::of<float>({}, {zero})));
    }
    // A table has what each of the 256 bytes holds at each of its places.
    const int places = 8 / bits;
    const int sign = matrix_.weights.dtype() == DType::i8 ? 1 << (bits - 1) : 0;
    std::vector<float> meanings(256 * places);
    for (int i = 0; i < std::ssize(meanings); ++i) {
      const auto byte = static_cast<std::uint8_t>(i);
      const int number = (packed_number(&byte, bits, i / 256) ^ sign) - sign;
      meanings[i] = matrix_.levels ? matrix_.levels.values<float>()[number] : number - zero;
    }
    const Tensor table({dtype, {std::ssize(meanings)}});
    ops::store(meanings, table);
    std::vector<std::int32_t> starts(matrix_.depth);
    for (std::int64_t k = 0; k < matrix_.depth; ++k) starts[k] = k % places * 256;
    const Tensor bytes = matrix_.weights.reinterpret({DType::u8, matrix_.weights.shape()});
    const ir::ValueId entries =
        add(Binary{}, {add(Cast{DType::i32}, {repeated(rows_of(bytes), places)}),
                       constant(Tensor::of<std::int32_t>({matrix_.depth}, starts))});
    return add(Gather{}, {constant(table), entries});
  }

  ir::ValueId real_numbers() const {
    const bool is_centred = !matrix_.zero_points && matrix_.weights.dtype() == DType::u8;
    ir::ValueId real = numbers(DType::f32, is_centred ? 1 << (matrix_.bits - 1) : 0);
    if (matrix_.zero_points) real = subtract(real, parameters(matrix_.zero_points));
    real = add(Multiply{}, {real, parameters(matrix_.scales)});
    return matrix_.offsets ? add(Binary{}, {real, parameters(matrix_.offsets)}) : real;
  }

  ir::ValueId add(const Op& op, List<ir::ValueId> operands) const {
    return editor_.insert(gather_, op, operands, gather_.name);
  }

 private:
  ir::ValueId constant(const Tensor& tensor) const { return editor_.graph().add_constant(tensor); }

  ir::ValueId subtract(ir::ValueId a, ir::ValueId b) const {
    return add(Binary{BinaryKind::subtract}, {a, b});
  }

  ir::ValueId rows_of(const Tensor& rows) const {
    Shape shape = editor_.graph().type(gather_.inputs[0]).shape;
    shape[shape.rank() - 1] = rows.shape()[1];
    return add(gather_.op, {constant(rows.reinterpret({rows.dtype(), shape})), gather_.inputs[1]});
  }

  /// Has each element of a row so many times, up to the depth.
  ir::ValueId repeated(ir::ValueId rows, std::int64_t times) const {
    if (times == 1 || times >= matrix_.depth) return rows;
    Ints places(matrix_.depth);
    for (std::int64_t k = 0; k < matrix_.depth; ++k) places[k] = k / times;
    return add(Gather{-1}, {rows, constant(Tensor::of<std::int64_t>({matrix_.depth}, places))});
  }

  /// As float32, in a shape that broadcasts to the rows.
  ir::ValueId parameters(const Tensor& all) const {
    ir::ValueId own = all.shape().rank() == 1 ? constant(all) : rows_of(all);
    if (all.dtype() != DType::f32) own = add(Cast{DType::f32}, {own});
    return repeated(own, matrix_.block);
  }

  ir::Editor& editor_;
  const ir::Node& gather_;
  const BlockMatrix& matrix_;
};

void look_up_in_blocks(ir::Editor& editor, const ir::Node& node) {
  std::optional<Dequantized> table = find_large_weights(editor, node.inputs[0]);
  if (!table || node.op.as<Gather>()->batch_axes != 0) return;
  const Shape shape = table->shape;
  const std::int64_t depth = shape.end()[-1];
  const Encoding encoding = editor.graph().type(node.outputs[0]).encoding();
  const bool is_real = encoding.dtype == DType::f32;
  const bool is_packed = packed_form_of(table->numbers.elements).bits < 8;
  if (!is_real && !(is_8_bit(encoding.dtype) && is_packed && !encoding.quantization.axis())) return;
  if (ops::resolve_axis(node.op.as<Gather>()->axis, shape.rank()) == shape.rank() - 1) return;
  if (!table->reshape({shape.elements() / depth, depth})) return;
  const std::optional<BlockMatrix> matrix = to_block_matrix(*table, EqualRows::keep_one);
  if (!matrix) return;

  const RowLookup lookup(editor, node, *matrix);
  ir::ValueId rows = is_real ? lookup.real_numbers() : lookup.numbers(encoding.dtype);
  if (encoding.quantization) rows = lookup.add(Reinterpret{encoding}, {rows});
  editor.replace_uses(node.outputs[0], rows);
}

}  // namespace

void keep_weights_small(ir::Editor& editor) {
  if (!has_many_small_weights(editor.graph())) return;
  // Backwards, since the formula of some weights may itself have a Gather.
  editor.for_each_node_backwards([&](const ir::Node& node) {
    if (node.op.as<MatMul>()) return multiply_in_blocks(editor, node);
    if (node.op.as<Gather>()) look_up_in_blocks(editor, node);
  });
}

}  // namespace junco::passes
