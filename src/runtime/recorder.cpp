#include "runtime/recorder.hpp"

#include <algorithm>
#include <limits>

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

Profile::Step describe(const Plan& plan, std::size_t index, const Options& options) {
  const Schedule& schedule = plan.schedule;
  const backends::Step& step = schedule.steps[index].step;
  // The schedule's own copies come after the backends' steps.
  const bool is_lowered = index < plan.origins.size();
  const Origin origin =
      is_lowered ? plan.origins[index] : Origin{.backend = "runtime", .is_copy = true};

  Profile::Step row;
  row.nodes = step.source;
  row.backend = origin.backend;
  row.kernel = step.kernel;
  const TensorType* type = &schedule.types[schedule.steps[index].first_operand];
  for (const ir::ValueId id : step.inputs) {
    if (id != ir::no_value) row.inputs.push_back(*type);
    ++type;
  }
  row.outputs.assign(type, type + step.outputs.size());
  if (step.is_parallel) {
    row.threads = static_cast<int>(std::clamp<std::int64_t>(step.tasks, 1, schedule.threads));
  }
  row.is_copy = origin.is_copy;
  row.is_on_device = step.place != backends::Place::host;
  row.is_fallback = is_lowered && !origin.is_custom && is_fallback(origin.backend, options);

  const backends::Effort& effort = step.effort;
  (effort.has_integer_products ? row.integer_products : row.float_products) = effort.products;
  const std::size_t written = total_bytes(row.outputs);
  row.tensor_bytes = written + total_bytes(row.inputs, origin.is_selective ? written : SIZE_MAX);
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

std::vector<std::size_t>& Recorder::rows_of(const Plan& plan) {
  const std::size_t boundary = plan.continuation ? plan.continuation->boundary.size() : 0;
  return rows_.try_emplace(plan.key, plan.schedule.steps.size() + boundary, no_row).first->second;
}

Profile::Interval Recorder::interval(Time start, Time end) const {
  using Seconds = std::chrono::duration<double>;
  return {Seconds(start - origin_).count(), Seconds(end - origin_).count()};
}

void Recorder::add_steps(const Plan& plan, const std::vector<Span>& times) {
  std::vector<std::size_t>& rows = rows_of(plan);
  for (std::size_t i = 0; i < plan.schedule.steps.size(); ++i) {
    if (rows[i] == no_row) {
      rows[i] = profile_.steps.size();
      profile_.steps.push_back(describe(plan, i, options_));
    }
    profile_.steps[rows[i]].calls.push_back(interval(times[i].start, times[i].end));
  }
  profile_.arena_bytes = std::max(profile_.arena_bytes, plan.schedule.arena_bytes);
  profile_.live_bytes = std::max(profile_.live_bytes, plan.schedule.live_bytes);
  profile_.device_arena_bytes =
      std::max(profile_.device_arena_bytes, plan.schedule.device_arena_bytes);
}

void Recorder::add_boundary_node(const Plan& plan, std::size_t index, ops::Tensors operands,
                                 ops::Tensors results, Time start) {
  const Profile::Interval call = interval(start, Time::clock::now());
  std::size_t& row = rows_of(plan)[plan.schedule.steps.size() + index];
  if (row == no_row) {
    row = profile_.steps.size();
    const ir::Node& node = plan.continuation->boundary[index];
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

void Recorder::add_run(Time start) { profile_.runs.push_back(interval(start, Time::clock::now())); }

}  // namespace junco::runtime
