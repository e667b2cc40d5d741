#pragma once

#include <vector>

#include "inputs.hpp"
#include "junco/session.hpp"

namespace junco::cli {

/// A session that has run once.
struct FirstRun {
  Session session;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  double seconds;
};

FirstRun run_once(const ModelFile& file, const InputArguments& arguments, Missing missing);

}  // namespace junco::cli
