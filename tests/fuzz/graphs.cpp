// Runs odd graphs on the cpu backend and on the reference, and compares what the contract fixes.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "fuzz/fuzzer.hpp"
#include "fuzz/odd_graph.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/fields.hpp"
#include "runtime/executor.hpp"

namespace junco::test {
namespace {

bool shows() { return std::getenv("JUNCO_FUZZ_SHOW") != nullptr; }

/// How a value must agree with the reference's.
enum class Agreement {
  exact,
  close,  ///< one operator has rounded it in its own way
  none,   ///< it depends on such a value, and so may differ by any amount
};

bool rounds_floats(const Op& op) {
  using Exact = TypeList<Reshape, Squeeze, Unsqueeze, Transpose, Concat, Pad, Reinterpret, Slice,
                         StridedSlice, ScatterNd, ScatterElements, Select, Broadcast, Gather,
                         GatherNd, GatherElements, TopK, Cast, Dequantize, Range, Noise, Unique>;
  return !ops::visit_op(op, []<class T>(const T&) { return Exact::contains<T>; });
}

/// Cancellation, poles and steps make these differ widely for operands that are odd enough.
bool is_well_conditioned(const Op& op) {
  return ops::visit_op(op, []<class T>(const T& attributes) {
    bool is_tame = !TypeList<Normalize, Attend, Recurrent>::contains<T>;
    if constexpr (std::is_same_v<T, Reduce> || std::is_same_v<T, Accumulate>) {
      is_tame = attributes.kind != ReduceKind::product;
    }
    if constexpr (std::is_same_v<T, Softmax>) is_tame = std::abs(attributes.beta) <= 10;
    if constexpr (std::is_same_v<T, Resize>) is_tame = std::abs(attributes.cubic_coefficient) <= 2;
    if constexpr (requires { attributes.activation; }) {
      is_tame = attributes.activation.kind <= UnaryKind::clamp;
    }
    return is_tame;
  });
}

std::vector<Agreement> find_agreements(const ir::Graph& graph) {
  std::vector<Agreement> agreements(graph.values.size(), Agreement::exact);
  for (const ir::Node& node : graph.nodes) {
    const bool reads_exact = std::ranges::all_of(node.inputs, [&](ir::ValueId id) {
      return id == ir::no_value || agreements[id] == Agreement::exact;
    });
    for (const ir::ValueId id : node.outputs) {
      if (reads_exact && !(is_float(graph.type(id).dtype) && rounds_floats(node.op))) continue;
      agreements[id] =
          reads_exact && is_well_conditioned(node.op) ? Agreement::close : Agreement::none;
    }
  }
  return agreements;
}

/// Floats so large that sums of them cancel or overflow have no right answer to compare.
bool has_huge_operands(const Case& test, const ir::Node& node) {
  return std::ranges::any_of(node.inputs, [&](ir::ValueId id) {
    if (id == ir::no_value) return false;
    const auto input = std::ranges::find(test.graph.inputs, id, &ir::Port::value);
    const Tensor* known = input == test.graph.inputs.end()
                              ? test.graph.constant(id)
                              : &test.inputs[input - test.graph.inputs.begin()];
    for (std::int64_t i = 0; known != nullptr && i < known->elements(); ++i) {
      if (!(std::abs(element(*known, i)) <= 100)) return true;
    }
    return known == nullptr;
  });
}

[[noreturn]] void report(const Options& options, const std::string& finding) {
  std::cerr << finding << "\non " << options.isa << " with " << options.threads << " threads\n";
  std::abort();
}

std::vector<Tensor> run(const Case& test, const Options& options) {
  return runtime::Executor(runtime::Engine::for_graph(test.graph, options)).run(test.inputs);
}

void compare(const Case& test, const Options& options) {
  std::vector<Tensor> expected;
  Options on_reference = options;
  on_reference.backends = {"reference"};
  const bool is_valid = succeeds([&] { expected = run(test, on_reference); });

  const std::vector<Agreement> agreements = find_agreements(test.graph);
  std::vector<Tensor> actual;
  try {
    actual = run(test, options);
  } catch (const PastLimit&) {
  } catch (const Cancelled&) {
  } catch (const Error& error) {
    if (is_valid && std::ranges::count(agreements, Agreement::none) == 0)
      report(options, error.what());
  }

  const std::vector<int> producers = ir::find_producers(test.graph);
  for (std::size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
    const ir::ValueId id = test.graph.outputs[i].value;
    if (agreements[id] == Agreement::none) continue;
    const bool is_close = agreements[id] == Agreement::close;
    if (is_close && has_huge_operands(test, test.graph.nodes[producers[id]])) continue;
    if (shows()) std::cerr << "comparing v" << id << "\n";
    const double tolerance = size_of(actual[i].dtype()) == 2 ? 2e-2 : 1e-3;
    if (const auto result = same(actual[i], expected[i], is_close ? tolerance : 0); !result) {
      report(options, fmt::format("node {}: {}", producers[id], result.message()));
    }
  }
}

}  // namespace
}  // namespace junco::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace junco::test;
  if (size == 0) return 0;
  static const std::vector<std::string> isas = junco::available_isas();
  junco::Options options = tight_limits();
  options.isa = isas[data[0] % isas.size()];
  options.threads = data[0] < 224 ? 1 : 3;
  const Case test = odd_graph({data + 1, size - 1});
  if (shows()) std::cerr << describe(test);
  if (!test.graph.outputs.empty()) compare(test, options);
  return 0;
}
