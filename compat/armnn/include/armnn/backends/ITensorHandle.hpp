#pragma once

#include "armnn/MemorySources.hpp"
#include "armnn/Tensor.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

/// What a debug callback is shown. It lasts for the call, and writing to it changes no result.
class ITensorHandle {
 public:
  virtual ~ITensorHandle() = default;
  virtual TensorShape GetShape() const = 0;
  /// In bytes.
  virtual TensorShape GetStrides() const = 0;
  virtual const void* Map(bool blocking = true) const = 0;
  void* Map(bool blocking = true) {
    return const_cast<void*>(static_cast<const ITensorHandle*>(this)->Map(blocking));
  }
  void Unmap() const {}
  virtual void CopyOutTo(void* memory) const = 0;
};

}  // namespace armnn
