// Times single operators on one thread, for each instruction set that the machine has. "limit_%"
// compares products with the core's measured peak, and the rest with a plain copy that moves as
// many bytes as the operator reads and writes.

#include <algorithm>
#include <chrono>
#include <cstring>

#include <benchmark/benchmark.h>

#include "cases.hpp"
#include "junco/profile.hpp"

namespace junco::bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Function function_of(const Case& one, const std::string& isa) {
  std::vector<Operand> operands;
  operands.reserve(one.inputs.size() + one.constants.size());
  for (const Tensor& input : one.inputs) operands.emplace_back(input.type());
  for (const Tensor& constant : one.constants) operands.emplace_back(constant);
  return {one.op, operands, {.threads = 1, .strict = true, .isa = isa}};
}

double seconds_to_copy(std::size_t bytes) {
  const std::vector<char> from(bytes, 1);
  std::vector<char> to(bytes);
  double best = 1;
  for (int attempt = 0; attempt < 50; ++attempt) {
    const Clock::time_point start = Clock::now();
    std::memcpy(to.data(), from.data(), bytes);
    benchmark::DoNotOptimize(to.data());
    best = std::min(best, seconds_since(start));
  }
  return best;
}

void time_case(benchmark::State& state, const Case& one, const std::string& isa,
               const MachinePeaks& limits) {
  Function function = function_of(one, isa);
  const std::vector<Tensor> outputs = function.run(one.inputs);

  const Clock::time_point start = Clock::now();
  while (state.KeepRunning()) function.run(one.inputs, outputs);
  const double seconds = seconds_since(start) / static_cast<double>(state.iterations());

  if (one.depth > 0) {
    const double rate = static_cast<double>(outputs[0].elements() * one.depth) / seconds;
    state.counters["GMAC/s"] = rate / 1e9;
    state.counters["limit_%"] =
        100 * rate / (outputs[0].quantization() ? limits.integer_products : limits.float_products);
  } else {
    std::size_t bytes = outputs[0].bytes();
    for (const Tensor& input : one.inputs) bytes += input.bytes();
    if (one.op.as<Slice>() != nullptr)
      bytes = 2 * outputs[0].bytes();  // it reads only what it keeps
    const double copy = seconds_to_copy(bytes / 2);
    state.counters["copy_us"] = copy * 1e6;
    state.counters["limit_%"] = 100 * copy / seconds;
  }
}

void time_call(benchmark::State& state, const Case& one) {
  Function function = function_of(one, "");
  const std::vector<Tensor> outputs = function.run(one.inputs);
  while (state.KeepRunning()) function.run(one.inputs, outputs);
}

}  // namespace
}  // namespace junco::bench

int main(int argc, char** argv) {
  using namespace junco;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const std::vector<bench::Case> cases = bench::all_cases();
  for (const std::string& isa : available_isas()) {
    const MachinePeaks limits = measure_peaks({.isa = isa});
    benchmark::AddCustomContext("peak GMAC/s, " + isa,
                                std::to_string(limits.float_products / 1e9) + " float32, " +
                                    std::to_string(limits.integer_products / 1e9) + " int8");
    for (const bench::Case& one : cases) {
      const std::string name = isa + '/' + to_string(one.inputs[0].dtype()) + '/' + one.name;
      benchmark::RegisterBenchmark(name.c_str(), bench::time_case, one, isa, limits)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  for (const bench::Case& one : bench::small_cases()) {
    benchmark::RegisterBenchmark(("call/" + one.name).c_str(), bench::time_call, one);
  }
  benchmark::RunSpecifiedBenchmarks();
}
