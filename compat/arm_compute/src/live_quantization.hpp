#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "arm_compute/core/TensorInfo.h"
#include "common/src/formula.hpp"

// In Junco a quantization is part of a type, so a model is made for it. A program that quantizes
// dynamically gives its tensors new scales and offsets before each run. For such a function:
//
// 1. The recipe runs on stand-ins for the tensors' descriptions. Each has a scale that nothing else
//    has, its mark, so every type in the graph tells which tensor's quantization it is.
// 2. `unquantize` writes the nodes on marked types as arithmetic on stored values, which takes its
//    multipliers and zero points as operands.
// 3. When a quantization changes, `refresh` works those operands out again. The model stays.

namespace arm_compute::detail {

/// The tensors whose scale and offset may change between runs, and the operands that follow them.
class LiveQuantization {
 public:
  struct Source {
    const ITensor* tensor;
    TensorInfo stand_in;
    /// As of the last `refresh`.
    UniformQuantizationInfo now = {};
    /// Whether the numbers must be valid as a junco::Quantization. GEMMLowp takes any.
    bool is_encoding = false;
  };

  /// An input of the graph. `fill` writes its elements, and returns false if it cannot hold them.
  struct Derived {
    std::string name;
    junco::Tensor value;
    std::function<bool(const junco::Tensor&)> fill;
  };

  static bool can_follow(const ITensorInfo& info);
  void follow(const ITensor& tensor, float mark);

  // Null if there is none. A source stays where it is.
  const Source* source_of(const ITensor* tensor) const;
  Source* source_of(const junco::Quantization& marked);

  // These add inputs. Their functions read `Source::now`.
  junco::compat::Term add_operand(const junco::compat::Emitter& emitter, junco::TensorType type,
                                  std::function<bool(const junco::Tensor&)> fill);
  junco::compat::Term add_scalar(const junco::compat::Emitter& emitter, junco::DType dtype,
                                 std::function<double()> number);
  /// In the order in which they were added.
  const std::vector<Derived>& operands() const { return operands_; }

  /// Brings the operands up to date, and allocates nothing. Returns false if the graph does not
  /// suit the tensors' quantizations as they are now.
  bool refresh();

 private:
  std::deque<Source> sources_;
  std::vector<Derived> operands_;
  bool is_filled_ = false;
};

}  // namespace arm_compute::detail
