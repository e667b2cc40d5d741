// ArmnnConverter: writes a model as a .armnn file, with the flags of Arm NN's program.

#include <algorithm>
#include <optional>
#include <sstream>

#include <CLI/CLI.hpp>

#include "armnn/Utils.hpp"
#include "armnnSerializer/ISerializer.hpp"
#include "armnn_models/opening.hpp"
#include "armnn_models/parsing.hpp"
#include "input/own_files.hpp"
#include "io/output_file.hpp"
#include "messages.hpp"

namespace junco::cli {
namespace {

struct Conversion {
  std::string model;
  std::string destination;
  std::vector<std::string> input_names;
  std::vector<std::string> input_shapes;
  std::vector<std::string> output_names;
};

/// Empty if it has printed the help.
std::optional<Conversion> parse_conversion(int argc, const char* const* argv) {
  Conversion job;
  CLI::App app(
      "Writes a TFLite or ONNX model as a .armnn file, with the flags of Arm NN's program.",
      "ArmnnConverter");
  app.footer("Example:\n  ArmnnConverter -m mobilenet.tflite -p mobilenet.armnn");
  app.add_option("-m,--model-path", job.model, "The model's file")->required();
  app.add_option("-p,--output-path", job.destination, "The file to write")->required();
  app.add_option("-f,--model-format", "Not needed: the file says which it is")
      ->check(CLI::IsMember({"tflite-binary", "onnx-binary"}));
  app.add_option("-i,--input-name", job.input_names, "The inputs, in the order of their shapes")
      ->delimiter(',');
  app.add_option("-s,--input-tensor-shape", job.input_shapes,
                 "Shapes such as 1,224,224,3: one for each input, or for each that -i names")
      ->delimiter(':');
  app.add_option("-o,--output-name", job.output_names, "Outputs that it must have; all are kept")
      ->delimiter(',');
  if (!parse_or_help(app, argc, argv)) return {};
  return job;
}

void convert(const Conversion& job) {
  std::vector<Extents> shapes(job.input_shapes.size());
  std::ranges::transform(job.input_shapes, shapes.begin(), parse_shape);
  const Destination destinations[] = {{"-p", job.destination}};
  check_destinations(destinations, {job.model, {}});
  armnn::ConfigureLogging(true, false, armnn::LogSeverity::Warning);
  const OpenedModel model = open_model(job.model, job.input_names, shapes, job.output_names);
  const auto serializer = armnnSerializer::ISerializer::Create();
  serializer->Serialize(*model.network);
  std::ostringstream file;
  serializer->SaveSerializedToStream(file);
  io::write_whole_file(job.destination, file.view());
}

}  // namespace
}  // namespace junco::cli

int main(int argc, char** argv) {
  using namespace junco::cli;
  return exit_status_of("ArmnnConverter", [&] {
    if (const auto job = parse_conversion(argc, argv)) convert(*job);
  });
}
