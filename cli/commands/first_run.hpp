#pragma once

#include <vector>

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

}  // namespace junco::cli
