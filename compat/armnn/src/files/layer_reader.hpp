#pragma once

#include <map>
#include <string>
#include <vector>

#include "armnn/src/files/values_reader.hpp"
#include "armnn/src/network.hpp"

namespace armnn::detail::files {

/// One of a file's layers.
struct StoredLayer {
  const schema::Entry* entry;
  const schema::Base* base;
  std::string name;
  std::vector<TensorInfo> outputs;  ///< by their slots
};

/// Adds a file's layers to a network, in the form that today's Arm NN gives them: weights come from
/// Constant layers, and an Addition is an ElementwiseBinary.
/// It goes by what each layer holds, since between 21.08 and 22.05 one file had both forms.
class LayerReader {
 public:
  LayerReader(INetwork& network, ValuesReader& values) : network_(network), values_(values) {}

  /// Connects only the constants that it adds. `input` is what comes on slot 0, if anything does.
  IConnectableLayer* add(StoredLayer& stored, const TensorInfo* input);

 private:
  IConnectableLayer* add_elaborate(StoredLayer& stored, const TensorInfo* input);
  IConnectableLayer* add_constant(StoredLayer& stored);
  IConnectableLayer* add_older(const StoredLayer& stored);
  IConnectableLayer* add_transposed(const StoredLayer& stored, const TensorInfo* input);
  IConnectableLayer* add_reshape(StoredLayer& stored, const TensorInfo* input);
  IConnectableLayer* with_weights(IConnectableLayer* layer, const schema::Tensor* weights,
                                  const schema::Tensor* bias);
  IConnectableLayer* with_tensors(IConnectableLayer* added, const schema::LstmTensors* stored);
  IOutputSlot& constant(const schema::Tensor* stored, const char* what, bool is_depthwise);

  INetwork& network_;
  ValuesReader& values_;
  /// Layers that share their weights in the file share a Constant layer. Depthwise weights have
  /// their own, since they may yet be reordered.
  std::map<std::pair<const schema::Tensor*, bool>, IOutputSlot*> constants_;
};

}  // namespace armnn::detail::files
