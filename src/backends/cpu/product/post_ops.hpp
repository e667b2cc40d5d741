#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// A rectangle of a product's result, taken as a matrix with a row for each pixel and a column for
/// each channel. It may lie anywhere, in scratch too.
struct Patch {
  std::byte* data;  ///< of its first element
  std::ptrdiff_t row_stride;
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_column;
  std::int64_t columns;
};

/// The elementwise work that follows a product's epilogue. The product's step runs it in place on
/// each patch that it has just written, while that is still in the cache. Its result therefore has
/// the product's shape and element size. A result does not depend on how the patches are cut.
class PostOps {
 public:
  PostOps() = default;
  explicit PostOps(Lowering& lowering);

  /// False if there is nothing to do.
  explicit operator bool() const { return program_ != nullptr; }
  double cycles_per_element() const;

  /// Appends its operands to the step's inputs, its scratch to the step's, and its kernels to the
  /// list. Call it after the step has those of its own, and before this is copied into it.
  void attach(Step& step, std::vector<const kernels::Entry*>& kernels);

  void operator()(const Task& task, const Patch& patch) const;

 private:
  struct Program;

  void run_in_place(const Task& task, const Patch& patch) const;

  std::shared_ptr<const Program> program_;
  std::size_t first_input_ = 0;
  std::size_t scratch_offset_ = 0;
};

}  // namespace junco::backends::cpu
