#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "armnn/src/allocators.hpp"
#include "armnn/src/profiler.hpp"
#include "armnn/src/program.hpp"
#include "junco/session.hpp"

// Running a loaded network on a program's memory.

namespace armnn::detail {

/// A program's tensor for one binding, which it has been checked against.
struct Bound {
  std::size_t port;
  junco::TensorType type;
  void* memory;  ///< only read, for an input; null for one that is empty or left out

  bool is_aligned() const;
};

/// The inputs or the outputs of a loaded network. Thread-safe.
class Side {
 public:
  Side(bool is_input, const Compiled& network, MemorySource source);

  const Binding& binding(LayerBindingId id) const;
  Bound bind(LayerBindingId id, const TensorInfo& info, const void* memory) const;

  /// Gives an id for each tensor that can be imported, and passes over the rest.
  std::vector<unsigned int> import(const std::vector<Bound>& tensors, MemorySource source);
  void forget(const std::vector<unsigned int>& imported);
  /// One tensor for each port, in their order, from those given and those imported. Arm NN removes
  /// an input that nothing reads, so its programs leave that out.
  std::vector<Bound> complete(std::vector<Bound> given,
                              const std::vector<unsigned int>& imported) const;

 private:
  const char* role() const { return is_input_ ? "input" : "output"; }
  /// Throws if the network was loaded with a memory source that the tensor does not suit.
  void check_importable(const Bound& tensor) const;
  unsigned int id_for(const Bound& tensor);
  Bound stand_in_for(std::size_t port) const;

  bool is_input_;
  bool is_on_reference_;
  const std::vector<Binding>& bindings_;
  std::span<const junco::Port> ports_;
  std::set<std::size_t> unread_;
  MemorySource source_;
  mutable std::mutex mutex_;  // guards the rest
  std::map<unsigned int, Bound> imported_;
  unsigned int next_id_ = 1U << 31;  // above the binding ids
};

struct LoadedNetwork {
  LoadedNetwork(std::shared_ptr<const Compiled> network, const INetworkProperties& properties,
                const CustomAllocators& allocators);

  /// Throws InvalidArgumentException for what the inputs break, such as an index's range. A plug-in
  /// that fails gives Status::Failure and a line in the log.
  Status run(junco::Session& on, const std::vector<Bound>& given, const std::vector<Bound>& wanted);

  std::shared_ptr<const Compiled> compiled;
  Side inputs;
  Side outputs;
  std::shared_ptr<Profiler> profiler;
  junco::Allocator allocator;  ///< for each of its sessions

  std::mutex debugging;  // guards the callback, and makes concurrent runs take turns at it
  DebugCallbackFunction callback;

  std::mutex enqueuing;  // guards the session
  junco::Session session;
};

}  // namespace armnn::detail
