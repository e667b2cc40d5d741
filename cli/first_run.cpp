#include "first_run.hpp"

#include <utility>

#include "stopwatch.hpp"

namespace junco::cli {

FirstRun load_and_run(const ModelArguments& model_arguments, const InputArguments& input_arguments,
                      Missing missing) {
  const Stopwatch loading;
  Model model = Model::load(model_arguments.path, model_arguments.options);
  if (!model_arguments.signature.empty()) model = model.signature(model_arguments.signature);
  const double load_seconds = loading.seconds();
  const std::vector<Tensor> inputs = read_inputs(model.inputs(), input_arguments, missing);

  Session session(model);
  const Stopwatch running;
  const std::vector<Tensor> outputs = session.run(inputs);
  const double run_seconds = running.seconds();
  return {model, std::move(session), inputs, outputs, load_seconds, run_seconds};
}

}  // namespace junco::cli
