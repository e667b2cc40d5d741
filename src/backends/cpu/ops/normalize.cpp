#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/blocks.hpp"
#include "backends/cpu/elementwise/casts.hpp"
#include "kernels/rows.hpp"
#include "ops/support/arguments.hpp"

namespace junco::backends::cpu {
namespace {

const std::byte* operand_or(const Task& task, std::size_t index, const float& otherwise) {
  const std::byte* given = task.input(index);
  return given != nullptr ? given : reinterpret_cast<const std::byte*>(&otherwise);
}

/// A task is some groups. The offsets are those of the input, the scale and the bias.
struct NormalizeStep {
  Normalize op;
  kernels::Kernel<kernels::MomentsArgs> moments;
  kernels::Kernel<kernels::StandardizeArgs> standardize;
  Nest groups;
  Nest members;
  Split split = {};

  static constexpr std::int64_t most_groups = 16;

  /// Groups go together if each is one row with the same scale and bias, and they stay cached.
  std::int64_t groups_at_once() const {
    constexpr std::int64_t cached_floats = 2048;
    const auto is_shared = [](const StridedLoop& loop) {
      return loop.extent == 1 || (loop.strides[1] == 0 && loop.strides[2] == 0);
    };
    const bool are_alike = members.row().extent == members.elements() &&
                           std::ranges::all_of(groups.loops(), is_shared);
    return are_alike ? std::clamp<std::int64_t>(cached_floats / members.elements(), 1, +most_groups)
                     : 1;
  }

  void operator()(const Task& task) const {
    const std::int64_t most = groups_at_once();
    const std::int64_t end = split.end(task.index);
    for (std::int64_t group = split.begin(task.index); group < end; group += most) {
      normalize(task, groups.offsets_of(group), std::min(most, end - group));
    }
  }

  void normalize(const Task& task, const Offsets& start, std::int64_t together) const {
    std::array<kernels::Standardization, most_groups> results;
    moments({reinterpret_cast<const float*>(task.input(0) + start[0]), together, members.elements(),
             op.epsilon, op.centred, results.data()});
    kernels::StandardizeArgs args{};
    args.rows = together;
    args.by = results.data();
    args.is_scale_dense = members.row().strides[1] != 0;
    args.is_bias_dense = members.row().strides[2] != 0;
    members.walk(0, members.elements(),
                 [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                   args.count = count;
                   for (std::int64_t row = 0; row < rows; ++row) {
                     const auto offset = [&](std::size_t i) {
                       return start[i] + at[i] + row * members.rows().strides[i];
                     };
                     args.input = task.input(0) + offset(0);
                     args.scale = operand_or(task, 1, args.no_scale) + offset(1);
                     args.bias = operand_or(task, 2, args.no_bias) + offset(2);
                     args.output = task.output() + offset(0);
                     standardize(args);
                   }
                 });
  }
};

}  // namespace

template <>
bool supports(const Normalize&, const Site& site) {
  return computes_in_float32(site.output().dtype);
}

template <>
void lower(const Normalize& normalize, Lowering& lowering) {
  lower_in_float32(lowering, [&](std::vector<ir::ValueId> inputs, ir::ValueId output) {
    const ir::Graph& graph = lowering.site().graph;
    inputs.resize(3, ir::no_value);
    const auto type = [&](std::size_t i) {
      return inputs[i] == ir::no_value ? nullptr : &graph.type(inputs[i]);
    };
    const Shape& shape = graph.type(output).shape;
    const std::vector<StridedLoop> loops = broadcast_loops(shape, {type(0), type(1), type(2)});
    const auto axis = loops.begin() + ops::resolve_axis(normalize.axis, shape.rank());
    NormalizeStep step{normalize, lowering.find<kernels::MomentsArgs>("moments", DType::f32),
                       lowering.find<kernels::StandardizeArgs>("standardize", DType::f32),
                       Nest({loops.begin(), axis}), Nest({axis, loops.end()})};
    step.split =
        split_work(step.groups.elements(),
                   cost::normalize::group +
                       cost::normalize::element * static_cast<double>(step.members.elements()),
                   lowering.threads());
    lowering.emit({.inputs = inputs, .outputs = {output}, .run = step, .in_place_inputs = 1},
                  step.split, {step.moments.entry, step.standardize.entry});
  });
}

}  // namespace junco::backends::cpu
