#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/chain.hpp"
#include "kernels/elementwise.hpp"

// A node's calls in a chain. Kernels know few types, so the operands are converted, then combined,
// and the result is converted. Whatever is not needed is left out.

namespace junco::backends::cpu {

/// A convert kernel with its constants.
struct Conversion {
  kernels::Kernel<kernels::ConvertArgs> kernel;
  kernels::ConvertArgs constants;

  /// False if there is nothing to convert.
  explicit operator bool() const { return static_cast<bool>(kernel); }
  void operator()(const std::byte* input, std::byte* output, std::int64_t count) const {
    kernels::ConvertArgs args = constants;
    args.input = input;
    args.output = output;
    args.count = count;
    kernel(args);
  }

  /// Returns `input` if there is nothing to convert. `element_bytes` is the result's.
  ArrayId append(ArrayId input, std::size_t element_bytes, Chain& chain) const;
};

/// To or from `stored`, with its quantization and its whole range.
Conversion conversion(const Lowering& lowering, std::string_view variant, const TensorType& stored);
/// To and from a type that kernels compute in: int32, int64 or float32. Empty for any other.
Conversion conversion_to(DType computed, const TensorType& stored, const Lowering& lowering);
Conversion conversion_from(DType computed, const TensorType& stored, const Lowering& lowering);

/// How the node's two operands become its result.
struct BinaryFunction {
  kernels::Kernel<kernels::BinaryArgs> kernel = {};
  kernels::Arithmetic arithmetic = {};
  /// Stands in where there is no kernel.
  std::function<void(const kernels::BinaryArgs&)> scalar = {};
  /// Whether the kernel's `a` is the second operand.
  bool is_swapped = false;
  std::array<Conversion, 2> widen = {};  ///< of the kernel's `a` and `b`
  Conversion narrow = {};
  std::size_t element_bytes = 1;                  ///< of a converted element
  double cycles = cost::elementwise::arithmetic;  ///< for each element

  ArrayId append(const ArrayIds& operands, const Site& site, Chain& chain) const;
};

/// Whether successive blocks read the same elements of the operand, so that a conversion of them
/// would be done only once.
bool is_reused(const Site& site, std::size_t operand);

}  // namespace junco::backends::cpu
