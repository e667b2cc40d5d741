#pragma once

#include <string>
#include <vector>

#include "armnn/IRuntime.hpp"
#include "execute_network/flags.hpp"
#include "execute_network/tensors.hpp"

namespace junco::cli::execute_network {

/// The flags' model, loaded through the Arm NN facade.
class Network {
 public:
  Network(const Flags& flags, const std::vector<std::string>& backends);

  /// In the order of the flags. Outputs that they do not name come last.
  const std::vector<Terminal>& inputs() const { return inputs_; }
  const std::vector<Terminal>& outputs() const { return outputs_; }

  std::unique_ptr<armnn::IWorkingMemHandle> working_memory() const;
  /// Returns the milliseconds that it took.
  double run(armnn::IWorkingMemHandle& memory, const std::vector<Tensor>& inputs,
             const std::vector<Tensor>& outputs) const;
  void print_profile() const;

 private:
  std::vector<Terminal> inputs_;
  std::vector<Terminal> outputs_;
  armnn::IRuntimePtr runtime_;
  armnn::NetworkId id_ = 0;
};

}  // namespace junco::cli::execute_network
