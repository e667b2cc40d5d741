#pragma once

#include <memory>
#include <set>
#include <utility>

#include "arm_compute/core/ITensor.h"
#include "arm_compute/graph/TensorDescriptor.h"
#include "arm_compute/runtime/MemoryGroup.h"

namespace arm_compute {
namespace graph {

/// Fills a constant or an input, or reads an output. A constant's is called once, by `finalize`.
class ITensorAccessor {
 public:
  virtual ~ITensorAccessor() = default;
  /// For an input or an output, false ends the run loop.
  virtual bool access_tensor(ITensor& tensor) = 0;
  /// False if `access_tensor` will leave the elements alone.
  virtual bool access_tensor_data() { return true; }
};

using ITensorAccessorUPtr = std::unique_ptr<ITensorAccessor>;

/// A tensor's memory. Only a graph's inputs and outputs keep any after `finalize`.
class ITensorHandle {
 public:
  virtual ~ITensorHandle() = default;
  virtual void allocate() = 0;
  virtual void free() = 0;
  virtual void manage(IMemoryGroup* group) = 0;
  virtual void map(bool blocking) = 0;
  virtual void unmap() = 0;
  virtual void release_if_unused() = 0;
  virtual ITensor& tensor() = 0;
  virtual const ITensor& tensor() const = 0;
  virtual ITensorHandle* parent_handle() = 0;
  virtual bool is_subtensor() const = 0;
  virtual Target target() const = 0;
};

/// One output of a node.
class Tensor final {
 public:
  Tensor(TensorID id, TensorDescriptor descriptor) : id_(id), descriptor_(std::move(descriptor)) {}

  TensorID id() const { return id_; }
  TensorDescriptor& desc() { return descriptor_; }
  const TensorDescriptor& desc() const { return descriptor_; }

  /// Null until `finalize`, which keeps one that is set before.
  ITensorHandle* handle() { return handle_.get(); }
  void set_handle(std::unique_ptr<ITensorHandle> handle) { handle_ = std::move(handle); }

  ITensorAccessor* accessor() { return accessor_.get(); }
  void set_accessor(ITensorAccessorUPtr accessor) { accessor_ = std::move(accessor); }
  ITensorAccessorUPtr extract_accessor() { return std::move(accessor_); }
  /// Returns what the accessor does. False without one, or without the memory that it wants.
  bool call_accessor();

  /// The edges that lead to its readers.
  std::set<EdgeID> bound_edges() const { return edges_; }
  void bind_edge(EdgeID edge) { edges_.insert(edge); }
  void unbind_edge(EdgeID edge) { edges_.erase(edge); }

 private:
  TensorID id_;
  TensorDescriptor descriptor_;
  std::unique_ptr<ITensorHandle> handle_;
  ITensorAccessorUPtr accessor_;
  std::set<EdgeID> edges_;
};

}  // namespace graph
}  // namespace arm_compute
