#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "backends/opencl/context.hpp"
#include "junco/tensor.hpp"

namespace junco::backends::opencl {

/// Lets a model's plans share what is on the device, for as long as any of them lives.
class Constants {
 public:
  /// `form` tells apart the things that are made of one tensor. Only `make` should read its
  /// elements.
  DeviceBuffer get(const Tensor& tensor, const std::string& form,
                   const std::function<DeviceBuffer()>& make);

 private:
  struct Entry {
    DeviceBuffer buffer;
    // One of these keeps the address that the tensor is known by from being reused.
    Tensor source;
    std::weak_ptr<const void> deferred;
  };

  std::map<std::pair<const void*, std::string>, std::weak_ptr<Entry>> entries_;
  std::size_t sweep_at_ = 0;
};

}  // namespace junco::backends::opencl
