#include "runtime/arguments.hpp"

#include <cstdint>
#include <utility>

#include "core/check.hpp"
#include "core/type.hpp"

namespace junco::runtime {
namespace {

bool suits(const Tensor& tensor, const TensorType& type) {
  return tensor.dtype() == type.dtype && are_compatible(tensor.shape(), type.shape) &&
         (!tensor.quantization() || tensor.quantization() == type.quantization);
}

void check_types(const char* role, std::span<const Port> ports, ops::Tensors tensors) {
  check(tensors.size() == ports.size(), "expected {} {}s, got {}", ports.size(), role,
        tensors.size());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const std::string& name = ports[i].name;
    const TensorType& type = ports[i].type;
    if (!tensors[i]) fail("{} \"{}\": expected {}, got no tensor", role, name, type);
    if (!suits(tensors[i], type)) {
      fail("{} \"{}\": expected {}, got {}", role, name, type, tensors[i].type());
    }
  }
}

std::intptr_t address_of(const Tensor& tensor) {
  return reinterpret_cast<std::intptr_t>(tensor.data());
}

bool overlap(const Tensor& a, const Tensor& b) {
  const std::intptr_t distance = address_of(b) - address_of(a);
  return a.bytes() > 0 && b.bytes() > 0 &&
         (distance >= 0 ? std::cmp_less(distance, a.bytes()) : std::cmp_less(-distance, b.bytes()));
}

}  // namespace

void check_inputs(std::span<const Port> ports, ops::Tensors inputs) {
  check_types("input", ports, inputs);
}

void check_outputs(std::span<const Port> ports, ops::Tensors outputs, ops::Tensors inputs,
                   OverlapFilter& filter) {
  check_types("output", ports, outputs);
  const bool may_overlap = filter.may_overlap(inputs, outputs, OverlapFilter::Same::is_allowed);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = ports[i].name;
    if (!outputs[i].is_writable()) fail("output \"{}\" is read-only", name);
    if (!may_overlap) continue;
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(outputs[i], outputs[j])) {
        fail("output \"{}\" overlaps output \"{}\"", name, ports[j].name);
      }
    }
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const bool is_in_place =
          outputs[i].data() == inputs[j].data() && outputs[i].bytes() == inputs[j].bytes();
      if (!is_in_place && overlap(outputs[i], inputs[j])) {
        fail(
            "output \"{}\" overlaps input {} in part: it has {} bytes from offset {} of the "
            "input's {}",
            name, j, outputs[i].bytes(), address_of(outputs[i]) - address_of(inputs[j]),
            inputs[j].bytes());
      }
    }
  }
}

void check_output_shapes(std::span<const Port> ports, ops::Tensors outputs,
                         std::span<const TensorType> results) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].shape() != results[i].shape) {
      fail("output \"{}\": expected {}, got {}", ports[i].name, results[i], outputs[i].type());
    }
  }
}

}  // namespace junco::runtime
