#pragma once

#include <memory>

#include "backends/cpu/product/epilogue.hpp"
#include "backends/cpu/product/packing.hpp"
#include "backends/cpu/product/result_place.hpp"
#include "kernels/formats.hpp"

namespace junco::backends::cpu {

/// All the panels of weights that are constant.
PackedWeights pack_constant(const Convolution& convolution, const WeightPacker& packer,
                            Slabs& memory);

/// A convolution's weights, epilogue and input format, as its kernel reads them. What is constant
/// is made when planning. The rest is written to the arena by a step before the kernel's.
class Prepared {
 public:
  /// `layout` tells apart the ways in which one tensor is packed. `keeps_zero_point` says that the
  /// kernel leaves the zero point in its input, so that the bias must make up for it.
  Prepared(const Convolution& convolution, const WeightPacker& packer, const std::string& layout,
           bool keeps_zero_point, Lowering& lowering);

  /// The kernel's step, less its function, for the functions below to work on.
  Step step_for(ir::ValueId input, const Lowering& lowering) const;

  // `set` counts the sets of run-time weights.
  const std::byte* words(const Task& task, std::int64_t set = 0) const {
    return packed_ ? packed_->words.get() : task.input(2) + set * set_bytes_ + bias_bytes_;
  }
  kernels::Epilogue epilogue(const Task& task, std::int64_t set = 0) const {
    kernels::Epilogue epilogue = epilogue_.view;
    if (run_time_value_ != ir::no_value) epilogue.bias = task.input(2) + set * set_bytes_;
    return epilogue;
  }
  kernels::InputFormat input_format(const Task& task) const {
    return with_zero_point(format_, task.input<std::uint8_t>(3));
  }
  const ResultPlace& place() const { return place_; }

 private:
  /// `stored` is null for a zero point that `format` has already.
  static kernels::InputFormat with_zero_point(kernels::InputFormat format,
                                              const std::uint8_t* stored) {
    if (stored != nullptr) format.zero_point = *stored ^ format.flip;
    return format;
  }

  /// As the kernel's products see it.
  std::uint32_t zero_point_of(kernels::InputFormat format) const {
    return format.zero_point - (is_signed_ && format.zero_point > INT8_MAX ? 256 : 0);
  }

  void emit_run_time_step(const Convolution& convolution, const WeightPacker& packer,
                          bool keeps_zero_point, Lowering& lowering);

  std::shared_ptr<const PackedWeights> packed_;  // null for run-time weights
  OwnedEpilogue epilogue_;
  kernels::InputFormat format_;
  bool is_signed_;
  ir::ValueId input_zero_point_;
  ResultPlace place_;
  Effort effort_;
  // For each set of weights, the bias and then any run-time weights.
  ir::ValueId run_time_value_ = ir::no_value;
  std::ptrdiff_t bias_bytes_;
  std::ptrdiff_t set_bytes_ = 0;
};

}  // namespace junco::backends::cpu
