#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/first_run.hpp"
#include "commands/range_trial.hpp"
#include "commands/run_folder.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "report/outputs.hpp"
#include "report/results.hpp"

namespace junco::cli {
namespace {

/// Automatic if nothing is asked for. A name without an extension, such as a pipe's, asks nothing.
Format format_of(const RunArguments& arguments) {
  if (arguments.format != Format::automatic) return arguments.format;
  const std::string extension = io::extension_of(arguments.output);
  if (extension.empty()) return Format::automatic;
  if (extension == ".ndjson") return Format::jsonl;
  const auto named = formats_by_name().find(extension.substr(1));
  if (named != formats_by_name().end()) return named->second;
  throw UsageError(fmt::format(
      "--output: expected a name that ends in .npz, .npy, .csv or .jsonl, found \"{}\"; --format "
      "allows any name",
      arguments.output));
}

bool is_table(Format format) { return format == Format::csv || format == Format::jsonl; }

bool is_folder(const Request& request) {
  std::error_code ignored;
  return std::filesystem::is_directory(request.path, ignored);
}

void check_array_format(Format format, const RunArguments& arguments, const Model& model) {
  if (format == Format::automatic || is_table(format)) return;
  if (arguments.output.empty()) throw UsageError("--format npz and --format npy need --output");
  if (format == Format::npy && model.outputs().size() != 1) {
    throw UsageError(
        fmt::format("an .npy file holds one array, and the model has {} outputs; use .npz",
                    model.outputs().size()));
  }
}

void write_arrays(const std::string& path, Format format, std::span<const Port> ports,
                  std::span<const Tensor> outputs) {
  if (format == Format::npy) return io::write_whole_file(path, io::to_npy(outputs[0]));
  std::vector<io::NamedTensor> arrays(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) arrays[i] = {ports[i].name, outputs[i]};
  io::write_npz(path, arrays);
}

std::vector<Tensor> read_inputs(const ModelFile& file, const InputArguments& arguments,
                                const std::vector<Request>& requests, const Labeller& labeller) {
  try {
    return InputReader(file, arguments).read(requests, Missing::is_an_error);
  } catch (const io::UnknownRange& problem) {
    offer_ranges(problem, file, arguments, requests, labeller);
  }
}

void run_files(const ModelFile& file, const RunArguments& arguments, Format format,
               const std::vector<Request>& requests) {
  check_array_format(format, arguments, file.model());
  const Labeller labeller(file, arguments.labels);
  const FirstRun first =
      run_once(file.model(), read_inputs(file, arguments.inputs, requests, labeller));
  const std::span<const Port> ports = file.model().outputs();
  const bool has_output = !arguments.output.empty();
  const bool writes_arrays = has_output && !is_table(format);

  // Labels that do not fit must fail the run before it replaces a file.
  const Rankings rankings =
      writes_arrays && arguments.labels.empty() ? Rankings() : labeller.rank(first.outputs);
  std::string text;
  if (is_table(format)) {
    const std::string first_file = requests.empty() ? "" : requests[0].path;
    text = ResultTable(format, ports).add({first_file, rankings, first.outputs});
    if (has_output) io::write_whole_file(arguments.output, std::exchange(text, {}));
  } else if (writes_arrays || !rankings.empty()) {
    text = to_text(rankings);
  } else {
    text = summarize(ports, first.outputs, labeller);
  }
  if (writes_arrays) write_arrays(arguments.output, format, ports, first.outputs);

  tell("time", fmt::format("{} to load, {} for the first run (junco bench times later runs)",
                           format_duration(file.load_seconds()), format_duration(first.seconds)));
  fmt::print("{}", text);
}

}  // namespace

const std::map<std::string, Format>& formats_by_name() {
  static const std::map<std::string, Format> formats = {
      {"npz", Format::npz}, {"npy", Format::npy}, {"csv", Format::csv}, {"jsonl", Format::jsonl}};
  return formats;
}

void run(const RunArguments& arguments) {
  const ModelFile file(arguments.model);
  const std::vector<Request> requests = InputReader(file, arguments.inputs).requests();
  if (std::ranges::count_if(requests, is_folder) > 1) {
    throw UsageError("only one --input may be a folder; an .npz file can hold several inputs");
  }
  const auto folder = std::ranges::find_if(requests, is_folder);
  const Paths paths =
      folder == requests.end()
          ? Paths()
          : files_in(folder->path, {file.path(), {arguments.labels}, file.data_files()});
  ReadFiles read = file.files_with(requests);
  read.inputs.emplace_back(arguments.labels);
  read.inputs.insert(read.inputs.end(), paths.begin(), paths.end());
  const Destination output{"--output", arguments.output};
  check_destinations({&output, 1}, read);

  Format format = format_of(arguments);
  if (folder == requests.end()) return run_files(file, arguments, format, requests);
  if (format == Format::automatic && arguments.output.empty()) format = Format::csv;
  if (!is_table(format)) {
    throw UsageError("a folder's results go to a .csv or .jsonl file, or need such a --format");
  }
  run_folder(file, arguments, format, requests, folder - requests.begin(), paths);
}

}  // namespace junco::cli
