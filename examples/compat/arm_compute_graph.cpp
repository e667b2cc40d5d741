// A Compute Library graph, which builds unchanged against junco::arm_compute.
#include <algorithm>
#include <iostream>
#include <memory>
#include <utility>
#include <vector>

#include "arm_compute/graph.h"

using namespace arm_compute;
using namespace arm_compute::graph::frontend;

struct Writer : graph::ITensorAccessor {
  explicit Writer(std::vector<float> given) : values(std::move(given)) {}
  bool access_tensor(ITensor& tensor) override {
    std::copy(values.begin(), values.end(), reinterpret_cast<float*>(tensor.buffer()));
    return true;
  }
  std::vector<float> values;
};

struct Printer : graph::ITensorAccessor {
  bool access_tensor(ITensor& tensor) override {
    const auto* values = reinterpret_cast<const float*>(tensor.buffer());
    for (size_t i = 0; i < tensor.info()->tensor_shape().total_size(); ++i) {
      std::cout << values[i] << ' ';
    }
    std::cout << '\n';
    return false;  // ends the run
  }
};

std::unique_ptr<Writer> given(std::vector<float> values) {
  return std::make_unique<Writer>(std::move(values));
}

int main() {
  Stream stream(0, "sharpen");
  stream << InputLayer({TensorShape(4U, 1U), DataType::F32}, given({1, 2, 8, 3}));

  SubStream edges(stream);
  edges << ConvolutionLayer(3U, 1U, 1U, given({-1, 2, -1}), nullptr, PadStrideInfo(1, 1, 1, 0));

  stream << EltwiseLayer(SubStream(edges), SubStream(stream), EltwiseOperation::Add)
         << ActivationLayer(ActivationLayerInfo(ActivationLayerInfo::ActivationFunction::RELU))
         << OutputLayer(std::make_unique<Printer>());
  stream.finalize(Target::NEON, GraphConfig());
  stream.run();
}
