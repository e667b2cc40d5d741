#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "ops/operand.hpp"

namespace junco::runtime {

/// Copies of the inputs that a run in place overwrites early, so that a refusal loses nothing. It
/// reuses its memory.
class InputBackup {
 public:
  /// Calls `run`. If that throws, each input that is also an early output is as it was.
  template <class Run>
  void protect(const std::vector<bool>& is_early, ops::Tensors inputs, ops::Tensors outputs,
               const Run& run) {
    save(is_early, inputs, outputs);
    try {
      run();
    } catch (...) {
      restore(outputs);
      throw;
    }
  }

 private:
  void save(const std::vector<bool>& is_early, ops::Tensors inputs, ops::Tensors outputs);
  void restore(ops::Tensors outputs) const;

  std::vector<std::size_t> saved_;  // the outputs whose bytes follow one another in `copies_`
  Buffer copies_;
  std::size_t capacity_ = 0;
};

}  // namespace junco::runtime
