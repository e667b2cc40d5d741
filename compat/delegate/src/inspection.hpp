#pragma once

#include "delegate/src/fragment.hpp"
#include "delegate/src/settings.hpp"
#include "junco/tensor.hpp"

namespace armnnDelegate::detail {

/// Serves the options that show a network's insides. It gives a fragment to Arm NN's own
/// interface, and so keeps them out of the way of an ordinary run.
class Inspection {
 public:
  static bool is_wanted(const DelegateOptions& options);

  /// Writes any dot file. It is for the tensors' present shapes, and the settings must outlive it.
  Inspection(const Fragment& fragment, const Settings& settings);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;
  ~Inspection();

  /// If the options ask for debugging, runs a copy of the fragment that shows each node's results.
  void show_results(const std::vector<junco::Tensor>& inputs);

 private:
  armnn::IRuntime& runtime_;
  std::optional<armnn::NetworkId> network_;
  std::vector<armnn::BindingPointInfo> inputs_;
  std::vector<armnn::BindingPointInfo> outputs_;
};

}  // namespace armnnDelegate::detail
