#include "execute_network/flags.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "armnn_models/opening.hpp"
#include "armnn_models/parsing.hpp"
#include "input/file_flags.hpp"
#include "messages.hpp"

namespace junco::cli::execute_network {
namespace {

// What Arm NN's program takes, and has no meaning here.
constexpr const char* idle_switches[] = {"--allow-expanded-dims",
                                         "--import-inputs-if-aligned",
                                         "--infer-output-shape",
                                         "--parse-unsupported",
                                         "--save-cached-network",
                                         "--timeline-profiling",
                                         "-a,--enable-external-profiling",
                                         "-g,--file-only-external-profiling",
                                         "-R,--reuse-buffers"};
constexpr const char* idle_options[] = {"--cached-network-filepath",
                                        "--file-format",
                                        "--MLGOTuningFilePath",
                                        "--tuning-level",
                                        "--tuning-path",
                                        "-f,--model-format",
                                        "-j,--outgoing-capture-file",
                                        "-k,--incoming-capture-file",
                                        "-u,--counter-capture-period",
                                        "-y,--input-type",
                                        "-z,--output-type"};

void add_list(CLI::App& app, const char* names, std::vector<std::string>& list, const char* help) {
  app.add_option(names, list, help)->delimiter(',');
}

void add_data_flags(CLI::App& app, Flags& flags) {
  add_list(app, "-i,--input-name", flags.input_names, "The order of the inputs' files and shapes");
  app.add_option_function<std::string>(
      "-s,--input-tensor-shape",
      [&](const std::string& text) {
        for (const std::string& shape : CLI::detail::split(text, ':'))
          flags.input_shapes.push_back(parse_shape(shape));
      },
      "Each input's extents, such as 1,224,224,3:1,10");
  add_list(app, "-d,--input-tensor-data", flags.input_files,
           "For each input, numbers as text, a NumPy array or an image; further sets serve further "
           "iterations. Zeros by default");
  app.add_flag_callback(
      "-q,--quantize-input", [&] { flags.reading.table.numbers = io::Numbers::real; },
      "Text holds real values, not stored ones");
  add_list(app, "-o,--output-name", flags.output_names, "The outputs to show, in order");
  add_list(app, "-w,--write-outputs-to-file", flags.output_files,
           "A text file for each output; further sets serve further iterations");
  app.add_flag("-l,--dequantize-output", flags.dequantizes_outputs,
               "Show real values, not stored ones");
  app.add_flag("-N,--do-not-print-output", flags.hides_outputs, "Print no outputs");
}

void add_speed_flags(CLI::App& app, Flags& flags) {
  app.add_option("-I,--iterations", flags.iterations, "How many runs to make")
      ->check(CLI::PositiveNumber);
  app.add_option("--number-of-threads", flags.threads, "The threads of one run; 0 means all")
      ->check(CLI::Range(0, 1024));
  app.add_option("-P,--thread-pool-size", flags.callers, "How many runs to make at once")
      ->check(CLI::Range(0, 1024));
  app.add_flag_callback(
      "-n,--concurrent", [&] { flags.callers = std::max(flags.callers, 2U); },
      "Make two runs at once");
  app.add_option("-r,--threshold-time", flags.threshold_ms,
                 "Fail if a run takes more milliseconds");
  app.add_flag("--enable-fast-math", flags.allows_fast_math, "Set the option FastMathEnabled");
  app.add_flag("-h,--fp16-turbo-mode", flags.allows_float16, "Set the option ReduceFp32ToFp16");
}

void add_diagnosis_flags(CLI::App& app, Flags& flags) {
  app.add_flag("-e,--event-based-profiling", flags.profiles, "Print each step's times as JSON");
  app.add_flag("--output-network-details", flags.shows_details,
               "Add each step's kernel and tensors to that");
  app.add_flag("--output-network-details-only", flags.shows_only_details, "Print only those");
  app.add_flag("-p,--print-intermediate-layers", flags.prints_layers,
               "Print every layer's results");
  app.add_flag("-F,--print-intermediate-layers-to-file", flags.writes_layers,
               "Write them to the temporary folder");
  app.add_flag("-v,--visualize-optimized-model", flags.writes_dot,
               "Write a .dot file beside the model");
  add_list(app, "-B,--compare-output-with-backend", flags.compared_backends,
           "Print how far the outputs are from those on these backends");
}

void add_compatibility_flags(CLI::App& app) {
  const std::string group = "Accepted, with no effect";
  for (const char* names : idle_switches) app.add_flag(names)->group(group);
  for (const char* names : idle_options) app.add_option(names)->group(group);
  app.add_option("-x,--subgraph-number")->check(CLI::Range(0, 0))->group(group);
  const auto refuse = [](const char* flag) {
    throw UsageError(
        fmt::format("{} needs TensorFlow Lite's interpreter, which Junco does not include; -B "
                    "CpuRef compares with Junco's reference",
                    flag));
  };
  app.add_option_function<std::string>("-T,--tflite-executor",
                                       [=](const std::string& name) {
                                         if (name == "tflite") refuse("-T tflite");
                                       })
      ->check(CLI::IsMember({"parser", "delegate", "opaquedelegate", "tflite"}))
      ->group(group);
  app.add_flag_callback("-A,--compare-with-tflite", [=] { refuse("-A"); })->group("");
}

}  // namespace

std::optional<Flags> parse_flags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app("Runs a TFLite, ONNX or .armnn model on Junco, with the flags of Arm NN's program.",
               "ExecuteNetwork");
  app.set_help_flag("--help", "Print this help and exit");
  app.footer("Example:\n  ExecuteNetwork -m mobilenet.tflite -c CpuAcc --iterations 10 -N");
  app.add_option("-m,--model-path", flags.model, "The model's file")->required();
  app.add_option("-c,--compute", flags.backends, "CpuAcc, CpuRef or GpuAcc, in order of preference")
      ->delimiter(',')
      ->required();
  app.add_option("-b,--dynamic-backends-path", flags.dynamic_backends,
                 "A plug-in, or a folder of them, whose names -c may then list");
  add_data_flags(app, flags);
  add_speed_flags(app, flags);
  add_diagnosis_flags(app, flags);
  add_file_flags(app, flags.reading);
  add_compatibility_flags(app);
  if (!parse_or_help(app, argc, argv)) return {};
  return flags;
}

}  // namespace junco::cli::execute_network
