#pragma once

#include <vector>

#include "commands.hpp"
#include "inputs.hpp"
#include "junco/session.hpp"

namespace junco::cli {

/// A model that has been loaded and run once.
struct FirstRun {
  Model model;
  Session session;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  double load_seconds;
  double run_seconds;
};

FirstRun load_and_run(const ModelArguments& model_arguments, const InputArguments& input_arguments,
                      Missing missing);

}  // namespace junco::cli
