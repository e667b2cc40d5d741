// A fully connected layer, as a program for Arm NN writes it. It prints "15 27".

#include <iostream>
#include <vector>

#include <armnn/ArmNN.hpp>

int main() {
  using namespace armnn;
  const TensorInfo input_info({1, 3}, DataType::Float32, 1, 0, true);
  const TensorInfo weights_info({3, 2}, DataType::Float32, 1, 0, true);
  const TensorInfo output_info({1, 2}, DataType::Float32);
  const std::vector<float> weights = {2, 1, 2, 4, 3, 6};

  const INetworkPtr network = INetwork::Create();
  IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
  IOutputSlot& constant = network->AddConstantLayer({weights_info, weights})->GetOutputSlot(0);
  IConnectableLayer* dense = network->AddFullyConnectedLayer(FullyConnectedDescriptor(), "dense");
  input.Connect(dense->GetInputSlot(0));
  constant.Connect(dense->GetInputSlot(1));
  dense->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
  input.SetTensorInfo(input_info);
  constant.SetTensorInfo(weights_info);
  dense->GetOutputSlot(0).SetTensorInfo(output_info);

  const IRuntimePtr runtime = IRuntime::Create(IRuntime::CreationOptions());
  NetworkId id = 0;
  runtime->LoadNetwork(id, Optimize(*network, {Compute::CpuAcc}, runtime->GetDeviceSpec()));

  const std::vector<float> x = {1, 2, 3};
  std::vector<float> y(2);
  runtime->EnqueueWorkload(id, {{0, ConstTensor(input_info, x)}},
                           {{0, Tensor(output_info, y.data())}});
  std::cout << y[0] << ' ' << y[1] << '\n';
}
