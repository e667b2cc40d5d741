// junco-facade MODEL: times a TFLite model on one thread through the Arm NN facade and through the
// native API, in alternating rounds.

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include <fmt/core.h>

#include "armnn/ArmNN.hpp"
#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "junco/session.hpp"

namespace {

constexpr int rounds = 40;
constexpr int runs_in_a_round = 25;

void time_round(const std::function<void()>& run, std::vector<double>& microseconds) {
  run();  // the other's weights have filled the caches
  for (int i = 0; i < runs_in_a_round; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    microseconds.push_back(time.count());
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const char* path) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  const auto runtime = armnn::IRuntime::Create({});
  armnn::OptimizerOptionsOpaque options;
  options.AddModelOption({"CpuAcc", {{"NumberOfThreads", 1U}}});
  armnn::NetworkId id = 0;
  runtime->LoadNetwork(id, armnn::Optimize(*parser->CreateNetworkFromBinaryFile(path), {"CpuAcc"},
                                           runtime->GetDeviceSpec(), options));

  const junco::Model model = junco::Model::load(path, {.threads = 1});
  junco::Session session(model);
  std::vector<junco::Tensor> inputs;
  armnn::InputTensors bound_inputs;
  for (junco::Port port : model.inputs()) {
    port.type.shape = port.default_shape.value_or(port.type.shape);
    const auto [binding, info] = parser->GetNetworkInputBindingInfo(0, port.name);
    bound_inputs.emplace_back(binding,
                              armnn::ConstTensor(info, inputs.emplace_back(port.type).data()));
  }
  const std::vector<junco::Tensor> outputs = session.run(inputs);
  armnn::OutputTensors bound_outputs;
  for (const junco::Port& port : model.outputs()) {
    const auto [binding, info] = parser->GetNetworkOutputBindingInfo(0, port.name);
    bound_outputs.emplace_back(binding,
                               armnn::Tensor(info, outputs[bound_outputs.size()].mutable_data()));
  }

  std::vector<double> native;
  std::vector<double> facade;
  for (int round = 0; round < rounds; ++round) {
    time_round([&] { session.run(inputs, outputs); }, native);
    time_round([&] { runtime->EnqueueWorkload(id, bound_inputs, bound_outputs); }, facade);
  }
  fmt::print("native {:.1f} us, Arm NN facade {:.1f} us, ratio {:.3f}\n", median(native),
             median(facade), median(facade) / median(native));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    fmt::print(stderr, "usage: junco-facade MODEL.tflite\n");
    return 2;
  }
  try {
    compare(arguments[1]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "junco-facade: {}\n", error.what());
    return 1;
  }
  return 0;
}
