#include "backends/cpu/grouping.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "backends/cpu/byte_products.hpp"
#include "backends/cpu/chain.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {
namespace {

/// Whether the node's step writes its results patch by patch, in their final type.
bool takes_tail(const ir::Graph& graph, const ir::Node& node) {
  if (node.op.as<Conv>() == nullptr && node.op.as<MatMul>() == nullptr) return false;
  const TensorType& input = graph.type(node.inputs[0]);
  if (!input.quantization) return input.dtype == DType::f32 || is_8_bit(input.dtype);
  return is_byte_product({graph, node});
}

/// Whether each operand has an element for every result, one for each channel, or one for all.
bool reads_like_a_tail(const ir::Graph& graph, const ir::Node& node, std::int64_t channels) {
  const Shape& result = graph.type(node.outputs[0]).shape;
  return node.is_view || std::ranges::all_of(node.inputs, [&](ir::ValueId id) {
           if (id == ir::no_value) return true;
           const Shape& shape = graph.type(id).shape;
           if (shape.elements() == 1 || shape.elements() == result.elements()) return true;
           const AxisSet last = AxisSet{1} << (long_axes(result).size() - 1);
           return shape.elements() == channels && varying_axes(shape, result) == last;
         });
}

/// Goes from the last job to the first, so each group's nodes are gathered in reverse.
class Grouper {
 public:
  Grouper(const ir::Graph& graph, const ir::Usage& usage, std::vector<Job>& jobs)
      : graph_(graph), uses_(usage.counts), viewers_(usage.viewers), jobs_(jobs) {}

  void join_groups() {
    for (std::size_t index = jobs_.size(); index-- > 0;) {
      const ir::Node& node = *jobs_[index].node;
      if (!is_elementwise(node.op)) continue;
      const std::size_t group = only_reader(node.outputs[0]).value_or(index);
      Job& job = jobs_[group];
      job.activation = {};
      if (group != index) {
        add_views(node.outputs[0], job);
        job.source = std::exchange(jobs_[index], {}).source + ", " + job.source;
      }
      job.tail.push_back(node);
      for (const ir::ValueId id : node.inputs) {
        Readers& readers = readers_.try_emplace(id, Readers{group}).first->second;
        if (readers.group == group) ++readers.count;
      }
    }
  }

  void attach_tails() {
    for (std::size_t index = jobs_.size(); index-- > 0;) {
      Job& product = jobs_[index];
      if (product.node == nullptr || !takes_tail(graph_, *product.node)) continue;
      product.tail_input = product.output;
      const std::optional<std::size_t> group = only_reader(product.output);
      const bool takes_group = group && suits(jobs_[*group], product);
      if (takes_group) {
        Job& tail = jobs_[*group];
        add_views(product.output, tail);
        product.tail = std::move(tail.tail);
        product.output = tail.output;
        product.source += ", " + tail.source;
      }
      if (!kernels_end_in(product.activation, graph_.type(product.tail_input))) {
        const auto [kind, alpha, beta] = std::exchange(product.activation, {});
        product.tail.push_back(
            {Unary{kind, alpha, beta}, {product.tail_input}, {product.tail_input}});
      }
      if (takes_group) jobs_[*group] = std::exchange(product, {});
    }
  }

 private:
  /// The first group that was seen to read a value, and how often it does.
  struct Readers {
    std::size_t group;
    int count = 0;
  };

  /// Whether a view is all that reads its input, and changes only axes of extent 1 or the encoding.
  bool is_transparent(const ir::Node& view) const {
    const TensorType& from = graph_.type(view.inputs[0]);
    const TensorType& to = graph_.type(view.outputs[0]);
    return uses_[view.inputs[0]] == 1 && from.bytes() == to.bytes() &&
           long_axes(from.shape) == long_axes(to.shape);
  }

  const ir::Node* view_of(ir::ValueId value) const {
    const ir::Node* view = viewers_[value];
    return view != nullptr && is_transparent(*view) ? view : nullptr;
  }

  void add_views(ir::ValueId value, Job& group) const {
    const auto end = std::ssize(group.tail);
    for (; const ir::Node* view = view_of(value); value = view->outputs[0]) {
      group.tail.insert(group.tail.begin() + end, *view);
    }
  }

  /// The group that alone reads a value, if it does not broadcast it and has room for its writer.
  std::optional<std::size_t> only_reader(ir::ValueId value) const {
    std::ptrdiff_t added = 1;
    for (; const ir::Node* view = view_of(value); ++added) value = view->outputs[0];
    const auto found = readers_.find(value);
    if (found == readers_.end() || found->second.count != uses_[value]) return {};
    const Job& group = jobs_[found->second.group];
    if (std::ssize(group.tail) + added > most_chain_nodes ||
        graph_.type(value).shape.elements() != graph_.type(group.output).shape.elements()) {
      return {};
    }
    return found->second.group;
  }

  bool suits(const Job& group, const Job& product) const {
    const TensorType& type = graph_.type(product.output);
    const std::int64_t channels = type.shape[type.shape.rank() - 1];
    return is_elementwise(group.node->op) &&
           size_of(graph_.type(group.output).dtype) == size_of(type.dtype) &&
           std::ranges::all_of(group.tail, [&](const ir::Node& node) {
             return reads_like_a_tail(graph_, node, channels);
           });
  }

  const ir::Graph& graph_;
  const std::vector<int>& uses_;
  const std::vector<const ir::Node*>& viewers_;
  std::vector<Job>& jobs_;
  std::unordered_map<ir::ValueId, Readers> readers_;
};

}  // namespace

void join_elementwise(const ir::Graph& graph, const ir::Usage& usage, std::vector<Job>& jobs) {
  Grouper grouper(graph, usage, jobs);
  grouper.join_groups();
  grouper.attach_tails();
  std::erase_if(jobs, [](const Job& job) { return job.node == nullptr; });
  for (Job& job : jobs) std::ranges::reverse(job.tail);
}

}  // namespace junco::backends::cpu
