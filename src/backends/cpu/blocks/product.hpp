#pragma once

#include "backends/cpu/blocks/packing.hpp"
#include "backends/cpu/product/post_ops.hpp"

namespace junco::backends::cpu {

/// The weights, the kernel and the post-ops of one BlockMatMul.
class BlockProduct {
 public:
  /// Adds its operands and its result to `step`. Weights that arrive at run time get a step of
  /// their own before it.
  BlockProduct(Lowering lowering, Step& step, std::vector<const kernels::Entry*>& kernels);

  const BlockPacking& packing() const { return packing_; }
  const kernels::Entry& kernel() const { return *kernel_.entry; }
  /// Null unless it reads rounded rows.
  kernels::Kernel<kernels::RoundRowArgs> rounding() const { return rounding_; }
  /// Of one row's products and post-ops.
  double cycles_per_row() const;

  /// Where a row of the result starts.
  float* result_row(const Task& task, std::int64_t row) const {
    return task.output<float>(output_) + row * packing_.columns;
  }
  void multiply(const Task& task, std::span<const kernels::BlockRow> rows, std::int64_t expert,
                std::int64_t first_panel, std::int64_t end_panel) const;
  /// Runs the post-ops on successive rows of those panels.
  void finish(const Task& task, std::int64_t first_row, std::int64_t rows, std::int64_t first_panel,
              std::int64_t end_panel) const;

 private:
  std::int64_t column_of(std::int64_t panel) const {
    return std::min(panel * packing_.panel_columns, packing_.columns);
  }

  kernels::Kernel<kernels::BlockGemmArgs> kernel_;
  kernels::Kernel<kernels::RoundRowArgs> rounding_;
  BlockPacking packing_;
  std::shared_ptr<const PackedWeights> constants_;
  const std::byte* packed_ = nullptr;  // null if they are the step's `packed_input_`
  std::size_t packed_input_ = 0;
  std::size_t output_;
  PostOps post_ops_;
};

}  // namespace junco::backends::cpu
