#pragma once

#include <vector>

#include "input/inputs.hpp"
#include "junco/session.hpp"

namespace junco::cli {

/// A session that has run once.
struct FirstRun {
  Session session;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  double seconds;
};

FirstRun run_once(const Model& model, const std::vector<Tensor>& inputs);

/// For a command that only times the model. Inputs that are not given are random.
std::vector<Tensor> inputs_for_timing(const ModelFile& file, const InputArguments& arguments);

}  // namespace junco::cli
