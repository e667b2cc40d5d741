#include "execute_network/network.hpp"

#include <iostream>
#include <sstream>

#include <fmt/core.h>

#include "armnn/Logging.hpp"
#include "io/output_file.hpp"
#include "messages.hpp"
#include "stopwatch.hpp"

namespace junco::cli::execute_network {
namespace {

armnn::OptimizerOptionsOpaque optimizer_options(const Flags& flags) {
  armnn::OptimizerOptionsOpaque options;
  options.SetShapeInferenceMethod(armnn::ShapeInferenceMethod::InferAndValidate);
  options.SetAllowExpandedDims(true);
  options.SetReduceFp32ToFp16(flags.allows_float16);
  options.SetDebugEnabled(flags.prints_layers);
  options.SetDebugToFileEnabled(flags.writes_layers);
  options.AddModelOption(
      {"CpuAcc",
       {{"FastMathEnabled", flags.allows_fast_math}, {"NumberOfThreads", flags.threads}}});
  return options;
}

armnn::INetworkProperties properties(const Flags& flags) {
  using enum armnn::ProfilingDetailsMethod;
  const auto details = flags.shows_only_details ? DetailsOnly
                       : flags.shows_details    ? DetailsWithEvents
                                                : Undefined;
  return {armnn::MemorySource::Undefined, armnn::MemorySource::Undefined,
          flags.profiles || details != Undefined, details};
}

/// A run that fails says why only in the log.
struct LastError : armnn::LogSink {
  void Consume(const std::string& line) override { text = line.substr(line.find(": ") + 2); }
  static inline thread_local std::string text;
};

armnn::IRuntimePtr runtime_for(const Flags& flags) {
  auto& errors = armnn::SimpleLogger<armnn::LogSeverity::Error>::Get();
  errors.RemoveAllSinks();  // they go to standard error, as exceptions
  errors.AddSink(std::make_shared<LastError>());
  armnn::IRuntime::CreationOptions options;
  options.m_DynamicBackendsPath = flags.dynamic_backends;
  return armnn::IRuntime::Create(options);
}

}  // namespace

Network::Network(const Flags& flags, const std::vector<std::string>& backends)
    : runtime_(runtime_for(flags)) {
  const auto [network, inputs, outputs] =
      open_model(flags.model, flags.input_names, flags.input_shapes, flags.output_names);
  inputs_ = inputs;
  outputs_ = outputs;
  const Stopwatch stopwatch;
  armnn::IOptimizedNetworkPtr optimized =
      armnn::Optimize(*network, {backends.begin(), backends.end()}, runtime_->GetDeviceSpec(),
                      optimizer_options(flags));
  ARMNN_LOG(info) << fmt::format("Optimization time: {:.2f} ms", stopwatch.seconds() * 1000);
  if (flags.writes_dot) {
    std::ostringstream dot;
    optimized->SerializeToDot(dot);
    io::write_whole_file(flags.dot_path(), dot.str());
  }
  std::string error;
  if (runtime_->LoadNetwork(id_, std::move(optimized), error, properties(flags)) !=
      armnn::Status::Success) {
    throw Error(error);
  }
  // A .armnn file may leave their shapes to be inferred.
  for (Terminal& output : outputs_) output.info = runtime_->GetOutputTensorInfo(id_, output.id);
}

std::unique_ptr<armnn::IWorkingMemHandle> Network::working_memory() const {
  return runtime_->CreateWorkingMemHandle(id_);
}

double Network::run(armnn::IWorkingMemHandle& memory, const std::vector<Tensor>& inputs,
                    const std::vector<Tensor>& outputs) const {
  armnn::InputTensors sources;
  armnn::OutputTensors results;
  for (const Terminal& input : inputs_) {
    sources.emplace_back(input.id, armnn::ConstTensor(input.info, inputs[sources.size()].data()));
  }
  for (const Terminal& output : outputs_) {
    results.emplace_back(output.id,
                         armnn::Tensor(output.info, outputs[results.size()].mutable_data()));
  }
  const Stopwatch stopwatch;
  if (runtime_->Execute(memory, sources, results) != armnn::Status::Success)
    throw Error(LastError::text);
  return stopwatch.seconds() * 1000;
}

void Network::print_profile() const {
  const auto profiler = runtime_->GetProfiler(id_);
  if (profiler->IsProfilingEnabled()) profiler->Print(std::cout);
}

}  // namespace junco::cli::execute_network
