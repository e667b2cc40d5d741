#include "execute_network/network.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "armnn/Logging.hpp"
#include "armnnOnnxParser/IOnnxParser.hpp"
#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "messages.hpp"
#include "stopwatch.hpp"

namespace junco::cli::execute_network {
namespace {

/// The model's names, starting with those that the user has listed.
std::vector<std::string> ordered(std::vector<std::string> names,
                                 const std::vector<std::string>& first, const char* role) {
  auto next = names.begin();
  for (const std::string& name : first) {
    const auto found = std::find(next, names.end(), name);
    if (found == names.end()) {
      throw BadInput(fmt::format("\"{}\" is listed twice, or is not among the model's {}, {}", name,
                                 role, io::quoted_list(names)));
    }
    std::rotate(next++, found, found + 1);
  }
  return names;
}

template <class Find>
std::vector<Terminal> terminals(const std::vector<std::string>& names, const Find& find) {
  std::vector<Terminal> all;
  for (const std::string& name : names) {
    const auto [id, info] = find(name);
    all.push_back({name, id, info});
  }
  return all;
}

armnn::OptimizerOptionsOpaque optimizer_options(const Flags& flags) {
  armnn::OptimizerOptionsOpaque options;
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

}  // namespace

Network::Network(const Flags& flags, const std::vector<std::string>& backends) {
  const armnn::INetworkPtr network = parse(flags);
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
}

// Each parser reads both formats. Only one lists the names, and only the other takes shapes.
armnn::INetworkPtr Network::parse(const Flags& flags) {
  const auto lister = armnnTfLiteParser::ITfLiteParser::Create();
  armnn::INetworkPtr network = lister->CreateNetworkFromBinaryFile(flags.model.c_str());
  const auto input_names =
      ordered(lister->GetSubgraphInputTensorNames(0), flags.input_names, "inputs");
  const auto output_names =
      ordered(lister->GetSubgraphOutputTensorNames(0), flags.output_names, "outputs");
  if (flags.input_shapes.empty()) {
    inputs_ = terminals(
        input_names, [&](const auto& name) { return lister->GetNetworkInputBindingInfo(0, name); });
    outputs_ = terminals(output_names, [&](const auto& name) {
      return lister->GetNetworkOutputBindingInfo(0, name);
    });
    return network;
  }

  if (flags.input_shapes.size() != input_names.size()) {
    throw BadInput(fmt::format("the model has {} inputs, but -s gives {} shapes",
                               input_names.size(), flags.input_shapes.size()));
  }
  std::map<std::string, armnn::TensorShape> shapes;
  for (const std::vector<unsigned int>& shape : flags.input_shapes) {
    shapes.emplace(input_names[shapes.size()], armnn::TensorShape(shape.size(), shape.data()));
  }
  const auto shaper = armnnOnnxParser::IOnnxParser::Create();
  network = shaper->CreateNetworkFromBinaryFile(flags.model.c_str(), shapes);
  inputs_ = terminals(input_names,
                      [&](const auto& name) { return shaper->GetNetworkInputBindingInfo(name); });
  outputs_ = terminals(output_names,
                       [&](const auto& name) { return shaper->GetNetworkOutputBindingInfo(name); });
  return network;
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
    throw Error("the run failed");
  return stopwatch.seconds() * 1000;
}

void Network::print_profile() const {
  const auto profiler = runtime_->GetProfiler(id_);
  if (profiler->IsProfilingEnabled()) profiler->Print(std::cout);
}

}  // namespace junco::cli::execute_network
