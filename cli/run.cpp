#include <fmt/core.h>

#include "commands.hpp"
#include "inputs.hpp"
#include "junco/session.hpp"
#include "messages.hpp"
#include "outputs.hpp"
#include "stopwatch.hpp"

namespace junco::cli {

void run(const RunArguments& arguments) {
  const Stopwatch loading;
  const Model model = Model::load(arguments.model.path, arguments.model.options);
  const double load_seconds = loading.seconds();
  const std::vector<Tensor> inputs =
      read_inputs(model.inputs(), arguments.inputs, Missing::is_an_error);

  Session session(model);
  const Stopwatch running;
  const std::vector<Tensor> results = session.run(inputs);
  const double run_seconds = running.seconds();

  std::vector<io::NamedTensor> outputs;
  for (const Port& port : model.outputs()) outputs.push_back({port.name, results[outputs.size()]});
  // Labels that do not fit must fail the run before it replaces a file.
  std::string text;
  if (!arguments.labels.empty()) {
    text = top_classes(outputs, arguments.labels);
  } else if (arguments.output.empty()) {
    text = summarize(outputs);
  }
  if (!arguments.output.empty()) io::write_npz(arguments.output, outputs);

  tell("time", fmt::format("{} to load, {} for the first run (junco bench times later runs)",
                           format_duration(load_seconds), format_duration(run_seconds)));
  fmt::print("{}", text);
}

}  // namespace junco::cli
