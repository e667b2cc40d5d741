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

}  // namespace junco::cli
