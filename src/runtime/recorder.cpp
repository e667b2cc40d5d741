#include "runtime/recorder.hpp"

#include <algorithm>
#include <limits>

#include "graph/composites.hpp"
#include "plan/describe.hpp"

namespace junco::runtime {
namespace {

constexpr std::size_t no_row = std::numeric_limits<std::size_t>::max();

std::size_t total_bytes(const std::vector<TensorType>& types, std::size_t most_of_each = SIZE_MAX) {
  std::size_t bytes = 0;
  for (const TensorType& type : types) bytes += std::min(type.bytes(), most_of_each);
  return bytes;
}

bool is_fallback(std::string_view backend, const Options& options) {
  return std::ranges::count(options.backends, backend) == 0;
}

/// Whether the node reads no more of an operand than it writes.
bool selects(const ir::Node& node) {
  return ir::as<ir::CacheUpdate>(node.op) ||
         ops::is_one_of<Slice, StridedSlice, Gather, GatherNd, GatherElements>(node.op);
}

bool only_copies(const ir::Node& node) {
  return selects(node) || ir::as<ir::Copy>(node.op) ||
         ops::is_one_of<Transpose, Concat, Pad, Broadcast, Reshape>(node.op);
}

Profile::Step describe(const plan::Plan& plan, std::size_t index, const Options& options) {
  const plan::ScheduledStep& scheduled = plan.schedule->steps[index];
  const backends::Step& step = *plan.steps[index];
  const ir::Node& node = plan.program->graph.nodes[scheduled.node];
  Profile::Step row;
  row.nodes = plan::source_of(plan, index);
  row.backend = plan::backend_of(plan, index);
  row.kernel = plan::kernels_of(plan, index);
  for (std::size_t operand = scheduled.first_operand; operand < scheduled.end_operand; ++operand) {
    if (plan.schedule->ids[operand] == ir::no_value) continue;
    (operand < scheduled.first_output ? row.inputs : row.outputs)
        .push_back(plan::operand_type(plan, operand));
  }
  if (step.is_parallel) {
    row.threads = static_cast<int>(std::clamp<std::int64_t>(step.tasks, 1, plan.threads));
  }
  const bool is_transfer = scheduled.unit < 0;
  const bool gives_result = !is_transfer && plan.schedule->ids[scheduled.first_output] <
                                                std::ssize(plan.program->graph.values);
  row.is_copy = is_transfer || (gives_result && only_copies(node));
  row.is_on_device = step.place != backends::Place::host;
  row.is_fallback = node.backend != plan::runtime_backend && node.op.as<Custom>() == nullptr &&
                    is_fallback(row.backend, options);

  const backends::Effort& effort = step.effort;
  (effort.has_integer_products ? row.integer_products : row.float_products) = effort.products;
  const std::size_t written = total_bytes(row.outputs);
  row.tensor_bytes =
      written + total_bytes(row.inputs, gives_result && selects(node) ? written : SIZE_MAX);
  row.weight_bytes = effort.constant_bytes;
  return row;
}

std::vector<TensorType> types_of(ops::Tensors tensors) {
  std::vector<TensorType> types;
  for (const Tensor& tensor : tensors) {
    if (tensor) types.push_back(tensor.type());
  }
  return types;
}

}  // namespace

std::vector<std::size_t>& Recorder::rows_of(const plan::Plan& plan) {
  const plan::Continuation* next = plan.program->continuation.get();
  const std::size_t boundary = next ? next->remainder.boundary.size() : 0;
  return rows_.try_emplace(plan.key, plan.steps.size() + boundary, no_row).first->second;
}

Profile::Interval Recorder::interval(Time start, Time end) const {
  using Seconds = std::chrono::duration<double>;
  return {Seconds(start - origin_).count(), Seconds(end - origin_).count()};
}

void Recorder::add_steps(const plan::Plan& plan, const std::vector<Span>& times) {
  std::vector<std::size_t>& rows = rows_of(plan);
  if (!plan.steps.empty() && rows[0] == no_row) {
    profile_.live_bytes = std::max(profile_.live_bytes, plan::live_bytes(plan));
  }
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (rows[i] == no_row) {
      rows[i] = profile_.steps.size();
      profile_.steps.push_back(describe(plan, i, options_));
    }
    profile_.steps[rows[i]].calls.push_back(interval(times[i].start, times[i].end));
  }
  profile_.arena_bytes = std::max(profile_.arena_bytes, plan.arena_bytes);
  profile_.device_arena_bytes =
      std::max(profile_.device_arena_bytes, plan.schedule->device_arena_bytes);
}

void Recorder::add_boundary_node(const plan::Plan& plan, std::size_t index, ops::Tensors operands,
                                 ops::Tensors results, Time start) {
  const Profile::Interval call = interval(start, Time::clock::now());
  std::size_t& row = rows_of(plan)[plan.steps.size() + index];
  if (row == no_row) {
    row = profile_.steps.size();
    const ir::Node& node = plan.program->continuation->remainder.boundary[index];
    Profile::Step& step = profile_.steps.emplace_back();
    step.nodes = ir::describe(node);
    step.backend = step.kernel = "reference";
    step.inputs = types_of(operands);
    step.outputs = types_of(results);
    step.is_fallback = node.op.as<Custom>() == nullptr && is_fallback(step.backend, options_);
    step.tensor_bytes = total_bytes(step.inputs) + total_bytes(step.outputs);
  }
  profile_.steps[row].calls.push_back(call);
}

void Recorder::add_planning(Effort effort, Time start) {
  const Profile::Interval spent = interval(start, Time::clock::now());
  if (effort == Effort::bound) profile_.binds.push_back(spent);
  if (effort == Effort::compiled) profile_.compiles.push_back(spent);
}

void Recorder::add_run(Time start) { profile_.runs.push_back(interval(start, Time::clock::now())); }

}  // namespace junco::runtime
