#include "passes/simplify/formulas/region.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <optional>
#include <span>

#include "core/dtype.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"
#include "passes/simplify/formulas/constants.hpp"

namespace junco::passes::formulas {
namespace {

constexpr std::size_t most_nodes = 24;
constexpr double infinity = std::numeric_limits<double>::infinity();
// Adding a larger number is a way to round, which a real-valued formula would lose.
constexpr double largest_constant = 0x1p16;
// The elements of a reduction over open extents. No float32 is this number or its reciprocal.
constexpr double open_count = 1000 * std::numbers::pi;

bool is_arithmetic(const Op& op) { return op.as<Binary>() || op.as<Multiply>(); }
bool is_reshape(const Op& op) { return op.as<Reshape>() || op.as<Unsqueeze>() || op.as<Squeeze>(); }

/// Float64 is left alone, since the constants of a match may be off in their sixth digit.
bool may_be_in_region(const ir::Graph& graph, const ir::Node& node) {
  const Op& op = node.op;
  const bool fits = is_arithmetic(op) || is_reshape(op) || op.as<Unary>() || op.as<Reduce>() ||
                    op.as<Broadcast>();
  if (!fits) return false;
  const DType dtype = graph.type(node.outputs[0]).dtype;
  return is_float(dtype) && dtype != DType::f64 && graph.type(node.inputs[0]).dtype == dtype;
}

bool applies_function(const Op& op) {
  if (const auto* multiply = op.as<Multiply>()) return multiply->activation != Activation{};
  if (const auto* binary = op.as<Binary>()) {
    return binary->activation != Activation{} || binary->kind == BinaryKind::power ||
           binary->kind == BinaryKind::minimum || binary->kind == BinaryKind::maximum;
  }
  return op.as<Unary>() != nullptr;
}

/// Without the operands that give a shape or axes.
std::span<const ir::ValueId> data_operands(const ir::Node& node) {
  return std::span(node.inputs).first(is_arithmetic(node.op) ? 2 : 1);
}

Formula formula_of(const Activation& function, const Formula& a, double count) {
  const double alpha = function.alpha;
  const double beta = function.beta;
  const double slope = meant_by(alpha, count);
  switch (function.kind) {
    case UnaryKind::identity: return a;
    case UnaryKind::negate: return -a;
    case UnaryKind::linear: return slope * a + beta;
    case UnaryKind::square: return square(a);
    case UnaryKind::clamp: return clamp(a, alpha, beta);
    case UnaryKind::hard_sigmoid: return clamp(slope * a + beta, 0, 1);
    case UnaryKind::sigmoid: return sigmoid(a);
    case UnaryKind::tanh: return tanh(a);
    case UnaryKind::erf: return erf(a);
    case UnaryKind::exp: return exp(a);
    case UnaryKind::sqrt: return sqrt(a);
    case UnaryKind::rsqrt: return 1 / sqrt(a);
    case UnaryKind::reciprocal: return 1 / a;
    default: return Formula::unknown();
  }
}

Formula power(const Formula& a, std::optional<double> exponent) {
  if (exponent == 2) return a * a;
  if (exponent == 3) return a * a * a;
  if (exponent == 0.5) return sqrt(a);
  return exponent == -0.5 ? 1 / sqrt(a) : Formula::unknown();
}

/// Every value of a region must have the input's shape, or that of a reduction's result with or
/// without its axes. Values of one rank then line up as the formula assumes. All of them come from
/// the one input, so an unknown extent is the input's own at that axis, if no node has moved it.
class Reader {
 public:
  Reader(const ir::Graph& graph, ir::ValueId input)
      : graph_(graph), whole_(graph.type(input).shape), kept_(whole_), dropped_(whole_) {
    formulas_[input] = Formula::input();
  }

