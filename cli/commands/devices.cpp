#include <fmt/format.h>

#include "commands/commands.hpp"
#include "inspect/inspect.hpp"
#include "junco/junco.hpp"
#include "messages.hpp"
#include "platform/platform.hpp"
#include "report/text_table.hpp"

namespace junco::cli {
namespace {

std::string processor_name() {
  const std::string name = platform::processor_name();
  return name.empty() ? "processor" : name;
}

/// From -1 to 1, in no simple order.
Tensor scattered(const Shape& shape) {
  Tensor tensor({DType::f32, shape});
  int next = 0;
  for (float& value : tensor.mutable_values<float>())
    value = static_cast<float>(next++ * 37 % 101 - 50) / 50;
  return tensor;
}

/// A convolution of floats and one of bytes, which must be exact.
std::vector<Tensor> self_test_results(const Options& options) {
  const Tensor image = scattered({1, 9, 9, 8});
  const Tensor filters = scattered({64, 3, 3, 8});
  const auto bytes = [](float scale) { return Encoding{DType::i8, {scale, 3}}; };
  Graph graph;
  const Value x = graph.input("x", image.type());
  const Value stored_filters = graph.constant(apply(Quantize{bytes(0.01F)}, {filters}));
  graph.output("floats", graph.add(Conv{.padding = Padding::same}, {x, graph.constant(filters)}));
  graph.output("bytes", graph.add(Conv{.padding = Padding::same, .output = bytes(0.1F)},
                                  {graph.add(Quantize{bytes(0.008F)}, {x}), stored_filters}));
  return Session(Model(graph, options)).run({image});
}

/// Empty if it passes.
std::string self_test(const Options& options) {
  const std::vector<Tensor> expected = self_test_results({.backends = {"reference"}});
  try {
    const std::vector<Tensor> results = self_test_results(options);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (auto mismatch = inspect::find_mismatch(results[i], expected[i], {1e-5, 0}))
        return *mismatch;
    }
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

std::string describe_processor() {
  Graph graph;  // only a model tells what its options come to
  graph.output("x", graph.input("x", {}));
  const Options options = Model(graph).options();
  return fmt::format("{} threads; isa {}; precision {}", options.threads,
                     fmt::join(available_isas(), ","), fmt::join(available_precisions(), ","));
}

}  // namespace

void list_devices(const std::vector<Plugin>& plugins) {
  std::vector<Row> rows = {{"backend", "device", "self-test", "name", "details"}};
  std::string failures;
  const auto add = [&](const Options& options, const std::string& name,
                       const std::string& details) {
    const std::string failure = self_test(options);
    if (!failure.empty())
      failures += fmt::format("{}{}: {}", failures.empty() ? "" : "; ", name, failure);
    rows.push_back({options.backends[0], options.device, failure.empty() ? "passed" : "FAILED",
                    name, details});
  };
  add({.strict = true}, processor_name(), describe_processor());
  const std::vector<Device> devices = opencl_devices();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const auto& [name, kind, driver, compute_units, memory_bytes] = devices[i];
    add({.backends = {"opencl"}, .strict = true, .device = std::to_string(i)}, name,
        fmt::format("{}; {} compute units; {} MiB; {}", kind, compute_units, memory_bytes >> 20,
                    driver));
  }
  // Not strict, since a plug-in may claim as little as it likes.
  for (const auto& [name, description] : plugins) {
    add({.backends = {name}}, description.empty() ? name : description, "plug-in");
  }
  fmt::print("{}", lay_out(rows, 0));
  if (devices.empty()) tell("junco", self_test({.backends = {"opencl"}}));
  if (!failures.empty()) throw Error(failures);
}

}  // namespace junco::cli
