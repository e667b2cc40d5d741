#include "backends/cpu/elementwise/byte_tables.hpp"

#include <cstring>

#include "backends/cpu/cost_model.hpp"
#include "core/dtype.hpp"
#include "kernels/look_up.hpp"
#include "ops/dispatch.hpp"

namespace junco::backends::cpu {
namespace {

alignas(buffer_alignment) constexpr ByteTable every_byte = [] {
  ByteTable bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(i);
  return bytes;
}();

TensorType as_list(const TensorType& type) {
  return {type.dtype, {std::ssize(every_byte)}, type.quantization};
}

bool is_scalar(const Tensor* constant) {
  return constant != nullptr && constant->elements() == 1 && !constant->quantization().axis();
}

}  // namespace

std::optional<std::size_t> writer_of(std::span<const ir::Node> nodes, const Use& use) {
  for (std::size_t node = use.node; node-- > 0;) {
    if (nodes[node].outputs[0] == nodes[use.node].inputs[use.operand]) return node;
  }
  return {};
}

ByteTables::ByteTables(const ir::Graph& graph, std::span<const ir::Node> nodes)
    : graph_(graph), nodes_(nodes), origins_(nodes.size()) {
  for (std::size_t node = 0; node < nodes.size(); ++node) origins_[node] = find_origin(node);
}

std::optional<Use> ByteTables::origin_of(std::size_t node) const {
  const std::optional<Use>& origin = origins_[node];
  const TensorType& result = graph_.type(nodes_[node].outputs[0]);
  if (!origin || size_of(result.dtype) != 1) return {};
  // From plain bytes to plain bytes, most kernels are faster than a table.
  const TensorType& from = graph_.type(nodes_[origin->node].inputs[origin->operand]);
  return from.quantization || result.quantization ? origin : std::nullopt;
}

ByteTable ByteTables::table_of(std::size_t node) {
  results_.resize(nodes_.size());
  ByteTable table;
  std::memcpy(table.data(), results_of(node).data(), table.size());
  return table;
}

std::optional<Use> ByteTables::find_origin(std::size_t index) const {
  const ir::Node& node = nodes_[index];
  if (graph_.type(node.outputs[0]).quantization.axis()) return {};
  if (node.is_view) return find_origin(Use{index, 0});
  std::optional<Use> origin;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == ir::no_value || is_scalar(graph_.constant(node.inputs[i]))) continue;
    const std::optional<Use> own = find_origin(Use{index, i});
    if (!own || (origin && !are_same(*origin, *own))) return {};
    origin = own;
  }
  return origin;
}

std::optional<Use> ByteTables::find_origin(const Use& use) const {
  const std::optional<std::size_t> writer = writer_of(nodes_, use);
  if (writer && origins_[*writer]) return origins_[*writer];
  const ir::Node& node = nodes_[use.node];
  const TensorType& type = graph_.type(node.inputs[use.operand]);
  const bool is_full = type.shape.elements() == graph_.type(node.outputs[0]).shape.elements();
  if (!is_full || !is_8_bit(type.dtype) || type.quantization.axis()) return {};
  return use;
}

bool ByteTables::are_same(const Use& a, const Use& b) const {
  return nodes_[a.node].inputs[a.operand] == nodes_[b.node].inputs[b.operand] &&
         writer_of(nodes_, a) == writer_of(nodes_, b);
}

Tensor ByteTables::values_of(const Use& use) {
  const ir::ValueId value = nodes_[use.node].inputs[use.operand];
  if (value == ir::no_value) return {};
  const TensorType& type = graph_.type(value);
  if (const Tensor* constant = graph_.constant(value); is_scalar(constant)) {
    return constant->reinterpret({type.dtype, {}, type.quantization});
  }
  const std::optional<std::size_t> writer = writer_of(nodes_, use);
  if (writer && origins_[*writer]) return results_of(*writer).reinterpret(as_list(type));
  return Tensor::view(as_list(type), every_byte.data());
}

const Tensor& ByteTables::results_of(std::size_t index) {
  Tensor& results = results_[index];
  if (results) return results;
  const ir::Node& node = nodes_[index];
  if (node.is_view) return results = values_of({index, 0});
  std::vector<Tensor> operands(node.inputs.size());
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = values_of({index, i});
  return results = ops::evaluate(node.op, operands)[0];
}

ArrayId append_look_up(const ByteTable& table, ArrayId input, const Lowering& lowering,
                       Chain& chain) {
  if (table == every_byte) return input;
  const auto kernel = lowering.find<kernels::LookUpArgs>("bytes", DType::u8);
  struct alignas(buffer_alignment) Aligned {
    ByteTable entries;
  };
  const auto run = [kernel, kept = Aligned{table}](const Arrays& arrays) {
    kernel({arrays.inputs[0], arrays.output, arrays.count, kept.entries.data()});
  };
  return chain.add({run, kernel.entry, 1, cost::elementwise::table_look_up / kernel.entry->lanes},
                   input);
}

}  // namespace junco::backends::cpu
