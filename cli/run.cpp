#include <fmt/core.h>

#include "commands.hpp"
#include "first_run.hpp"
#include "messages.hpp"
#include "outputs.hpp"

namespace junco::cli {

void run(const RunArguments& arguments) {
  const FirstRun first = load_and_run(arguments.model, arguments.inputs, Missing::is_an_error);
  std::vector<io::NamedTensor> outputs;
  for (const Port& port : first.model.outputs()) {
    outputs.push_back({port.name, first.outputs[outputs.size()]});
  }

  // Labels that do not fit must fail the run before it replaces a file.
  std::string text;
  if (!arguments.labels.empty()) {
    text = top_classes(outputs, arguments.labels);
  } else if (arguments.output.empty()) {
    text = summarize(outputs);
  }
  if (!arguments.output.empty()) io::write_npz(arguments.output, outputs);

  tell("time",
       fmt::format("{} to load, {} for the first run (junco bench times later runs)",
                   format_duration(first.load_seconds), format_duration(first.run_seconds)));
  fmt::print("{}", text);
}

}  // namespace junco::cli
