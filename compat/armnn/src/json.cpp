#include "armnn/src/json.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "armnn/src/backends.hpp"
#include "junco/function.hpp"

namespace armnn::detail {
namespace {

/// Keys keep their order, and a float is written with no more digits than it has.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// An event that took these times. Arm NN numbers each key.
Json event_json(const std::vector<double>& microseconds, std::size_t number) {
  const Json times = {{"type", "Measurement"}, {"raw", microseconds}, {"unit", "us"}};
  return {{"type", "Event"}, {fmt::format("Wall clock time_#{}", number), times}};
}

Json measurements_json(const std::vector<double>& runs, const std::vector<Profiler::Step>& steps) {
  std::size_t number = 2;
  Json execute = event_json(runs, number);
  for (const Profiler::Step& step : steps) {
    ++number;
    execute[fmt::format("{}_#{}", step.label(), number)] = event_json(step.microseconds, number);
  }
  Json inference = event_json(runs, 1);
  inference["Execute_#2"] = std::move(execute);
  return inference;
}

Json layers_json(const std::vector<Profiler::Step>& steps) {
  const auto types = [](const std::vector<junco::TensorType>& list) {
    Json names = Json::array();
    for (const junco::TensorType& type : list) names.push_back(to_string(type));
    return names;
  };
  Json layers = Json::array();
  for (const Profiler::Step& step : steps) {
    const junco::Profile::Step& of = step.description;
    layers.push_back({{"Name", of.nodes},
                      {"Backend", armnn_backend(of.backend).Get()},
                      {"Kernel", of.kernel},
                      {"Inputs", types(of.inputs)},
                      {"Outputs", types(of.outputs)}});
  }
  return layers;
}

Json number_json(double value) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) return fmt::format("{}", rounded);
  const bool is_whole = value == std::trunc(value) && std::abs(value) <= 0x1p53;
  return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(rounded);
}

}  // namespace

std::string profile_json(ProfilingDetailsMethod details,
                         const std::vector<double>& run_microseconds,
                         const std::vector<Profiler::Step>& steps) {
  Json report;
  if (details != ProfilingDetailsMethod::Undefined) {
    report["ArmNN"]["layer_details_#0"]["Graph"] = layers_json(steps);
  }
  if (details != ProfilingDetailsMethod::DetailsOnly) {
    report["ArmNN"]["inference_measurements_#1"] = measurements_json(run_microseconds, steps);
  }
  return dumped(report, 2);
}

std::string result_json(LayerGuid guid, const std::string& layer, unsigned int slot,
                        const junco::Tensor& tensor) {
  const junco::Tensor wide = junco::apply(junco::Cast{junco::DType::f64},
                                          {tensor.reinterpret({tensor.dtype(), tensor.shape()})});
  const std::span<const double> values = wide.values<double>();
  const auto [least, most] =
      values.empty() ? std::ranges::minmax_result<double>{} : std::ranges::minmax(values);
  Json json = {{"layerGuid", guid},
               {"layerName", layer},
               {"outputSlot", slot},
               {"shape", std::vector(tensor.shape().begin(), tensor.shape().end())},
               {"min", number_json(least)},
               {"max", number_json(most)}};
  Json& data = json["data"] = Json::array();
  for (const double value : values) data.push_back(number_json(value));
  return dumped(json, -1);
}

}  // namespace armnn::detail
