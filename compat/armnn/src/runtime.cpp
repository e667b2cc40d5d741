#include <optional>

#include "armnn/BackendRegistry.hpp"
#include "armnn/Logging.hpp"
#include "armnn/src/dynamic_backends.hpp"
#include "armnn/src/execution.hpp"
#include "armnn/src/network.hpp"
#include "armnn/src/types.hpp"

namespace armnn {
namespace detail {

struct Runtime final : IDeviceSpec {
  const BackendIdSet& GetSupportedBackends() const override {
    // Not before it is asked for, since it loads the OpenCL drivers.
    std::call_once(listing, [this] { backends = BackendRegistryInstance().GetBackendIds(); });
    return backends;
  }

  /// Null, with a line in the log, if there is none.
  std::shared_ptr<LoadedNetwork> find(NetworkId id) const {
    std::unique_lock lock(mutex);
    if (const auto found = networks.find(id); found != networks.end()) return found->second;
    lock.unlock();
    ARMNN_LOG(error) << "no network is loaded with the id " << id;
    return nullptr;
  }

  std::shared_ptr<LoadedNetwork> get(NetworkId id) const {
    std::shared_ptr<LoadedNetwork> network = find(id);
    check(network != nullptr, "no network is loaded with the id {}", id);
    return network;
  }

  CustomAllocators allocators;
  mutable std::once_flag listing;
  mutable BackendIdSet backends;

  mutable std::mutex mutex;  // guards the rest
  std::map<NetworkId, std::shared_ptr<LoadedNetwork>> networks;
  NetworkId next_id = 0;
};

namespace {

struct WorkingMemory final : IWorkingMemHandle {
  WorkingMemory(NetworkId network_id, const std::shared_ptr<LoadedNetwork>& loaded)
      : id(network_id), network(loaded) {}

  NetworkId GetNetworkId() override { return id; }
  void Allocate() override {
    const auto loaded = network.lock();
    if (loaded && !session) session.emplace(loaded->compiled->model, loaded->allocator);
  }
  void Free() override { session.reset(); }
  bool IsAllocated() override { return session.has_value(); }

  NetworkId id;
  std::weak_ptr<LoadedNetwork> network;
  std::optional<junco::Session> session;
};

template <class Tensors>
std::vector<Bound> bind_all(const Side& side, const Tensors& tensors) {
  std::vector<Bound> bound;
  bound.reserve(tensors.size());
  for (const auto& [id, tensor] : tensors)
    bound.push_back(side.bind(id, tensor.GetInfo(), tensor.GetMemoryArea()));
  return bound;
}

template <class Tensors>
std::vector<Bound> gather(const Side& side, const Tensors& tensors,
                          const std::vector<unsigned int>& imported) {
  return side.complete(bind_all(side, tensors), imported);
}

}  // namespace
}  // namespace detail

IRuntime::IRuntime() : runtime_(std::make_unique<detail::Runtime>()) {}
IRuntime::~IRuntime() = default;

IRuntime* IRuntime::CreateRaw(const CreationOptions& options) {
  detail::check<UnimplementedException>(!options.m_ProtectedMode,
                                        "no backend supports protected mode");
  detail::load_dynamic_backends(options.m_DynamicBackendsPath);
  detail::check_allocators(options.m_CustomAllocatorMap);
  IRuntimePtr runtime(new IRuntime, &Destroy);
  runtime->runtime_->allocators = options.m_CustomAllocatorMap;
  return runtime.release();
}

IRuntimePtr IRuntime::Create(const CreationOptions& options) {
  return {CreateRaw(options), &Destroy};
}
void IRuntime::Destroy(IRuntime* runtime) { delete runtime; }
const IDeviceSpec& IRuntime::GetDeviceSpec() const { return *runtime_; }

Status IRuntime::LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network) {
  std::string ignored;  // it is logged too
  return LoadNetwork(id, std::move(network), ignored);
}

