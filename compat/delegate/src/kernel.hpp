#pragma once

#include <memory>
#include <optional>

#include "armnn/src/profiler.hpp"
#include "delegate/src/fragment.hpp"
#include "delegate/src/inspection.hpp"
#include "delegate/src/settings.hpp"
#include "junco/session.hpp"

namespace armnnDelegate::detail {

/// Runs one fragment in place of its nodes, on LiteRT's own tensors.
class Kernel {
 public:
  Kernel(Fragment fragment, std::shared_ptr<const Settings> settings);

  /// Makes a model that takes the tensors' present shapes, unless it has one.
  void load();
  /// Also tells LiteRT the outputs' shapes, or that only a run will.
  void prepare();
  void invoke();
  /// Prints the profile, if the options ask for one.
  void print_profile() const;

 private:
  const Subgraph& subgraph() const { return fragment_.front(); }
  int threads() const;
  void load_with(Shapes shapes);
  void view_inputs();
  void restore_variables();
  void remember_variables();
  void run_in_place();
  void run_and_copy();

  Fragment fragment_;
  std::shared_ptr<const Settings> settings_;
  Indices results_;  // the outputs, and then the variables

  Shapes shapes_;  // of the inputs and the variables, as the model takes them
  int threads_ = 0;
  std::optional<junco::Model> model_;
  std::optional<junco::Session> session_;

  bool knows_result_shapes_ = false;
  // Views of LiteRT's tensors, which are kept while those stay where they are.
  std::vector<junco::Tensor> inputs_;
  std::vector<junco::Tensor> outputs_;
  std::vector<std::string> last_variables_;  // their bytes after the last run

  std::unique_ptr<armnn::detail::Profiler> profiler_;
  std::optional<Inspection> inspection_;
};

}  // namespace armnnDelegate::detail