  Reading read(const Region& region) && {
    const ir::ValueId result = region.nodes.front()->outputs[0];
    if (!whole_.has_rank() || shape(result) != whole_) return {Formula::unknown()};
    for (auto node = region.nodes.rbegin(); node != region.nodes.rend(); ++node) {
      const ir::ValueId id = (*node)->outputs[0];
      formulas_[id] = of_node(**node);
      if (shape(id) != whole_ && !is_statistic(id)) return {Formula::unknown()};
    }
    reading_.formula = formulas_[result];
    return std::move(reading_);
  }

 private:
  const Shape& shape(ir::ValueId id) const { return graph_.type(id).shape; }
  bool is_statistic(ir::ValueId id) const {
    return reading_.reduced_axes > 0 && (shape(id) == kept_ || shape(id) == dropped_);
  }

  /// The elements of a mean. Until a reduction has been read, those of the last axis stand in.
  double count() const {
    if (reading_.reduced_elements == open_count) return 1;
    if (reading_.reduced_axes > 0 || whole_.rank() == 0) return reading_.reduced_elements;
    return static_cast<double>(std::max<std::int64_t>(whole_[whole_.rank() - 1], 1));
  }

  std::optional<double> number(ir::ValueId id) const {
    const Tensor* constant = graph_.constant(id);
    if (constant == nullptr || constant->elements() != 1) return {};
    return ops::load<double>(*constant)[0];
  }

  Formula of_value(ir::ValueId id) {
    if (graph_.constant(id) == nullptr) return formulas_[id];
    const std::optional<double> value = number(id);
    if (!value) return Formula::tensor(id);
    return std::abs(*value) <= largest_constant ? meant_by(*value, count()) : Formula::unknown();
  }

  Formula of_node(const ir::Node& node) {
    const Formula a = of_value(node.inputs[0]);
    if (const auto* unary = node.op.as<Unary>()) {
      return formula_of({unary->kind, unary->alpha, unary->beta}, a, count());
    }
    if (const auto* reduce = node.op.as<Reduce>()) return of_reduction(*reduce, node, a);
    if (!is_arithmetic(node.op)) return moves_nothing(node) ? a : Formula::unknown();
    if (!lines_up(node)) return Formula::unknown();
    if (const auto* multiply = node.op.as<Multiply>()) {
      return formula_of(multiply->activation,
                        a * of_value(node.inputs[1]) * meant_by(multiply->scale, count()), count());
    }
    const Binary& binary = *node.op.as<Binary>();
    return formula_of(binary.activation, of_binary(binary.kind, node.inputs[0], node.inputs[1]),
                      count());
  }

  bool lines_up(const ir::Node& node) const {
    const int rank = shape(node.outputs[0]).rank();
    return std::ranges::all_of(node.inputs, [&](ir::ValueId id) {
      const Tensor* constant = graph_.constant(id);
      if (constant == nullptr) return shape(id).rank() == rank;
      return constant->elements() == 1 || rank == whole_.rank();
    });
  }

  bool moves_nothing(const ir::Node& node) const {
    const Shape& from = shape(node.inputs[0]);
    const Shape& to = shape(node.outputs[0]);
    if (node.op.as<Broadcast>()) return to.is_static() && from.rank() == to.rank();
    // Two unknown extents could be traded against each other, and beside a 0 one could be anything.
    const auto open = std::ranges::count(to, Shape::unknown);
    const bool may_move_open = open > 1 || (open == 1 && std::ranges::count(to, 0) > 0);
    const bool has_known_axes =
        !node.op.as<Reshape>() && (node.inputs.size() < 2 || node.inputs[1] == ir::no_value ||
                                   graph_.constant(node.inputs[1]) != nullptr);
    if (may_move_open && !has_known_axes) return false;
    return from == to || (is_statistic(node.inputs[0]) && is_statistic(node.outputs[0]));
  }

