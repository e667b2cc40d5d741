#pragma once

#include <memory>
#include <span>

#include "backends/cpu/product/epilogue.hpp"
#include "backends/cpu/product/packing.hpp"
#include "backends/cpu/product/result_place.hpp"
#include "kernels/formats.hpp"

// Kernels read weights only in a packed order, with a bias that makes up for the input's zero
// point. Constant weights are packed once for each model, and kept in the WeightCache. But weights,
// a bias or a zero point can also be *run-time operands*, which other nodes compute. Then a step of
// its own prepares them in each run, and writes them to a temporary that the product's step reads.
//
// Take a float MatMul of [2, 10, 64] by a computed [2, 64, 32]. Each of the 2 matrices is a *set*
// of weights, and the temporary holds
//
//   bias of set 0, its 8192 bytes of panels, bias of set 1, its 8192 bytes of panels
//
// If the weights are constant and only the bias or the input's zero point is not, it holds the bias
// alone. The packed order is the same in every case, so a kernel cannot tell them apart: its step
// asks Prepared for the addresses, in each task.

namespace junco::backends::cpu {

/// All the panels of weights that are constant. They are narrow if the packer allows and they fit.
PackedWeights pack_constant(const Convolution& convolution, WeightPacker packer, Slabs& memory);

/// A convolution's weights, epilogue and input format, as its kernel reads them.
class Prepared {
 public:
  /// `layout` tells apart the ways in which one tensor is packed. `keeps_zero_point` says that the
  /// kernel leaves the zero point in its input, so that the bias must make up for it.
  Prepared(const Convolution& convolution, const WeightPacker& packer, const std::string& layout,
           bool keeps_zero_point, Lowering& lowering);

  /// A step with the operands that the functions below expect of a task. The caller adds `run`.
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
  /// The type that constant weights were packed in, as `WeightPacker::store_as` takes it.
  DType stored_as() const { return packed_->stored_as; }
  /// Whether the epilogue turns sums into floats. The kernel then makes up for the zero point too.
  bool scales_sums() const { return static_cast<bool>(scaling_arrays_); }
  kernels::SumScaling scaling(const Task& task) const;
  const ResultPlace& place() const { return place_; }

 private:
  /// `stored` is null for a zero point that `format` has already.
  static kernels::InputFormat with_zero_point(kernels::InputFormat format,
                                              const std::uint8_t* stored) {
    if (stored != nullptr) format.zero_point = *stored ^ format.flip;
    return format;
  }

  /// The input's zero point, signed or unsigned as the kernel takes the input.
  std::uint32_t zero_point_of(kernels::InputFormat format) const {
    return format.zero_point - (is_signed_ && format.zero_point > INT8_MAX ? 256 : 0);
  }

  void prepare_scaling(std::span<const float> scales, bool keeps_zero_point);
  void emit_run_time_step(const Convolution& convolution, const WeightPacker& packer,
                          bool keeps_zero_point, Lowering& lowering);

  std::shared_ptr<const PackedWeights> packed_;  // null for run-time weights
  OwnedEpilogue epilogue_;
  Tensor scaling_arrays_;  // a row of weights' sums, and one of scales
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
