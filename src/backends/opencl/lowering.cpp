#include "backends/opencl/lowering.hpp"

#include <algorithm>
#include <bit>

#include "core/buffer.hpp"
#include "graph/view.hpp"

namespace junco::backends::opencl {
namespace {

/// Kernels count elements in an int, and must have room to round a count up.
constexpr std::int64_t most_elements = INT32_MAX / 2;
/// Below this, choosing a launch would take longer than it could ever save.
constexpr std::int64_t least_tuned_products = 1 << 25;

}  // namespace

Operand Operand::from(std::int64_t element) const {
  Operand rest = *this;
  rest.address.offset += element * size_of(type.dtype);
  return rest;
}

Lowering::Lowering(const ir::Graph& graph, const ir::Node& node, const ir::Epilogue& epilogue,
                   Resources& resources)
    : graph_(graph), node_(node), epilogue_(epilogue), resources_(resources) {
  const Stored stored = find_stored(graph, node.outputs[0]);
  check_size(stored.type);
  step_.outputs = {stored.value};
  output_ = {{Address::Base::output}, stored.type};
}

void Lowering::check_size(const TensorType& type) const {
  if (type.shape.elements() <= most_elements) return;
  fail_device("{}: {} has more than the {} elements that a kernel can count", ir::describe(node_),
              type, most_elements);
}

Operand Lowering::operand(ir::ValueId id) {
  if (id == ir::no_value) return {};
  const Stored stored = find_stored(graph_, id);
  const ir::View* view = ir::strided_view(graph_, id);
  check_size(view != nullptr ? graph_.type(view->buffer) : stored.type);
  if (const Tensor* constant = graph_.constant(stored.value)) {
    const auto copy = [&] {
      return resources_.context.allocate(constant->bytes(), constant->data());
    };
    return {
        {Address::Base::buffer, 0, stored.offset, resources_.constants.get(*constant, "", copy)},
        stored.type};
  }
  const auto known = std::ranges::find(step_.inputs, stored.value);
  const auto index = static_cast<std::size_t>(known - step_.inputs.begin());
  if (known == step_.inputs.end()) step_.inputs.push_back(stored.value);
  return {{Address::Base::input, index, stored.offset}, stored.type};
}

Operand Lowering::scratch(const TensorType& type) {
  check_size(type);
  const std::size_t offset = step_.scratch_bytes;
  step_.scratch_bytes += aligned_size(type.bytes());
  return {{Address::Base::scratch, 0, offset}, type};
}

Operand Lowering::upload(const Tensor& tensor) {
  return {{Address::Base::buffer, 0, 0, resources_.context.allocate(tensor.bytes(), tensor.data())},
          tensor.type()};
}

Launch Lowering::prepare(std::span<const Candidate> candidates, List<Operand> tensors,
                         std::string_view parameters, Extents items, std::int64_t products) {
  Context& context = resources_.context;
  Launch launch{nullptr, {}, context.allocate(parameters.size(), parameters.data()), items, {}};
  std::vector<std::size_t> bytes;
  for (const Operand& tensor : tensors) {
    launch.tensors.push_back(tensor.address);
    bytes.push_back(tensor.type.bytes());
  }
  if (products < least_tuned_products) return untuned(context, std::move(launch), candidates);
  return tune(context, std::move(launch), candidates, parameters, bytes);
}

void Lowering::add(Launch launch, std::string_view name) {
  work_.launches.push_back(std::move(launch));
  if (step_.kernel.ends_with(name)) return;
  step_.kernel.append(step_.kernel.empty() ? "" : " + ").append(name);
}

void Lowering::launch_alone(const KernelSpec& spec, List<Operand> tensors,
                            std::string_view parameters, std::int64_t items) {
  if (items == 0) return;
  const Candidate candidates[] = {{spec, {128, 1, 1}}, {spec, {32, 1, 1}}, {spec, {1, 1, 1}}};
  add(prepare(candidates, tensors, parameters, {static_cast<std::size_t>(items), 1, 1}), spec.name);
}

void Lowering::launch_teams(KernelSpec spec, List<Operand> tensors, std::string_view parameters,
                            std::int64_t rows, std::int64_t length, std::int64_t stride) {
  // Single items read well enough where there are many rows side by side.
  constexpr std::int64_t many_rows = 4096;
  const std::size_t team = std::min<std::size_t>(64, std::bit_floor(traits().most_group_items));
  const bool is_alone =
      traits().is_processor || std::cmp_less(length, team) || (stride > 1 && rows >= many_rows);
  spec.macros["TEAM"] = is_alone ? 1 : static_cast<int>(team);
  if (is_alone) return launch_alone(spec, tensors, parameters, rows);
  const Candidate candidate{spec, {team, 1, 1}};
  add(prepare({&candidate, 1}, tensors, parameters, {rows * team, 1, 1}), spec.name);
}

Operand Lowering::expect_fault(const Refusal& refuse) {
  Operand fault = scratch({DType::u8, {sizeof(Fault)}});
  work_.fault = fault.address;
  work_.refuse = [refuse, source = ir::describe(node_)](const Fault& found) {
    with_context([&] { return source; }, [&] { refuse(found); });
  };
  return fault;
}

Step Lowering::finish() && {
  step_.place = Place::device;
  step_.enqueue = [work = std::move(work_)](const DeviceTask& task) {
    static_cast<CommandQueue&>(task.queue).enqueue(work, task);
  };
  return std::move(step_);
}

}  // namespace junco::backends::opencl
