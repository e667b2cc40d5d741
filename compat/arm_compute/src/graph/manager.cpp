#include <algorithm>

#include "arm_compute/graph/frontend/Stream.h"
#include "arm_compute/graph/mutators/GraphMutators.h"
#include "arm_compute/graph/nodes/Nodes.h"
#include "arm_compute/runtime/CL/CLScheduler.h"
#include "arm_compute/runtime/CL/CLTensor.h"
#include "arm_compute/src/graph/lowering.hpp"
#include "arm_compute/src/runner.hpp"

// Finalizing and running.

namespace arm_compute::graph {
namespace {

/// `Memory` is the target's class of tensor, to which an accessor may cast what it is given.
template <class Memory>
class HostHandle final : public ITensorHandle {
 public:
  explicit HostHandle(const TensorDescriptor& descriptor) : target_(descriptor.target) {
    tensor_.allocator()->init(info_of(descriptor));
  }

  void allocate() override { tensor_.allocator()->allocate(); }
  void free() override { tensor_.allocator()->free(); }
  void manage(IMemoryGroup* group) override {
    if (group != nullptr) group->manage(&tensor_);
  }
  void map(bool) override {}
  void unmap() override {}
  void release_if_unused() override {
    if (!tensor_.is_used()) free();
  }
  ITensor& tensor() override { return tensor_; }
  const ITensor& tensor() const override { return tensor_; }
  ITensorHandle* parent_handle() override { return this; }
  bool is_subtensor() const override { return false; }
  Target target() const override { return target_; }

 private:
  Memory tensor_;
  Target target_;
};

/// Calls every one, whatever those before it return.
bool call_accessors(const std::vector<Tensor*>& tensors) {
  bool goes_on = true;
  for (Tensor* tensor : tensors) goes_on = tensor->call_accessor() && goes_on;
  return goes_on;
}

/// For the nodes that were connected before those that feed them.
void describe_the_rest(Graph& graph) {
  for (const NodeID id : dfs(graph)) {
    INode& node = *graph.node(id);
    if (!std::ranges::all_of(outputs_of(node), is_described)) node.forward_descriptors();
  }
}

junco::Options options_for(Target target, const std::string& precision) {
  const bool is_on_device = target == Target::CL;
  const bool has_precision = (is_on_device && precision == "f16") ||
                             std::ranges::count(junco::available_precisions(), precision) > 0;
  return {.threads = detail::scheduled_threads(),
          .backends = {is_on_device ? "opencl" : "cpu"},
          .precision = has_precision ? precision : "f32"};
}

}  // namespace

/// A finalized graph.
class Workload {
 public:
  Workload(Graph& graph, Target target) {
    Lowered lowered = lower(graph);
    if (!lowered.outputs.empty())
      runner_.session.emplace(junco::Model(lowered.graph, options_for(target, lowered.precision)));
    runner_.inputs = std::move(lowered.inputs);
    runner_.outputs = std::move(lowered.outputs);
    partly_filled_ = std::move(lowered.partly_filled);
    for (const NodeID id : graph.nodes(NodeType::Input))
      inputs_.push_back(graph.node(id)->output(0));
    for (const NodeID id : graph.nodes(NodeType::Output))
      outputs_.push_back(graph.node(id)->input(0));
    for (const NodeID id : graph.nodes(NodeType::PrintLayer))
      printers_.push_back(static_cast<const PrintLayerNode*>(graph.node(id)));
  }

  void loop() {
    while (call_accessors(inputs_)) {
      if (runner_.session) run();
      print();
      if (!call_accessors(outputs_)) return;
    }
  }

 private:
  void run() {
    runner_.run();
    for (const auto& [tensor, count] : partly_filled_) {
      TensorShape filled = tensor->info()->tensor_shape();
      filled[1] = *reinterpret_cast<const uint32_t*>(count->buffer());
      tensor->info()->set_valid_region({Coordinates(0, 0), filled});
    }
  }

  void print() const {
    for (const PrintLayerNode* printer : printers_) {
      ITensor* tensor = &printer->input(0)->handle()->tensor();
      if (const auto transform = printer->transform()) tensor = transform(tensor);
      if (tensor != nullptr) tensor->print(printer->stream(), printer->format_info());
    }
  }

