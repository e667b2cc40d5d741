#pragma once

#include <string>
#include <vector>

#include "armnn/INetwork.hpp"

// Opens a model through the Arm NN facade, for ExecuteNetwork and ArmnnConverter.

namespace junco::cli {

/// An input or an output of the network.
struct Terminal {
  std::string name;
  armnn::LayerBindingId id;
  armnn::TensorInfo info;
};

struct OpenedModel {
  armnn::INetworkPtr network;
  std::vector<Terminal> inputs;
  std::vector<Terminal> outputs;
};

using Extents = std::vector<unsigned int>;

/// From such as "1,224,224,3". Throws UsageError.
Extents parse_shape(const std::string& text);

/// A TFLite, ONNX or .armnn file. The inputs and outputs that are named come first, in that order.
/// `input_shapes` is empty, or has one for each input, or for each that is named.
OpenedModel open_model(const std::string& path, const std::vector<std::string>& input_names,
                       const std::vector<Extents>& input_shapes,
                       const std::vector<std::string>& output_names);

}  // namespace junco::cli