  Formula of_binary(BinaryKind kind, ir::ValueId left, ir::ValueId right) {
    const bool is_bound = kind == BinaryKind::minimum || kind == BinaryKind::maximum;
    if (is_bound && number(left)) std::swap(left, right);
    if (is_bound && !number(right)) return Formula::unknown();
    const Formula a = of_value(left);
    switch (kind) {
      case BinaryKind::add: return a + of_value(right);
      case BinaryKind::subtract: return a - of_value(right);
      case BinaryKind::divide: return a / of_value(right);
      case BinaryKind::squared_difference: return square(a - of_value(right));
      case BinaryKind::power: return power(a, number(right));
      case BinaryKind::minimum: return clamp(a, -infinity, number(right).value_or(0));
      case BinaryKind::maximum: return clamp(a, number(right).value_or(0), infinity);
      default: return Formula::unknown();
    }
  }

  /// False unless these are the last axes, and the same as those of every other reduction.
  bool agree_on(const std::vector<bool>& is_reduced) {
    const auto axes = static_cast<int>(std::ranges::count(is_reduced, true));
    if (axes == 0 || !std::is_sorted(is_reduced.begin(), is_reduced.end())) return false;
    if (reading_.reduced_axes > 0) return axes == reading_.reduced_axes;
    const int first = whole_.rank() - axes;
    reading_.reduced_axes = axes;
    const Shape reduced = ops::extents_between(whole_, first, whole_.rank());
    reading_.reduced_elements =
        reduced.is_static() ? static_cast<double>(reduced.elements()) : open_count;
    kept_ = dropped_ = ops::extents_between(whole_, 0, first);
    while (kept_.rank() < whole_.rank()) kept_.push_back(1);
    return reading_.reduced_elements > 1;
  }

  Formula of_reduction(const Reduce& reduce, const ir::Node& node, const Formula& a) {
    const std::vector<ops::Operand> operands = ir::operands_of(graph_, node);
    if (shape(node.inputs[0]) != whole_ || !ops::list_argument(reduce.axes, operands, 1) ||
        !agree_on(ops::reduced_axes(reduce, operands))) {
      return Formula::unknown();
    }
    switch (reduce.kind) {
      case ReduceKind::mean: return mean(a);
      case ReduceKind::sum:
        reading_.sums_open_axes = reading_.reduced_elements == open_count;
        return mean(a) * reading_.reduced_elements;
      case ReduceKind::max: return max(a);
      default: return Formula::unknown();
    }
  }

  const ir::Graph& graph_;
  Shape whole_;
  Shape kept_;
  Shape dropped_;
  std::map<ir::ValueId, Formula> formulas_;
  Reading reading_;
};

}  // namespace

std::vector<Region> regions_ending_in(const ir::Node& last, const ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  const auto position = [&](ir::ValueId id) {
    return editor.producer(id) ? editor.position(*editor.producer(id)) : -1;
  };
  std::vector<Region> regions;
  std::vector<const ir::Node*> nodes;
  // What those nodes read from outside, once for each time. The latest is taken in next, so by
  // then all its readers that can be within are.
  std::vector<ir::ValueId> open;
  bool has_function = false;
  for (const ir::Node* node = &last; nodes.size() < most_nodes && may_be_in_region(graph, *node);) {
    nodes.push_back(node);
    has_function = has_function || applies_function(node->op);
    for (const ir::ValueId id : data_operands(*node)) {
      if (graph.constant(id) == nullptr) open.push_back(id);
    }
    if (open.empty()) break;
    const ir::ValueId latest = std::ranges::max(open, {}, position);
    const auto reads = static_cast<int>(std::erase(open, latest));
    if (open.empty() && has_function && nodes.size() > 1) {
      regions.insert(regions.begin(), {latest, nodes});
    }
    node = editor.producer(latest);
    if (node == nullptr || editor.uses(latest) != reads) break;
  }
  return regions;
}

Reading read(const Region& region, const ir::Graph& graph) {
  return Reader(graph, region.input).read(region);
}

}  // namespace junco::passes::formulas
