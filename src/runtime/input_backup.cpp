#include "runtime/input_backup.hpp"

#include <algorithm>
#include <cstring>

namespace junco::runtime {

void InputBackup::save(const std::vector<bool>& is_early, ops::Tensors inputs,
                       ops::Tensors outputs) {
  saved_.clear();
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_early[i] || outputs[i].bytes() == 0) continue;
    if (std::ranges::count(inputs, outputs[i].data(), &Tensor::data) == 0) continue;
    saved_.push_back(i);
    bytes += outputs[i].bytes();
  }
  if (bytes > capacity_) {
    copies_ = allocate(bytes);
    capacity_ = bytes;
  }
  std::byte* copy = copies_.get();
  for (const std::size_t i : saved_) {
    std::memcpy(copy, outputs[i].data(), outputs[i].bytes());
    copy += outputs[i].bytes();
  }
}

void InputBackup::restore(ops::Tensors outputs) const {
  const std::byte* copy = copies_.get();
  for (const std::size_t i : saved_) {
    std::memcpy(outputs[i].mutable_data(), copy, outputs[i].bytes());
    copy += outputs[i].bytes();
  }
}

}  // namespace junco::runtime
