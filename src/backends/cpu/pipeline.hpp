#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "backends/cpu/lowering.hpp"
#include "kernels/elementwise.hpp"

// Broadcasting and conversion around kernels that know of neither. A block of each operand is
// written out and converted in scratch memory, where it stays in the first cache; they are
// combined; and the result is converted. Whatever is not needed is left out.

namespace junco::backends::cpu {

/// The most that a block takes, in any of its forms. Five make up the scratch memory.
constexpr std::ptrdiff_t block_bytes = 8192;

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
};

/// To or from `stored`, with its quantization and its whole range.
Conversion conversion(const Lowering& lowering, std::string_view variant, const TensorType& stored);

/// How the job's two operands become its result.
struct Pipeline {
  kernels::Kernel<kernels::BinaryArgs> kernel = {};
  kernels::Arithmetic arithmetic = {};
  /// Stands in where there is no kernel.
  std::function<void(const kernels::BinaryArgs&)> scalar = {};
  /// Whether the kernel's `a` is the second operand.
  bool is_swapped = false;
  std::array<Conversion, 2> widen = {};  ///< of the kernel's `a` and `b`
  Conversion narrow = {};
  std::size_t element_bytes = 1;  ///< the most that a converted element takes
  double cycles = 0.3;            ///< for each element
};

/// Whether one block of an operand, once converted to `element_bytes` each, would serve several.
bool is_reused(const Site& site, std::size_t operand, std::size_t element_bytes);

void lower_pipeline(const Pipeline& pipeline, Lowering& lowering);

}  // namespace junco::backends::cpu