Status IRuntime::LoadNetwork(NetworkId& id, IOptimizedNetworkPtr network, std::string& error,
                             const INetworkProperties& properties) {
  if (!network) {
    error = "LoadNetwork: the network is null";
    ARMNN_LOG(error) << error;
    return Status::Failure;
  }
  auto loaded = std::make_shared<detail::LoadedNetwork>(detail::Access::compiled_of(*network),
                                                        properties, runtime_->allocators);
  const std::scoped_lock lock(runtime_->mutex);
  id = runtime_->next_id++;
  runtime_->networks.emplace(id, std::move(loaded));
  return Status::Success;
}

Status IRuntime::UnloadNetwork(NetworkId id) {
  const auto network = runtime_->find(id);  // so that it is destroyed after the lock
  const std::scoped_lock lock(runtime_->mutex);
  return runtime_->networks.erase(id) > 0 ? Status::Success : Status::Failure;
}

TensorInfo IRuntime::GetInputTensorInfo(NetworkId id, LayerBindingId binding) const {
  return runtime_->get(id)->inputs.binding(binding).info;
}

TensorInfo IRuntime::GetOutputTensorInfo(NetworkId id, LayerBindingId binding) const {
  return runtime_->get(id)->outputs.binding(binding).info;
}

Status IRuntime::EnqueueWorkload(NetworkId id, const InputTensors& inputs,
                                 const OutputTensors& outputs,
                                 const std::vector<ImportedInputId>& imported_inputs,
                                 const std::vector<ImportedOutputId>& imported_outputs) {
  const auto network = runtime_->find(id);
  if (!network) return Status::Failure;
  const std::scoped_lock lock(network->enqueuing);
  return network->run(network->session, detail::gather(network->inputs, inputs, imported_inputs),
                      detail::gather(network->outputs, outputs, imported_outputs));
}

std::unique_ptr<IWorkingMemHandle> IRuntime::CreateWorkingMemHandle(NetworkId id) {
  const auto network = runtime_->find(id);
  return network ? std::make_unique<detail::WorkingMemory>(id, network) : nullptr;
}

Status IRuntime::Execute(IWorkingMemHandle& memory, const InputTensors& inputs,
                         const OutputTensors& outputs,
                         const std::vector<ImportedInputId>& imported_inputs,
                         const std::vector<ImportedOutputId>& imported_outputs) {
  const auto network = runtime_->find(memory.GetNetworkId());
  if (!network) return Status::Failure;
  auto* own = dynamic_cast<detail::WorkingMemory*>(&memory);
  detail::check(own != nullptr && own->network.lock() == network,
                "Execute: the handle is not from this runtime");
  own->Allocate();
  return network->run(*own->session, detail::gather(network->inputs, inputs, imported_inputs),
                      detail::gather(network->outputs, outputs, imported_outputs));
}

std::vector<ImportedInputId> IRuntime::ImportInputs(NetworkId id, const InputTensors& inputs,
                                                    MemorySource source) {
  const auto network = runtime_->get(id);
  return network->inputs.import(detail::bind_all(network->inputs, inputs), source);
}

std::vector<ImportedOutputId> IRuntime::ImportOutputs(NetworkId id, const OutputTensors& outputs,
                                                      MemorySource source) {
  const auto network = runtime_->get(id);
  return network->outputs.import(detail::bind_all(network->outputs, outputs), source);
}

void IRuntime::ClearImportedInputs(NetworkId id, const std::vector<ImportedInputId>& imported) {
  runtime_->get(id)->inputs.forget(imported);
}

void IRuntime::ClearImportedOutputs(NetworkId id, const std::vector<ImportedOutputId>& imported) {
  runtime_->get(id)->outputs.forget(imported);
}

std::shared_ptr<IProfiler> IRuntime::GetProfiler(NetworkId id) const {
  const auto network = runtime_->find(id);
  return network ? network->profiler : nullptr;
}

void IRuntime::RegisterDebugCallback(NetworkId id, const DebugCallbackFunction& callback) {
  const auto network = runtime_->get(id);
  const std::scoped_lock lock(network->debugging);
  network->callback = callback;
}

}  // namespace armnn
