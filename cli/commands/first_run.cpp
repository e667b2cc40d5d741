#include "commands/first_run.hpp"

#include <utility>

#include "stopwatch.hpp"

namespace junco::cli {

FirstRun run_once(const Model& model, const std::vector<Tensor>& inputs) {
  Session session(model);
  const Stopwatch running;
  const std::vector<Tensor> outputs = session.run(inputs);
  const double seconds = running.seconds();
  return {std::move(session), inputs, outputs, seconds};
}

std::vector<Tensor> inputs_for_timing(const ModelFile& file, const InputArguments& arguments) {
  const InputReader reader(file, arguments, io::Guessing::is_harmless);
  return reader.read(reader.requests(), Missing::is_random);
}

}  // namespace junco::cli
