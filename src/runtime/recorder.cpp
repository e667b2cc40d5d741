#include "runtime/recorder.hpp"

#include <algorithm>

#include "graph/composites.hpp"
#include "plan/describe.hpp"

namespace junco::runtime {
namespace {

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
  return ops::is_one_of<Slice, StridedSlice, Gather, GatherNd, GatherElements>(node.op);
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

Profile::Interval Recorder::interval(Time start, Time end) const {
  using Seconds = std::chrono::duration<double>;
  return {Seconds(start - origin_).count(), Seconds(end - origin_).count()};
}

void Recorder::add_steps(const std::shared_ptr<const plan::Plan>& plan,
                         const std::vector<Span>& times) {
  const auto [record, is_new] = records_.try_emplace(plan->key, Record{plan, rows_});
  if (is_new) rows_ += plan->steps.size();
  record->second.times.insert(record->second.times.end(), times.begin(), times.end());
}

void Recorder::add_boundary_node(const plan::Plan& plan, std::size_t index, ops::Tensors operands,
                                 ops::Tensors results, Time start) {
  const Profile::Interval call = interval(start, Time::clock::now());
  std::vector<std::size_t>& boundary = records_.at(plan.key).boundary;
  if (index >= boundary.size()) {
    boundary.resize(index + 1, boundary_steps_.size());  // the nodes passed over are loops
    const ir::Node& node = plan.program->continuation->remainder.boundary[index];
    Profile::Step& step = boundary_steps_.emplace_back(rows_++, Profile::Step()).second;
    step.nodes = ir::describe(node);
    step.backend = step.kernel = "reference";
    step.inputs = types_of(operands);
    step.outputs = types_of(results);
    step.is_fallback = node.op.as<Custom>() == nullptr && is_fallback(step.backend, options_);
    step.tensor_bytes = total_bytes(step.inputs) + total_bytes(step.outputs);
  }
  boundary_steps_[boundary[index]].second.calls.push_back(call);
}

void Recorder::add_planning(Effort effort, Time start) {
  const Profile::Interval spent = interval(start, Time::clock::now());
  if (effort == Effort::bound) profile_.binds.push_back(spent);
  if (effort == Effort::compiled) profile_.compiles.push_back(spent);
}

void Recorder::add_run(Time start) { profile_.runs.push_back(interval(start, Time::clock::now())); }

Profile Recorder::finish() && {
  profile_.steps.resize(rows_);
  for (auto& [row, step] : boundary_steps_) profile_.steps[row] = std::move(step);
  for (const auto& [key, record] : records_) {
    const plan::Plan& plan = *record.plan;
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      Profile::Step& step = profile_.steps[record.first_row + i] = describe(plan, i, options_);
      for (std::size_t at = i; at < record.times.size(); at += plan.steps.size()) {
        step.calls.push_back(interval(record.times[at].start, record.times[at].end));
      }
    }
    profile_.live_bytes = std::max(profile_.live_bytes, plan::live_bytes(plan));
    profile_.arena_bytes = std::max(profile_.arena_bytes, plan.arena_bytes);
    profile_.device_arena_bytes =
        std::max(profile_.device_arena_bytes, plan.schedule->device_arena_bytes);
  }
  return std::move(profile_);
}

}  // namespace junco::runtime
