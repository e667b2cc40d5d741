#pragma once

#include <string>

#include "arm_compute/src/region.hpp"
#include "junco/list.hpp"
#include "junco/tensor.hpp"

namespace arm_compute::detail {

/// Shows a tensor to Junco, which wants dense, aligned elements: the tensor's own memory where it
/// can, and otherwise a copy. The memory may change between runs.
struct Binding {
  const ITensor* tensor;
  std::string role;
  junco::TensorType type;
  BorderSize border = {};
  bool ignores_strides = false;
  junco::Tensor staging = {};

  junco::Tensor read() {
    const Region region = find_region();
    if (is_usable(region)) return junco::Tensor::view(type, region.first);
    copy(region, region.packed_at(staged().mutable_data()));
    return staging;
  }

  /// Where a run on `inputs` should write. Pass the same to `finish` afterwards.
  junco::Tensor prepare_to_write(junco::List<junco::Tensor> inputs) {
    const Region region = find_region();
    if (!is_usable(region)) return staged();
    junco::Tensor output = junco::Tensor::view(type, region.first);
    for (const junco::Tensor& input : inputs) {
      if (overlap_in_part(input, output)) return staged();
    }
    return output;
  }

  void finish(const junco::Tensor& written) const {
    if (written.data() != staging.data()) return;
    const Region region = find_region();
    copy(region.packed_at(staging.mutable_data()), region);
  }

 private:
  Region find_region() const {
    return ignores_strides ? flat_region_of(*tensor, role, type.bytes())
                           : region_of(*tensor, role, border);
  }

  bool is_usable(const Region& region) const {
    return region.is_dense() && address_of(region.first) % size_of(type.dtype) == 0;
  }

  const junco::Tensor& staged() {
    if (!staging) staging = junco::Tensor(type);
    return staging;
  }

  static uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

  static bool overlap_in_part(const junco::Tensor& a, const junco::Tensor& b) {
    const uintptr_t first = address_of(a.data());
    const uintptr_t second = address_of(b.data());
    if (first == second) return a.bytes() != b.bytes();
    return first < second + b.bytes() && second < first + a.bytes();
  }
};

}  // namespace arm_compute::detail
