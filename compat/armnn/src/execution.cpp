#include "armnn/src/execution.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <typeinfo>

#include "armnn/Logging.hpp"
#include "armnn/src/debugging.hpp"
#include "armnn/src/types.hpp"
#include "common/src/formula.hpp"

namespace armnn::detail {
namespace {

/// Whether the bytes of one type can stand for the other's, as signed ones do for unsigned.
bool are_interchangeable(DataType a, DataType b) {
  const bool are_integers =
      !junco::compat::is_float(storage_of(a)) && !junco::compat::is_float(storage_of(b));
  return a == b || (are_integers && GetDataTypeSize(a) == GetDataTypeSize(b));
}

/// A view of the program's memory, a copy if that is misaligned, or zeros if there is none.
junco::Tensor input_tensor(const Bound& bound) {
  if (bound.memory == nullptr) return junco::Tensor(bound.type);
  if (bound.is_aligned())
    return junco::Tensor::view(bound.type, static_cast<const void*>(bound.memory));
  junco::Tensor copy(bound.type);
  std::memcpy(copy.mutable_data(), bound.memory, copy.bytes());
  return copy;
}

junco::Tensor output_tensor(const Bound& bound) {
  return bound.memory != nullptr && bound.is_aligned()
             ? junco::Tensor::view(bound.type, bound.memory)
             : junco::Tensor(bound.type);
}

void deliver(const junco::Tensor& result, const Bound& bound) {
  if (result.data() == bound.memory) return;
  check(result.bytes() == bound.type.bytes(), "output {} is {}, but its buffer is {}", bound.port,
        to_string(result.type()), to_string(bound.type));
  if (result.bytes() > 0) std::memcpy(bound.memory, result.data(), result.bytes());
}

/// The ports of the inputs that no layer reads.
std::set<std::size_t> unread_inputs(const Compiled& network) {
  std::set<std::size_t> read;
  for (const Vertex& vertex : network.vertices) {
    for (const Vertex::Source& source : vertex.sources) read.insert(source.vertex);
  }
  std::set<std::size_t> unread;
  for (std::size_t vertex = 0, port = 0; vertex < network.vertices.size(); ++vertex) {
    if (network.vertices[vertex].kind != "Input") continue;
    if (!read.contains(vertex)) unread.insert(port);
    ++port;
  }
  return unread;
}

/// Why a tensor cannot be imported. Null if it can.
const char* import_obstacle(const Bound& tensor, MemorySource source) {
  if (source != MemorySource::Malloc && source != MemorySource::Undefined)
    return "only MemorySource::Malloc can be imported";
  return tensor.is_aligned() ? nullptr : "the memory is not aligned for its elements";
}

}  // namespace

bool Bound::is_aligned() const {
  return reinterpret_cast<std::uintptr_t>(memory) % junco::size_of(type.dtype) == 0;
}

Side::Side(bool is_input, const Compiled& network, MemorySource source)
    : is_input_(is_input),
      is_on_reference_(network.model.options().backends.front() == "reference"),
      bindings_(is_input ? network.inputs : network.outputs),
      ports_(is_input ? network.model.inputs() : network.model.outputs()),
      unread_(is_input ? unread_inputs(network) : std::set<std::size_t>()),
      source_(source) {}

const Binding& Side::binding(LayerBindingId id) const {
  const auto found = std::ranges::find(bindings_, id, &Binding::id);
  check(found != bindings_.end(), "the network has no {} with the binding id {}", role(), id);
  return *found;
}

Bound Side::bind(LayerBindingId id, const TensorInfo& info, const void* memory) const {
  const Binding& expected = binding(id);
  const auto port = static_cast<std::size_t>(&expected - bindings_.data());
  Bound bound = {port, ports_[port].type, const_cast<void*>(memory)};
  check<NullPointerException>(memory != nullptr || info.GetNumElements() == 0,
                              "{} {}: the tensor has no memory", role(), id);
  check(are_interchangeable(info.GetDataType(), expected.info.GetDataType()),
        "{} {}: the network has {}, but the tensor has {}", role(), id,
        GetDataTypeName(expected.info.GetDataType()), GetDataTypeName(info.GetDataType()));

  // A port with open extents takes the tensor's, unless that is only its binding's bytes in a row.
  const junco::Shape given = shape_in_memory(info.GetShape());
  if (!bound.type.shape.is_static()) {
    const junco::Shape usual = to_junco(expected.info.GetShape());
    const bool is_usual =
        usual.is_static() && usual.elements() == given.elements() && usual.rank() != given.rank();
    bound.type.shape = is_usual ? usual : given;
  }
  if (!given.is_static() || given.elements() != bound.type.shape.elements()) {
    fail("{} {}: the network has the shape {}, but the tensor has {}", role(), id,
         to_string(ports_[port].type.shape), to_string(given));
  }
  return bound;
}

void Side::check_importable(const Bound& tensor) const {
  const char* obstacle = import_obstacle(tensor, source_);
  if (source_ == MemorySource::Undefined || obstacle == nullptr) return;
  const std::string message = fmt::format("{} {}: {}", role(), bindings_[tensor.port].id, obstacle);
  // To Arm NN's accelerated backends, an output's memory is imported too.
  if (is_input_ || !is_on_reference_) throw MemoryImportException(message);
  throw MemoryExportException(message);
}

/// Programs learn which tensors were imported by comparing the ids with their binding ids, so a
/// binding's first import gets that. Many import the same memory before every run.
unsigned int Side::id_for(const Bound& tensor) {
  for (const auto& [id, other] : imported_) {
    if (other.port == tensor.port && other.memory == tensor.memory && other.type == tensor.type)
      return id;
  }
  const auto own = static_cast<unsigned int>(bindings_[tensor.port].id);
  return imported_.contains(own) ? next_id_++ : own;
}

std::vector<unsigned int> Side::import(const std::vector<Bound>& tensors, MemorySource source) {
  const std::scoped_lock lock(mutex_);
  std::vector<unsigned int> ids;
  for (const Bound& tensor : tensors) {
    if (import_obstacle(tensor, source) != nullptr) continue;
    ids.push_back(id_for(tensor));
    imported_.emplace(ids.back(), tensor);
  }
  return ids;
}

void Side::forget(const std::vector<unsigned int>& imported) {
  const std::scoped_lock lock(mutex_);
  for (const unsigned int id : imported)
    check(imported_.contains(id), "no {} is imported with the id {}", role(), id);
  for (const unsigned int id : imported) imported_.erase(id);
}

Bound Side::stand_in_for(std::size_t port) const {
  Bound zeros = {port, ports_[port].type, nullptr};
  const junco::Shape usual = to_junco(bindings_[port].info.GetShape());
  if (!zeros.type.shape.is_static()) zeros.type.shape = usual;
  check(zeros.type.shape.is_static(), "input {} must be given", bindings_[port].id);
  return zeros;
}

std::vector<Bound> Side::complete(std::vector<Bound> given,
                                  const std::vector<unsigned int>& imported) const {
  for (const Bound& tensor : given) check_importable(tensor);
  for (const unsigned int id : imported) {
    const std::scoped_lock lock(mutex_);
    check(imported_.contains(id), "no {} is imported with the id {}", role(), id);
    const Bound& tensor = imported_.at(id);
    // Programs also pass the tensors that they have imported.
    std::erase_if(given, [&](const Bound& other) { return other.port == tensor.port; });
    given.push_back(tensor);
  }
  for (std::size_t port = 0; port < bindings_.size(); ++port) {
    const auto count = std::ranges::count(given, port, &Bound::port);
    if (count == 0 && unread_.contains(port)) {
      given.push_back(stand_in_for(port));
      continue;
    }
    check(count == 1, "{} {} must be given once, and is given {} times", role(), bindings_[port].id,
          count);
  }
  std::ranges::sort(given, {}, &Bound::port);
  return given;
}

LoadedNetwork::LoadedNetwork(std::shared_ptr<const Compiled> network,
                             const INetworkProperties& properties,
                             const CustomAllocators& allocators)
    : compiled(std::move(network)),
      inputs(true, *compiled, properties.m_InputSource),
      outputs(false, *compiled, properties.m_OutputSource),
      profiler(std::make_shared<Profiler>(properties.m_OutputNetworkDetailsMethod)),
      allocator(allocator_for(compiled->model, allocators)),
      session(compiled->model, allocator) {
  profiler->EnableProfiling(properties.m_ProfilingEnabled || compiled->profiles);
}

Status LoadedNetwork::run(junco::Session& on, const std::vector<Bound>& given,
                          const std::vector<Bound>& wanted) {
  std::vector<junco::Tensor> sources(given.size());
  std::vector<junco::Tensor> results(wanted.size());
  try {
    std::ranges::transform(given, sources.begin(), input_tensor);
    std::ranges::transform(wanted, results.begin(), output_tensor);
    if (!compiled->watches.empty()) {
      results = on.run(sources);
    } else if (profiler->IsProfilingEnabled()) {
      profiler->record(on.profile(sources, results));
    } else {
      on.run(sources, results);
    }
  } catch (const junco::BadInput& error) {
    throw InvalidArgumentException(error.what());
  } catch (const junco::Error& error) {
    // Only a plug-in's failure is of no more particular kind.
    if (typeid(error) != typeid(junco::Error)) throw RuntimeException(error.what());
    ARMNN_LOG(error) << error.what();
    return Status::Failure;
  }
  for (const Bound& bound : wanted) deliver(results[bound.port], bound);
  if (compiled->watches.empty()) return Status::Success;
  const std::scoped_lock lock(debugging);
  show_results(*compiled, std::span<const junco::Tensor>(results).subspan(wanted.size()), callback);
  return Status::Success;
}

}  // namespace armnn::detail
