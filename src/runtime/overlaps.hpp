#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/operand.hpp"

namespace junco::runtime {

/// Spares a model with many ports the comparison of each with each. It reuses its memory.
class OverlapFilter {
 public:
  /// Of an output that is exactly an input.
  enum class Same { counts, is_allowed };

  /// False only if no output shares a byte with an input or another output.
  bool may_overlap(ops::Tensors inputs, ops::Tensors outputs, Same same = Same::counts) {
    constexpr std::size_t few_pairs = 256;
    if (outputs.size() * (inputs.size() + outputs.size()) <= few_pairs) return true;
    ranges_.clear();
    add(inputs, false);
    add(outputs, true);
    std::ranges::sort(ranges_, {}, &Range::start);
    if (same == Same::is_allowed) drop_inputs_that_are_outputs();
    std::uintptr_t end_of_any = 0;
    std::uintptr_t end_of_outputs = 0;
    for (const auto& [start, end, is_output] : ranges_) {
      if (start < (is_output ? end_of_any : end_of_outputs)) return true;
      end_of_any = std::max(end_of_any, end);
      if (is_output) end_of_outputs = end;
    }
    return false;
  }

 private:
  struct Range {
    std::uintptr_t start;
    std::uintptr_t end;
    bool is_output;
  };

  void add(ops::Tensors tensors, bool are_outputs) {
    for (const Tensor& tensor : tensors) {
      const auto start = reinterpret_cast<std::uintptr_t>(tensor.data());
      if (tensor.bytes() > 0) ranges_.push_back({start, start + tensor.bytes(), are_outputs});
    }
  }

  void drop_inputs_that_are_outputs() {
    std::size_t kept = 0;
    for (const Range& range : ranges_) {
      Range* const last = kept > 0 ? &ranges_[kept - 1] : nullptr;
      if (last != nullptr && last->start == range.start && last->end == range.end &&
          last->is_output != range.is_output) {
        last->is_output = true;
      } else {
        ranges_[kept++] = range;
      }
    }
    ranges_.resize(kept);
  }

  std::vector<Range> ranges_;
};

}  // namespace junco::runtime
