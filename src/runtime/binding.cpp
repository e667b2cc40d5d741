#include "runtime/binding.hpp"

#include <cstring>

namespace junco::runtime {
namespace {

/// Calls `part(data, bytes)` with each part of the inputs that the program reads.
template <class Part>
void visit_read_parts(const plan::Program& program, ops::Tensors inputs, const Part& part) {
  part(&program.stage_serial, sizeof program.stage_serial);
  for (const Tensor& input : inputs) {
    const int rank = input.shape().rank();
    part(&rank, sizeof rank);
    for (const std::int64_t& extent : input.shape()) part(&extent, sizeof extent);
  }
  for (const std::size_t i : program.read_inputs) part(inputs[i].data(), inputs[i].bytes());
}

}  // namespace

bool Binding::serves(const plan::Stage& stage, ops::Tensors inputs) const {
  if (!plan || plan->program->stage_serial != stage.serial) return false;
  std::string_view left = inputs_read;
  bool is_equal = true;
  visit_read_parts(*plan->program, inputs, [&](const void* data, std::size_t bytes) {
    is_equal = is_equal && bytes <= left.size() && std::memcmp(left.data(), data, bytes) == 0;
    if (is_equal) left.remove_prefix(bytes);
  });
  return is_equal && left.empty();
}

void Binding::remember(ops::Tensors inputs) {
  inputs_read.clear();
  visit_read_parts(*plan->program, inputs, [&](const void* data, std::size_t bytes) {
    inputs_read.append(static_cast<const char*>(data), bytes);
  });
}

}  // namespace junco::runtime
