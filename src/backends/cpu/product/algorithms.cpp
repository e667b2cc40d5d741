#include "backends/cpu/product/algorithms.hpp"

#include <variant>

#include "backends/cpu/product/gemm/tiles.hpp"

namespace junco::backends::cpu {
namespace {

struct AlgorithmChoice {
  std::variant<DirectAlgorithm, DepthwiseAlgorithm, WinogradAlgorithm> algorithm;
  double cycles;
};

/// The fastest of those that are worth taking in place of the direct GEMM, or else that. Any that
/// are estimated at `refused_cycles` or less have refused already.
AlgorithmChoice fastest_algorithm(const Problem& problem, double refused_cycles) {
  const double direct = DirectAlgorithm::estimate(problem);
  AlgorithmChoice best{DirectAlgorithm{}, unsuitable};
  const auto consider = [&]<class Algorithm>(const Algorithm& algorithm) {
    const double cycles = algorithm.estimate(problem);
    if (cycles > refused_cycles && cycles < best.cycles &&
        cycles < Algorithm::most_ratio * direct) {
      best = {algorithm, cycles};
    }
  };
  consider(DepthwiseAlgorithm{});
  for (const kernels::Entry& entry : WinogradAlgorithm::transforms_for(problem)) {
    consider(WinogradAlgorithm{std::get<kernels::WinogradDescriptor>(entry.variant)});
  }
  return best;
}

}  // namespace

void lower_convolution(const Convolution& convolution, Lowering& lowering) {
  const DType word =
      convolution.is_quantized() ? quantized_word(convolution, lowering) : DType::f32;
  const Problem problem{convolution, lowering, word};
  const auto build = [&](const auto& algorithm) { return algorithm.build(problem); };
  AlgorithmChoice best = fastest_algorithm(problem, 0);
  while (!std::visit(build, best.algorithm)) best = fastest_algorithm(problem, best.cycles);
}

}  // namespace junco::backends::cpu
