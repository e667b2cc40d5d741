#include <algorithm>
#include <cmath>
#include <future>
#include <mutex>

#include <fmt/core.h>

#include "armnn/Logging.hpp"
#include "execute_network/network.hpp"
#include "input/own_files.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "messages.hpp"

namespace junco::cli::execute_network {
namespace {

using Tensors = std::vector<Tensor>;

Tensors zeros_for_all(const std::vector<Terminal>& terminals) {
  Tensors tensors(terminals.size());
  std::ranges::transform(terminals, tensors.begin(), zeros_for);
  return tensors;
}

void require_whole_sets(const std::vector<std::string>& files, std::size_t size, const char* role) {
  if (files.empty() || (size > 0 && files.size() % size == 0)) return;
  throw BadInput(fmt::format("there are {} {}s, so {} files do not make whole sets", size, role,
                             files.size()));
}

/// At least one set, which the iterations take in turn.
std::vector<Tensors> read_input_sets(const Flags& flags, const std::vector<Terminal>& inputs) {
  require_whole_sets(flags.input_files, inputs.size(), "input");
  if (flags.input_files.empty()) {
    ARMNN_LOG(warning) << "No input data is given, so the inputs are zeros.";
    return {zeros_for_all(inputs)};
  }
  std::vector<Tensors> sets(flags.input_files.size() / inputs.size());
  for (std::size_t i = 0; i < flags.input_files.size(); ++i) {
    sets[i / inputs.size()].push_back(
        read_tensor(inputs[i % inputs.size()], flags.input_files[i], flags));
  }
  return sets;
}

std::size_t shown_outputs(const Flags& flags, const Network& network) {
  return flags.output_names.empty() ? network.outputs().size() : flags.output_names.size();
}

void show(const Flags& flags, const Network& network, std::size_t iteration,
          const Tensors& results) {
  const std::size_t count = shown_outputs(flags, network);
  for (std::size_t i = 0; i < count && (!flags.hides_outputs || !flags.output_files.empty()); ++i) {
    const Terminal& output = network.outputs()[i];
    const std::string elements = format_elements(results[i], flags.dequantizes_outputs);
    if (!flags.hides_outputs) fmt::print("{}: {}\n", io::printable(output.name), elements);
    if (flags.output_files.empty()) continue;
    io::write_whole_file(flags.output_files[(iteration * count + i) % flags.output_files.size()],
                         fmt::format("{}, {} : {}", output.name,
                                     GetDataTypeName(output.info.GetDataType()), elements));
  }
}

/// Returns the longest run's milliseconds.
double run_iterations(const Flags& flags, const Network& network,
                      const std::vector<Tensors>& sets) {
  const std::size_t callers = std::max(flags.callers, 1U);
  std::mutex showing;
  const auto run_share = [&](std::size_t first) {
    const auto memory = network.working_memory();
    const Tensors results = zeros_for_all(network.outputs());
    double longest = 0;
    for (std::size_t iteration = first; iteration < flags.iterations; iteration += callers) {
      const double milliseconds = network.run(*memory, sets[iteration % sets.size()], results);
      longest = std::max(longest, milliseconds);
      const std::scoped_lock lock(showing);
      show(flags, network, iteration, results);
      ARMNN_LOG(info) << fmt::format("Inference time: {:.2f} ms", milliseconds);
    }
    return longest;
  };
  std::vector<std::future<double>> others;
  for (std::size_t caller = 1; caller < callers; ++caller)
    others.push_back(std::async(std::launch::async, run_share, caller));
  double longest = run_share(0);
  for (std::future<double>& other : others) longest = std::max(longest, other.get());
  return longest;
}

void compare_backends(const Flags& flags, const Network& network, const Tensors& inputs) {
  const auto results_of = [&](const Network& chosen) {
    Tensors results = zeros_for_all(chosen.outputs());
    chosen.run(*chosen.working_memory(), inputs, results);
    return results;
  };
  Flags quiet = flags;
  quiet.prints_layers = quiet.writes_layers = quiet.writes_dot = false;
  const Tensors ours = results_of(network);
  const Tensors theirs = results_of(Network(quiet, flags.compared_backends));
  for (std::size_t i = 0; i < shown_outputs(flags, network); ++i) {
    const auto* a = static_cast<const std::uint8_t*>(ours[i].data());
    const auto* b = static_cast<const std::uint8_t*>(theirs[i].data());
    double sum = 0;
    for (std::size_t at = 0; at < ours[i].bytes(); ++at) sum += (a[at] - b[at]) * (a[at] - b[at]);
    fmt::print("Byte level root mean square error: {:g}\n",
               std::sqrt(sum / static_cast<double>(std::max<std::size_t>(ours[i].bytes(), 1))));
  }
}

void check_files(const Flags& flags) {
  std::vector<Destination> destinations(flags.output_files.size());
  std::ranges::transform(flags.output_files, destinations.begin(), [](const std::string& path) {
    return Destination{"-w", path};
  });
  if (flags.writes_dot) destinations.push_back({"-v", flags.dot_path()});
  check_destinations(destinations,
                     {flags.model, {flags.input_files.begin(), flags.input_files.end()}});
}

void execute(const Flags& flags) {
  check_files(flags);
  armnn::ConfigureLogging(true, false, armnn::LogSeverity::Info);
  const Network network(flags, flags.backends);
  require_whole_sets(flags.output_files, shown_outputs(flags, network), "output");
  const std::vector<Tensors> sets = read_input_sets(flags, network.inputs());
  if (sets.size() > flags.iterations) {
    ARMNN_LOG(warning) << fmt::format(
        "Only {} of the {} sets of inputs are used; raise --iterations.", flags.iterations,
        sets.size());
  }
  const double longest = run_iterations(flags, network, sets);
  network.print_profile();
  if (!flags.compared_backends.empty()) compare_backends(flags, network, sets[0]);
  if (flags.threshold_ms > 0 && longest > flags.threshold_ms) {
    throw Error(fmt::format("a run took {:.3f} ms, and the threshold is {} ms", longest,
                            flags.threshold_ms));
  }
}

}  // namespace
}  // namespace junco::cli::execute_network

int main(int argc, char** argv) {
  using namespace junco::cli;
  return exit_status_of("ExecuteNetwork", [&] {
    if (const auto flags = execute_network::parse_flags(argc, argv))
      execute_network::execute(*flags);
  });
}
