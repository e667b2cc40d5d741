#pragma once

#include <limits>
#include <span>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/convolution.hpp"

// The ways to compute a convolution, which `lower_convolution` chooses from. Each has:
//
//   estimate(problem)   its cycles on one thread, or `unsuitable`. Algorithms round floats
//                       differently, so this depends on neither the threads nor the caches.
//   build(problem)      adds its steps. It may still refuse, having read the weights: it then adds
//                       nothing and returns false.
//   most_ratio          it replaces the direct GEMM only below this many times that one's cycles.
//
// A new one is such a struct, and a line in algorithms.cpp.

namespace junco::backends::cpu {

struct Problem {
  const Convolution& convolution;
  Lowering& lowering;
  /// The fastest kind of the GEMM's words that holds the operands exactly.
  DType word;
};

constexpr double unsuitable = std::numeric_limits<double>::infinity();

/// Matrix products on the input as it lies. It suits every problem, and never refuses.
struct DirectAlgorithm {
  static double estimate(const Problem& problem);
  static bool build(const Problem& problem);
};

/// For groups of one input channel each, and enough channels to fill a vector.
struct DepthwiseAlgorithm {
  static constexpr double most_ratio = cost::depthwise::most_ratio;

  static double estimate(const Problem& problem);
  static bool build(const Problem& problem);
};

/// With one size of tile. It refuses weights whose results the transforms would spoil.
struct WinogradAlgorithm {
  static constexpr double most_ratio = cost::winograd::most_ratio;

  /// An entry for each descriptor that there are transforms of the problem's type for.
  static std::span<const kernels::Entry> transforms_for(const Problem& problem);

  double estimate(const Problem& problem) const;
  bool build(const Problem& problem) const;

  kernels::WinogradDescriptor transforms;
};

}  // namespace junco::backends::cpu
