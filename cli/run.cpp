#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "commands.hpp"
#include "first_run.hpp"
#include "io/npz.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "outputs.hpp"
#include "results.hpp"
#include "run_folder.hpp"

namespace junco::cli {
namespace {

std::string extension_of(const std::string& path) {
  return io::lower_case(std::filesystem::path(path).extension().string());
}

Format format_of(const RunArguments& arguments) {
  if (arguments.format != Format::automatic) return arguments.format;
  const std::string extension = extension_of(arguments.output);
  if (extension == ".csv") return Format::csv;
  return extension == ".jsonl" || extension == ".ndjson" ? Format::jsonl : Format::automatic;
}

bool is_folder(const Request& request) {
  std::error_code ignored;
  return std::filesystem::is_directory(request.path, ignored);
}

void write_arrays(const std::string& path, std::span<const Port> ports,
                  std::span<const Tensor> outputs) {
  std::vector<io::NamedTensor> arrays(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) arrays[i] = {ports[i].name, outputs[i]};
  io::write_npz(path, arrays);
}

void run_files(const ModelFile& file, const RunArguments& arguments,
               const std::string& first_file) {
  const FirstRun first = run_once(file, arguments.inputs, Missing::is_an_error);
  const std::span<const Port> ports = file.model().outputs();
  const Format format = format_of(arguments);
  const bool has_output = !arguments.output.empty();
  const bool writes_arrays = has_output && format == Format::automatic;

  // Labels that do not fit must fail the run before it replaces a file.
  const Labeller labeller(file, arguments.labels);
  const Rankings rankings =
      writes_arrays && arguments.labels.empty() ? Rankings() : labeller.rank(first.outputs);
  std::string text;
  if (format != Format::automatic) {
    text = ResultTable(format, ports).add({first_file, rankings, first.outputs});
    if (has_output) io::write_whole_file(arguments.output, std::exchange(text, {}));
  } else if (writes_arrays || !rankings.empty()) {
    text = to_text(rankings);
  } else {
    text = summarize(ports, first.outputs, labeller);
  }
  if (writes_arrays) write_arrays(arguments.output, ports, first.outputs);

  tell("time", fmt::format("{} to load, {} for the first run (junco bench times later runs)",
                           format_duration(file.load_seconds()), format_duration(first.seconds)));
  fmt::print("{}", text);
}

}  // namespace

void run(const RunArguments& arguments) {
  const ModelFile file(arguments.model);
  const std::vector<Request> requests = InputReader(file, arguments.inputs).requests();
  const auto folder = std::ranges::find_if(requests, is_folder);
  if (folder == requests.end()) {
    return run_files(file, arguments, requests.empty() ? "" : requests[0].path);
  }
  if (std::ranges::count_if(requests, is_folder) > 1) {
    throw UsageError("only one --input may be a folder; an .npz file can hold several inputs");
  }
  const Format format = format_of(arguments);
  if (format == Format::automatic && !arguments.output.empty()) {
    throw UsageError("a folder's results go to a .csv or .jsonl file, or need --format");
  }
  run_folder(file, arguments, format == Format::automatic ? Format::csv : format, requests,
             folder - requests.begin());
}

}  // namespace junco::cli
