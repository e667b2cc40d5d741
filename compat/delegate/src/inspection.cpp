#include "delegate/src/inspection.hpp"

#include <fstream>

#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "delegate/src/writer.hpp"

namespace armnnDelegate::detail {
namespace {

bool debugs(const DelegateOptions& options) {
  const armnn::OptimizerOptionsOpaque& optimizer = options.GetOptimizerOptions();
  return optimizer.GetDebugEnabled() || optimizer.GetDebugToFileEnabled();
}

}  // namespace

bool Inspection::is_wanted(const DelegateOptions& options) {
  return debugs(options) || !options.GetSerializeToDot().empty();
}

Inspection::Inspection(const Fragment& fragment, const Settings& settings)
    : runtime_(*settings.runtime) {
  const DelegateOptions& options = settings.options;
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  armnn::IOptimizedNetworkPtr network = armnn::Optimize(
      *parser->CreateNetworkFromBinary(write_file(fragment, {})), options.GetBackends(),
      runtime_.GetDeviceSpec(), options.GetOptimizerOptions());
  if (const std::string& path = options.GetSerializeToDot(); !path.empty()) {
    std::ofstream file(path);
    network->SerializeToDot(file);
    check<armnn::RuntimeException>(file.flush().good(), "cannot write {}", path);
  }
  if (!debugs(options)) return;

  for (const std::string& name : parser->GetSubgraphInputTensorNames(0))
    inputs_.push_back(parser->GetNetworkInputBindingInfo(0, name));
  for (const std::string& name : parser->GetSubgraphOutputTensorNames(0))
    outputs_.push_back(parser->GetNetworkOutputBindingInfo(0, name));
  armnn::NetworkId id = 0;
  std::string error;
  const armnn::Status status = runtime_.LoadNetwork(id, std::move(network), error);
  check<armnn::RuntimeException>(status == armnn::Status::Success, "{}", error);
  network_ = id;
  if (const auto& callback = options.GetDebugCallbackFunction())
    runtime_.RegisterDebugCallback(id, callback.value());
}

Inspection::~Inspection() {
  if (network_) runtime_.UnloadNetwork(*network_);
}

void Inspection::show_results(const std::vector<junco::Tensor>& inputs) {
  if (!network_) return;
  armnn::InputTensors given;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    given.emplace_back(inputs_[i].first, armnn::ConstTensor(inputs_[i].second, inputs[i].data()));
  std::vector<junco::Tensor> unused;
  armnn::OutputTensors results;
  for (const auto& [id, info] : outputs_) {
    unused.emplace_back(armnn::detail::to_junco(info));
    results.emplace_back(id, armnn::Tensor(info, unused.back().mutable_data()));
  }
  runtime_.EnqueueWorkload(*network_, given, results);
}

}  // namespace armnnDelegate::detail