  std::vector<Tensor*> inputs_;
  std::vector<Tensor*> outputs_;
  std::vector<const PrintLayerNode*> printers_;
  detail::Runner runner_;  // with no session if nothing is computed
  std::vector<PartlyFilled> partly_filled_;
};

bool Tensor::call_accessor() {
  if (!accessor_ || !handle_) return false;
  if (!accessor_->access_tensor_data()) return accessor_->access_tensor(handle_->tensor());
  handle_->map(true);
  const bool goes_on =
      handle_->tensor().buffer() != nullptr && accessor_->access_tensor(handle_->tensor());
  handle_->unmap();
  return goes_on;
}

Status set_tensor_accessor(Tensor* tensor, ITensorAccessorUPtr accessor) {
  ARM_COMPUTE_RETURN_ERROR_ON_NULLPTR(tensor);
  tensor->set_accessor(std::move(accessor));
  return {};
}

void configure_tensor(Tensor* tensor) {
  if (tensor == nullptr || tensor->handle() != nullptr) return;
  if (tensor->desc().target == Target::CL) {
    tensor->set_handle(std::make_unique<HostHandle<CLTensor>>(tensor->desc()));
  } else {
    tensor->set_handle(std::make_unique<HostHandle<arm_compute::Tensor>>(tensor->desc()));
  }
}

bool is_target_supported(Target target) {
  return target == Target::NEON || (target == Target::CL && opencl_is_available());
}

void force_target_to_graph(Graph& graph, Target target) {
  for (const auto& node : graph.nodes()) {
    if (node) node->set_assigned_target(target);
  }
  for (const auto& tensor : graph.tensors()) tensor->desc().target = target;
}

PassManager create_default_pass_manager(Target, const GraphConfig& config) {
  PassManager passes;
  if (config.use_synthetic_type)
    passes.append(std::make_unique<SyntheticDataTypeMutator>(config.synthetic_type));
  return passes;
}

void PassManager::run_all(Graph& graph) {
  for (const auto& each : passes_) each->mutate(graph);
}

void PassManager::run_type(Graph& graph, IGraphMutator::MutationType type) {
  for (const auto& each : passes_) {
    if (each->type() == type) each->mutate(graph);
  }
}

void PassManager::run_index(Graph& graph, size_t index) {
  if (IGraphMutator* chosen = pass(index)) chosen->mutate(graph);
}

GraphManager::GraphManager() = default;
GraphManager::GraphManager(GraphManager&&) noexcept = default;
GraphManager& GraphManager::operator=(GraphManager&&) noexcept = default;
GraphManager::~GraphManager() = default;

void GraphManager::finalize_graph(Graph& graph, GraphContext& context, PassManager& passes,
                                  Target target) {
  require(!workloads_.contains(graph.id()),
          "graph \"{}\": a graph with the id {} is finalized already", graph.name(), graph.id());
  if (target == Target::CLVK) target = Target::CL;
  if (!is_target_supported(target)) target = get_default_target();
  if (context.config().num_threads >= 0)
    Scheduler::get().set_num_threads(context.config().num_threads);

  describe_the_rest(graph);
  passes.run_type(graph, IGraphMutator::MutationType::IR);
  force_target_to_graph(graph, target);
  for (const auto& tensor : graph.tensors()) configure_tensor(tensor.get());
  passes.run_type(graph, IGraphMutator::MutationType::Backend);
  for (const NodeID id : dfs(graph)) graph.node(id)->validate().throw_if_error();
  require(!graph.nodes(NodeType::Input).empty() || !graph.nodes(NodeType::Output).empty(),
          "graph \"{}\" has no input and no output, so its run would never end", graph.name());
  workloads_.emplace(graph.id(), std::make_unique<Workload>(graph, target));
}

Workload& GraphManager::workload_of(const Graph& graph) const {
  const auto found = workloads_.find(graph.id());
  if (found == workloads_.end())
    throw std::runtime_error("graph \"" + graph.name() + "\" is not finalized");
  return *found->second;
}

void GraphManager::execute_graph(Graph& graph) { workload_of(graph).loop(); }

void GraphManager::invalidate_graph(Graph& graph) {
  workload_of(graph);  // checks that there is one
  workloads_.erase(graph.id());
}

void frontend::Stream::finalize(Target target, const GraphConfig& config) {
  GraphContext context;
  context.set_config(config);
  PassManager passes = create_default_pass_manager(target, config);
  manager_.finalize_graph(graph_, context, passes, target);
}

}  // namespace arm_compute::graph
