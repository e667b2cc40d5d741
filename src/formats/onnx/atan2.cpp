#include "formats/onnx/atan2.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "core/dtype.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::onnx {
namespace {

/// The two results of a Select on the sign of a value.
struct Sides {
  ir::ValueId above;
  ir::ValueId below;
  bool is_zero_above;
};

class Matcher {
 public:
  explicit Matcher(const ir::Graph& graph) : graph_(graph), producers_(ir::find_producers(graph)) {}

  /// The division, if the node is `x < 0 ? (y > 0 ? t + pi : t - pi) : t` for `t = atan(y / x)`.
  const ir::Node* division_under(const ir::Node& node) const {
    if (!node.op.as<Select>()) return nullptr;
    for (const ir::ValueId angle : {node.inputs[2], node.inputs[1]}) {
      const ir::Node* atan = producer<Unary>(angle, UnaryKind::atan);
      const ir::Node* division =
          atan ? producer<Binary>(atan->inputs[0], BinaryKind::divide) : nullptr;
      if (division && turns_by_quadrant(node, angle, *division)) return division;
    }
    return nullptr;
  }

 private:
  const ir::Node* producer(ir::ValueId id) const {
    return producers_[id] < 0 ? nullptr : &graph_.nodes[producers_[id]];
  }

  template <class T, class Kind>
  const ir::Node* producer(ir::ValueId id, Kind kind) const {
    const ir::Node* node = producer(id);
    return node && node->op.as<T>() && node->op.as<T>()->kind == kind ? node : nullptr;
  }

  /// Whether it is one constant, equal to `number` as far as its type or six digits allow.
  bool is_number(ir::ValueId id, double number) const {
    const Tensor* constant = graph_.constant(id);
    if (!constant || constant->elements() != 1 || !is_float(constant->dtype())) return false;
    const Tensor rounded(TensorType{constant->dtype()});
    ops::store(std::vector{number}, rounded);
    const double found = ops::load<double>(*constant)[0];
    return found == ops::load<double>(rounded)[0] ||
           std::abs(found - number) <= 1e-6 * std::abs(number);
  }

  std::optional<Sides> sides_of(const ir::Node* select, ir::ValueId value) const {
    const ir::Node* test =
        select && select->op.as<Select>() ? producer(select->inputs[0]) : nullptr;
    if (!test || !test->op.as<Compare>()) return {};
    const bool is_first = test->inputs[0] == value;
    if (test->inputs[is_first ? 0 : 1] != value || !is_number(test->inputs[is_first ? 1 : 0], 0)) {
      return {};
    }
    using enum Comparison;
    const Comparison kind = test->op.as<Compare>()->kind;
    if (kind == equal || kind == not_equal) return {};
    const bool holds_above = (kind == greater || kind == greater_equal) == is_first;
    const bool holds_at_zero = kind == greater_equal || kind == less_equal;
    return Sides{select->inputs[holds_above ? 1 : 2], select->inputs[holds_above ? 2 : 1],
                 holds_at_zero == holds_above};
  }

  /// Whether `id` is `angle + offset`.
  bool is_moved(ir::ValueId id, ir::ValueId angle, double offset) const {
    if (const ir::Node* sum = producer<Binary>(id, BinaryKind::add)) {
      return (sum->inputs[0] == angle && is_number(sum->inputs[1], offset)) ||
             (sum->inputs[1] == angle && is_number(sum->inputs[0], offset));
    }
    const ir::Node* difference = producer<Binary>(id, BinaryKind::subtract);
    return difference && difference->inputs[0] == angle &&
           is_number(difference->inputs[1], -offset);
  }

  bool turns_by_quadrant(const ir::Node& select, ir::ValueId angle,
                         const ir::Node& division) const {
    using std::numbers::pi;
    const std::optional<Sides> by_x = sides_of(&select, division.inputs[1]);
    if (!by_x || by_x->above != angle || !by_x->is_zero_above) return false;
    const std::optional<Sides> by_y = sides_of(producer(by_x->below), division.inputs[0]);
    // A constant with more axes than the operands would add them to the result.
    const bool keeps_rank =
        graph_.type(select.outputs[0]).shape.rank() == graph_.type(angle).shape.rank();
    return by_y && keeps_rank && is_moved(by_y->above, angle, pi) &&
           is_moved(by_y->below, angle, -pi);
  }

  const ir::Graph& graph_;
  std::vector<int> producers_;
};

}  // namespace

void restore_atan2(ir::Graph& graph) {
  const Matcher matcher(graph);
  for (ir::Node& node : graph.nodes) {
    const ir::Node* division = matcher.division_under(node);
    if (division == nullptr) continue;
    node.op = Binary{BinaryKind::atan2};
    node.inputs = division->inputs;
  }
}

}  // namespace junco::formats::onnx
