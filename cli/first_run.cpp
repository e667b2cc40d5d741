#include "first_run.hpp"

#include <utility>

#include "stopwatch.hpp"

namespace junco::cli {

FirstRun run_once(const ModelFile& file, const InputArguments& arguments, Missing missing) {
  const InputReader reader(file, arguments);
  const std::vector<Tensor> inputs = reader.read(reader.requests(), missing);
  Session session(file.model());
  const Stopwatch running;
  const std::vector<Tensor> outputs = session.run(inputs);
  const double seconds = running.seconds();
  return {std::move(session), inputs, outputs, seconds};
}

}  // namespace junco::cli
