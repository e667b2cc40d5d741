#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/lowering.hpp"

// A product's kernel can add a bias and clamp in its registers: that is its epilogue. *Post-ops*
// are any further elementwise nodes that were fused into the product. As a step of their own they
// would fetch the whole result from memory again. Instead, the product's step runs them in place on
// each *patch* of the result that it has just written, while that is still in the cache.
//
// Take `gelu(x * w) * scale`, with a result of 128 rows and 1536 channels. A task has just written
// rows 48 to 95 of channels 0 to 767. It calls gelu on those, and then multiplies each of the 48
// rows by elements 0 to 767 of `scale`. An operand like the result would be read at the same rows
// and channels, and one of a single element is repeated.
//
// So post-ops keep the result's shape and its element size. An element's value does not depend on
// how the patches are cut, and each element must be in exactly one patch.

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

/// Those of the lowering's node.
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
