#include "backends/opencl/ops/group.hpp"

#include <algorithm>
#include <map>

#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/elements.hpp"

// An ir::Elementwise becomes an instruction for each node, which one kernel interprets. For
// `t = a + b; y = t * tanh(t)` they are:
//
//     0: add       tensor 0, tensor 1    (saved)
//     1: tanh      last
//     2: multiply  saved 0, last

namespace junco::backends::opencl {
namespace {

static_assert(params::most_instructions >= ir::Elementwise::most_nodes);

/// Every argument is set for each launch, so most groups get a kernel with few. The most that one
/// can need are those of a tree of Selects.
constexpr std::size_t few_tensors = 8;
constexpr std::size_t most_tensors = 2 * ir::Elementwise::most_nodes + 1;

/// Their long code would make every group slow to compile, and take its registers.
bool is_rare_function(UnaryKind kind) {
  using enum UnaryKind;
  constexpr UnaryKind rare[] = {sin, cos, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh};
  return std::ranges::count(rare, kind) > 0;
}

/// Without its sources. A Cast is the identity, since loading converts.
params::Instruction instruction_for(const Op& op) {
  params::Instruction instruction{};
  Activation activation = ir::activation_of(op);
  if (const auto* unary = op.as<Unary>()) {
    activation = ops::function_of(*unary);
    instruction.kind = to_int(unary->kind);
    instruction.function = {unary->alpha, unary->beta};
  } else if (const auto* binary = op.as<Binary>()) {
    instruction.operation = params::operation_binary;
    instruction.kind = to_int(binary->kind);
  } else if (const auto* multiply = op.as<Multiply>()) {
    instruction.operation = params::operation_multiply;
    instruction.scale = multiply->scale;
  } else if (const auto* compare = op.as<Compare>()) {
    instruction.operation = params::operation_compare;
    instruction.kind = to_int(compare->kind);
  } else if (op.as<Select>()) {
    instruction.operation = params::operation_select;
  }
  const params::Format format = format_of({DType::f32}, activation);
  instruction.low = format.low;
  instruction.high = format.high;
  return instruction;
}

/// Views in a group change only axes of 1, so without those its nodes all have one shape.
Shape without_ones(const Shape& shape) {
  Shape kept;
  for (const std::int64_t extent : shape) {
    if (extent != 1) kept.push_back(extent);
  }
  return kept;
}

/// Along the axes of `without_ones(shape)`.
ops::Strides strides_without_ones(const Shape& from, const Shape& shape) {
  const ops::Strides all = broadcast_strides(from, shape);
  ops::Strides kept{};
  for (int axis = 0, count = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) kept[count++] = all[axis];
  }
  return kept;
}

class GroupAssembler {
 public:
  explicit GroupAssembler(Lowering& lowering)
      : lowering_(lowering), graph_(lowering.site().graph) {}

  void add(const ir::Node& node) {
    if (node.is_view) {
      writers_[node.outputs[0]] = writers_.at(node.inputs[0]);
      return;
    }
    params::Instruction& instruction = group_.instructions[group_.count];
    instruction = instruction_for(node.op);
    for (const ir::ValueId id : node.inputs) {
      connect(instruction.sources[instruction.source_count++], id, node);
    }
    writers_[node.outputs[0]] = group_.count++;
  }

  void launch() && {
    const JoinedAxes axes = join_axes(without_ones(lowering_.output().type.shape), strides_);
    lay_out(axes);
    // A processor repays the interpreting with its widest vectors, if the rows can fill them.
    const int widest = lowering_.traits().vector;
    const int length = axes.shape[axes.shape.rank() - 1] >= widest ? widest : run_length;
    group_.items = count_runs(axes.shape, length);
    std::vector<Operand> tensors = {lowering_.output()};
    for (const ir::ValueId id : operands_) tensors.push_back(lowering_.operand(id));
    const std::size_t room = operands_.size() <= few_tensors ? few_tensors : most_tensors;
    tensors.resize(1 + room);
    group_.result_type = type_of(tensors[0]);
    lowering_.launch({"group", "evaluate", {{"TENSORS", to_int(room)}, {"VECTOR", length}}},
                     tensors, group_, group_.items);
  }

 private:
  void connect(params::Source& source, ir::ValueId id, const ir::Node& reader) {
    const Tensor* constant = graph_.constant(id);
    if (const auto writer = writers_.find(id); writer != writers_.end()) {
      source.index = writer->second;
      source.from = source.index == group_.count - 1 ? params::from_last : params::from_saved;
      if (source.from == params::from_saved) group_.instructions[source.index].is_saved = 1;
    } else if (constant && constant->elements() == 1 && constant->dtype() == DType::f32) {
      source.from = params::from_number;
      source.number = ops::load<float>(*constant)[0];
    } else {
      source.from = params::from_tensor;
      source.index = to_int(std::ranges::find(operands_, id) - operands_.begin());
      if (source.index == std::ssize(operands_)) operands_.push_back(id);
      source.type = to_int(find_stored(graph_, id).type.dtype);
      loads_.push_back(&source);
      strides_.push_back(
          strides_without_ones(graph_.type(id).shape, graph_.type(reader.outputs[0]).shape));
    }
  }

  void lay_out(const JoinedAxes& axes) {
    const int unused = Shape::max_rank - axes.shape.rank();
    std::ranges::fill(group_.extents, 1);
    for (int axis = 0; axis < axes.shape.rank(); ++axis) {
      group_.extents[unused + axis] = to_int(axes.shape[axis]);
      for (std::size_t i = 0; i < loads_.size(); ++i) {
        loads_[i]->strides[unused + axis] = to_int(axes.strides[i][axis]);
      }
    }
  }

  Lowering& lowering_;
  const ir::Graph& graph_;
  params::Group group_{};
  std::map<ir::ValueId, int> writers_;  // the instruction that gives each value
  std::vector<ir::ValueId> operands_;
  std::vector<params::Source*> loads_;
  std::vector<ops::Strides> strides_;  // of each load
};

}  // namespace

bool can_join_group(const Site& site) {
  const Op& op = site.node.op;
  if (op.as<Compare>()) return site.input(0).dtype == DType::f32;
  if (!ir::is_elementwise(op) || site.output().dtype != DType::f32) return false;
  if (const auto* unary = op.as<Unary>()) return !is_rare_function(unary->kind);
  if (const auto* binary = op.as<Binary>()) return !calls_library(binary->kind);
  if (op.as<Cast>()) return is_narrow_float(site.input(0)) || site.input(0).dtype == DType::boolean;
  return op.as<Multiply>() || op.as<Select>();
}

template <>
void lower(const ir::Elementwise&, Lowering& lowering) {
  GroupAssembler assembler(lowering);
  for (const ir::Node& node : lowering.site().node.body) assembler.add(node);
  std::move(assembler).launch();
}

}  // namespace junco::backends::opencl
