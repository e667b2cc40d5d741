#pragma once

#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

#include "arm_compute/src/builder.hpp"
#include "arm_compute/src/runner.hpp"

// A function is one Program and one Runner. An operator has a Runner for each thread that is in it.

namespace arm_compute::detail {

/// A recipe and its model, which is compiled again when something that it was compiled for changes.
class Program {
 public:
  /// Checks the recipe, for `call`, and touches no tensor.
  Program(Target target, const char* name, const char* call, Recipe recipe);

  /// Gives the empty outputs the descriptions that the recipe found.
  void fill_in_outputs() const;
  /// Reads the constant weights.
  void prepare();
  /// Makes the model suit the tensors as they are now.
  void refresh();
  void update_quantization();
  /// From now on, each run checks whether these constant weights still have their first values.
  void watch(const ITensor* weights);

  /// After `refresh`: gives `runner` all that one run needs, so that this may change meanwhile.
  void ready(Runner& runner) const;
  /// Then makes that run use other tensors than the recipe's.
  void redirect(Runner& runner, const ITensor* (*replacement_for)(const ITensor*)) const;

  /// Throws `error` again, with the call and its tensors named.
  [[noreturn]] void explain(const char* call, const std::runtime_error& error) const;

 private:
  using Stage = Builder::Stage;

  template <class Body>
  void explaining(const char* call, const Body& body);
  bool is_current();
  void follow_recipe(Stage stage, Network& network);
  LiveQuantization marked_tensors() const;
  void make_quantization_live(Stage stage);
  void compile(Stage stage);

  Target target_;
  const char* name_;
  Recipe recipe_;
  std::map<const ITensor*, DataLayout> layouts_;
  std::vector<Network::Description> filled_in_;
  std::deque<Weights> weights_;
  Network network_;
  int threads_ = 0;
  bool quantization_changes_ = false;
  bool can_be_live_ = true;
  bool is_updated_ = false;
  std::optional<Model> model_;
  std::int64_t compilations_ = 0;
};

/// Gives `output` the type, shape, layout and quantization of `found`.
void fill_in(ITensorInfo& output, const ITensorInfo& found);

}  // namespace arm_compute::detail
