#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "graph/symbolic/values.hpp"
#include "ops/support/fields.hpp"
#include "passes/passes.hpp"

// Common subexpression elimination. Each node is written down as a key: the bytes of its operator's
// fields, and then its operands. A node whose key has been seen gives its uses to that earlier
// node, so that the nodes after the two have equal operands in their turn.

namespace junco::passes {
namespace {

/// Equal bytes for equal things. Floats go by their bits, so 0 is not -0.
class Key {
 public:
  void clear() { bytes_.clear(); }
  const std::string& bytes() const { return bytes_; }

  void add_bytes(const void* data, std::size_t size) {
    if (size > 0) bytes_.append(static_cast<const char*>(data), size);
  }

  template <class T>
  void add(const T& value) {
    if constexpr (ops::HasFields<T>) {
      std::apply([&](const auto&... fields) { (add(fields), ...); }, value.fields());
    } else if constexpr (std::ranges::sized_range<T>) {
      add(std::ranges::size(value));
      for (const auto& element : value) add(element);
    } else {
      static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
      add_bytes(&value, sizeof(value));
    }
  }

  template <class T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  void add(const Encoding& encoding) {
    const Quantization& quantization = encoding.quantization;
    add(encoding.dtype);
    add(static_cast<bool>(quantization));
    if (!quantization) return;
    add(quantization.axis());
    add(quantization.block_size());
    add(quantization.scales());
    add(quantization.zero_points());
  }

 private:
  std::string bytes_;
};

/// Noise draws anew, a Custom may do anything, and subgraphs may hold either.
template <class T>
constexpr bool may_merge = !TypeList<Noise, Custom, If, Loop>::contains<T>;

/// Gives `kept` the extents that only `other`, which is the same value, is known to have.
void take_extents(Shape& kept, const Shape& other) {
  if (!kept.has_rank()) kept = other;
  for (int axis = 0; kept.rank() == other.rank() && axis < kept.rank(); ++axis) {
    if (kept[axis] == Shape::unknown) kept[axis] = other[axis];
  }
}

class DuplicateMerger {
 public:
  explicit DuplicateMerger(ir::Editor& editor) : editor_(editor), graph_(editor.graph()) {}

  void merge(const ir::Node& node) {
    if (!write_key(node)) return;
    const auto [seen, is_new] = nodes_.try_emplace(key_.bytes(), &node);
    if (is_new) return;
    // Every erased node has a live one with its operands, so the earlier node is still there.
    const std::vector<ir::ValueId>& kept = seen->second->outputs;
    const std::vector<ir::ValueId> results = node.outputs;
    for (std::size_t i = 0; i < results.size(); ++i) {
      take_extents(graph_.values[kept[i]].type.shape, graph_.type(results[i]).shape);
      editor_.replace_uses(results[i], kept[i]);
    }
  }

 private:
  /// Larger constants are weights, which are equal only to themselves.
  static constexpr std::size_t most_compared_bytes = 256;

  /// False for a node that must not be merged.
  bool write_key(const ir::Node& node) {
    key_.clear();
    key_.add(node.op.index());
    const bool is_mergeable = ops::visit_op(node.op, [&]<class T>(const T& attributes) {
      if constexpr (may_merge<T>) key_.add(attributes);
      return may_merge<T>;
    });
    if (!is_mergeable) return false;
    for (const ir::ValueId id : node.inputs) add_operand(id);
    return true;
  }

  void add_operand(ir::ValueId id) {
    const Tensor* constant = graph_.constant(id);
    const bool is_small = constant != nullptr && constant->bytes() <= most_compared_bytes;
    // Values that binding works out are equal if their expressions are.
    if (id != ir::no_value && ir::is_bound(graph_.values[id])) id = first_bound_like(id);
    key_.add(is_small);
    if (!is_small) return key_.add(id);
    key_.add(constant->type().encoding());
    key_.add(constant->shape());
    key_.add_bytes(constant->data(), constant->bytes());
  }

  ir::ValueId first_bound_like(ir::ValueId id) {
    const ir::Value& value = graph_.values[id];
    std::vector<ir::ValueId>& alike = bound_[value.symbolic->elements.back()];
    for (const ir::ValueId other : alike) {
      const ir::Value& known = graph_.values[other];
      if (known.type == value.type && known.symbolic->elements == value.symbolic->elements)
        return other;
    }
    return alike.emplace_back(id);
  }

  std::map<ir::Dim, std::vector<ir::ValueId>, ir::DimOrder> bound_;  // by their last element
  ir::Editor& editor_;
  ir::Graph& graph_;
  Key key_;
  std::unordered_map<std::string, const ir::Node*> nodes_;
};

}  // namespace

void merge_duplicates(ir::Editor& editor) {
  DuplicateMerger merger(editor);
  editor.for_each_node([&](const ir::Node& node) { merger.merge(node); });
}

void merge_integer_duplicates(ir::Editor& editor) {
  const auto is_index_or_mask = [&](ir::ValueId id) {
    const TensorType& type = editor.graph().type(id);
    return type.dtype == DType::i64 || type.dtype == DType::i32 || type.dtype == DType::boolean;
  };
  DuplicateMerger merger(editor);
  editor.for_each_node([&](const ir::Node& node) {
    if (std::ranges::all_of(node.outputs, is_index_or_mask)) merger.merge(node);
  });
}

}  // namespace junco::passes
