#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <unordered_map>

namespace arm_compute {

class ITensor;

/// The tensors of one run of an operator, each in a numbered slot such as ACL_SRC_0.
class ITensorPack {
 public:
  struct PackElement {
    PackElement() = default;
    PackElement(int slot, ITensor* writable) : id(slot), tensor(writable) {}
    PackElement(int slot, const ITensor* read_only) : id(slot), ctensor(read_only) {}

    int id = -1;
    ITensor* tensor = nullptr;
    const ITensor* ctensor = nullptr;
  };

  ITensorPack() = default;
  ITensorPack(std::initializer_list<PackElement> elements) {
    for (const PackElement& element : elements) slots_[element.id] = element;
  }

  void add_tensor(int slot, ITensor* tensor) { slots_[slot] = {slot, tensor}; }
  void add_tensor(int slot, const ITensor* tensor) { slots_[slot] = {slot, tensor}; }
  void add_const_tensor(int slot, const ITensor* tensor) { add_tensor(slot, tensor); }
  void remove_tensor(int slot) { slots_.erase(slot); }

  /// Null if the slot is empty, or its tensor was added as constant.
  ITensor* get_tensor(int slot) { return at(slot).tensor; }
  /// Null if the slot is empty.
  const ITensor* get_const_tensor(int slot) const {
    const PackElement element = at(slot);
    return element.ctensor != nullptr ? element.ctensor : element.tensor;
  }

  size_t size() const { return slots_.size(); }
  bool empty() const { return slots_.empty(); }

 private:
  PackElement at(int slot) const {
    const auto found = slots_.find(slot);
    return found != slots_.end() ? found->second : PackElement();
  }

  std::unordered_map<int, PackElement> slots_;
};

}  // namespace arm_compute

#include "arm_compute/core/experimental/Types.h"
