#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/model_graph.hpp"
#include "input/inputs.hpp"
#include "input/sources.hpp"
#include "inspect/inspect.hpp"
#include "io/npz.hpp"
#include "io/text.hpp"
#include "platform/platform.hpp"

namespace junco::cli {
namespace {

/// Another engine rounds in its own way, and all along the model.
inspect::Tolerance tolerance_for_others(const Tensor& output, double tolerance) {
  constexpr double slack = 10;
  return {tolerance * slack, output.quantization() ? 1.0 : 0.0};
}

Tensor expected_tensor(const Source& source, const Tensor& output, const InputArguments& arguments,
                       io::Notices& notices) {
  if (const auto* table = std::get_if<io::Table>(&source.content)) {
    return io::fit_table(*table, output.type(), arguments.table, io::Guessing::misleads, notices);
  }
  if (const auto* raw = std::get_if<io::Raw>(&source.content)) {
    return io::fit_raw(*raw, output.type(), notices);
  }
  const auto* array = std::get_if<Tensor>(&source.content);
  if (array == nullptr) throw BadInput("expected an array, found an image or a recording");
  // A shape that differs is a finding, and no fault of the file's.
  if (array->elements() != output.elements()) return *array;
  return io::fit_array(*array, output.type(), notices);
}

/// Prints a line for each output that has an expected value, and says whether they all agree.
bool compare_outputs(const Ports& ports, std::span<const Tensor> outputs,
                     const std::vector<Request>& requests, const VerifyArguments& arguments) {
  const auto sources = read_sources(ports, requests, false, arguments.inputs.limits);
  const double tolerance = arguments.tolerance;
  bool all_agree = true;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Source>& source = sources[i];
    if (!source) continue;
    const std::string subject = fmt::format("output \"{}\"", ports.all[i].name);
    const Tensor expected = about(subject + " from " + source->path, [&](io::Notices& notices) {
      return expected_tensor(*source, outputs[i], arguments.inputs, notices);
    });
    const auto mismatch =
        inspect::find_mismatch(outputs[i], expected, tolerance_for_others(outputs[i], tolerance));
    fmt::print("{} {} {}{}\n", io::printable(subject), mismatch ? "differs from" : "agrees with",
               io::printable(source->path), mismatch ? ": " + *mismatch : "");
    all_agree &= !mismatch;
  }
  return all_agree;
}

void report(const inspect::Difference& difference) {
  fmt::print("the first difference is at {}\n", io::printable(difference.nodes));
  if (!difference.kernel.empty()) {
    fmt::print("  on {}, kernel {}\n", difference.backend, difference.kernel);
  }
  fmt::print("  {}\n", difference.mismatch);
  if (difference.is_from_rewrites) {
    fmt::print(
        "  each step agrees by itself, so a rewrite is the cause, or rounding that adds up\n");
  }
}

void save(const inspect::Difference& difference, const std::string& stem) {
  if (stem.empty()) return fmt::print("add --save STEM to write an excerpt that repeats it\n");
  std::vector<io::NamedTensor> arrays;
  for (const Port& port : difference.excerpt.inputs()) {
    arrays.push_back({port.name, difference.inputs[arrays.size()]});
  }
  platform::without_interruption([&] { difference.excerpt.save(stem + ".onnx"); });
  io::write_npz(stem + ".npz", arrays);
  fmt::print(
      "saved an excerpt; with the other flags as they were, this repeats the difference:\n"
      "  junco verify {0}.onnx --input {0}.npz\n",
      io::printable(stem));
}

std::vector<TestSet> sets_to_verify(const ModelFile& file, const InputReader& reader,
                                    const VerifyArguments& arguments) {
  if (arguments.inputs.files.empty() && arguments.expected.empty()) {
    if (std::vector<TestSet> sets = file.test_sets(); !sets.empty()) return sets;
  }
  const Ports outputs{file.model().outputs(), "output"};
  return {{"", reader.requests(), parse_requests(outputs, arguments.expected)}};
}

void check_excerpt_files(const ModelFile& file, const std::vector<TestSet>& sets,
                         const std::string& stem) {
  if (stem.empty()) return;
  std::vector<Request> requests;
  for (const TestSet& set : sets) {
    requests.insert(requests.end(), set.inputs.begin(), set.inputs.end());
    requests.insert(requests.end(), set.outputs.begin(), set.outputs.end());
  }
  const Destination destinations[] = {{"--save", stem + ".onnx"}, {"--save", stem + ".npz"}};
  check_destinations(destinations, file.files_with(requests));
}

}  // namespace

void verify(const VerifyArguments& arguments) {
  const ModelFile file(arguments.model);
  // The plan and the reference must draw the same random numbers.
  Options options = arguments.model.options;
  options.seed = options.seed.value_or(0);
  const Graph graph = graph_of(file, arguments.model.signature, options);
  const InputReader reader(
      file, arguments.inputs,
      arguments.expected.empty() ? io::Guessing::is_harmless : io::Guessing::misleads);
  const std::vector<TestSet> sets = sets_to_verify(file, reader, arguments);
  check_excerpt_files(file, sets, arguments.save);
  bool has_difference = false;
  bool is_as_expected = true;
  for (const auto& [folder, inputs, expected] : sets) {
    if (!folder.empty()) fmt::print("{}\n", io::printable(folder));
    const Missing missing = expected.empty() ? Missing::is_random : Missing::is_an_error;
    const auto [steps, outputs, difference] =
        inspect::verify(graph, options, reader.read(inputs, missing), arguments.tolerance);
    if (difference) {
      report(*difference);
      if (!has_difference) save(*difference, arguments.save);
      has_difference = true;
    } else {
      fmt::print("{} steps and {} outputs agree with the reference\n", steps, outputs.size());
    }
    is_as_expected &=
        compare_outputs({file.model().outputs(), "output"}, outputs, expected, arguments);
  }
  if (has_difference) throw Error("the plan differs from the reference");
  if (!is_as_expected) throw Error("the outputs differ from those that were expected");
}

}  // namespace junco::cli
