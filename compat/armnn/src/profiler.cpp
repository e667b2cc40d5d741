#include "armnn/src/profiler.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "armnn/src/backends.hpp"

namespace armnn::detail {
namespace {

double microseconds_of(const std::vector<junco::Profile::Interval>& intervals) {
  double seconds = 0;
  for (const auto& [start, end] : intervals) seconds += end - start;
  return seconds * 1e6;
}

template <class Items, class Format>
std::string joined(const Items& items, const char* separator, const Format& format) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : separator) + format(item);
  return text;
}

/// The members of an event that took these times. Arm NN numbers each key.
std::string event(const std::vector<double>& microseconds, std::size_t number) {
  const std::string raw =
      joined(microseconds, ", ", [](double time) { return fmt::format("{:.3f}", time); });
  return fmt::format(
      R"("type": "Event", "Wall clock time_#{}": {{"type": "Measurement", "raw": [{}], "unit": "us"}})",
      number, raw);
}

std::string label_of(const junco::Profile::Step& step) {
  return armnn_backend(step.backend).Get() + " " + step.nodes;
}

}  // namespace

std::string json_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < ' ';
    quoted += is_control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

void Profiler::record(junco::Profile profile) {
  const std::scoped_lock lock(mutex_);
  run_microseconds_.push_back(microseconds_of(profile.runs));
  auto next = steps_.begin();  // runs differ only where a branch or a shape does
  for (junco::Profile::Step& step : profile.steps) {
    const double time = microseconds_of(step.calls);
    auto found = std::find_if(next, steps_.end(), [&](const Step& known) {
      return known.description.nodes == step.nodes && known.description.kernel == step.kernel;
    });
    if (found == steps_.end()) found = steps_.insert(next, {std::move(step), {}});
    found->microseconds.push_back(time);
    next = found + 1;
  }
}

void Profiler::AnalyzeEventsAndWriteResults(std::ostream& stream) const {
  const std::scoped_lock lock(mutex_);
  const auto line = [&](const std::vector<double>& times, const std::string& name) {
    const double total = std::accumulate(times.begin(), times.end(), 0.0) / 1000;
    const auto [least, most] = std::ranges::minmax(times);
    stream << fmt::format("{:10.3f} {:10.3f} {:10.3f} {:10.3f} {:6}  {}\n",
                          total / static_cast<double>(times.size()), least / 1000, most / 1000,
                          total, times.size(), name);
  };
  stream << "    Avg ms     Min ms     Max ms   Total ms  Count  Name\n";
  if (!run_microseconds_.empty()) line(run_microseconds_, "EnqueueWorkload");
  for (const Step& step : steps_) line(step.microseconds, label_of(step.description));
}

std::string Profiler::measurements() const {
  std::size_t number = 2;
  std::string steps;
  for (const Step& step : steps_) {
    const std::string key =
        json_string(fmt::format("{}_#{}", label_of(step.description), ++number));
    steps += fmt::format(",\n        {}: {{{}}}", key, event(step.microseconds, number));
  }
  return fmt::format(
      "    \"inference_measurements_#1\": {{\n      {},\n      \"Execute_#2\": {{\n        {}{}\n  "
      "    }}\n    }}",
      event(run_microseconds_, 1), event(run_microseconds_, 2), steps);
}

std::string Profiler::layer_details() const {
  const auto types = [](const std::vector<junco::TensorType>& list) {
    return joined(list, ", ",
                  [](const junco::TensorType& type) { return json_string(to_string(type)); });
  };
  const std::string graph = joined(steps_, ",\n", [&](const Step& step) {
    const junco::Profile::Step& of = step.description;
    return fmt::format(
        R"(      {{"Name": {}, "Backend": "{}", "Kernel": {}, "Inputs": [{}], "Outputs": [{}]}})",
        json_string(of.nodes), armnn_backend(of.backend).Get(), json_string(of.kernel),
        types(of.inputs), types(of.outputs));
  });
  return fmt::format("    \"layer_details_#0\": {{\"Graph\": [\n{}\n    ]}}", graph);
}

void Profiler::Print(std::ostream& stream) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> parts;
  if (details_ != ProfilingDetailsMethod::Undefined) parts.push_back(layer_details());
  if (details_ != ProfilingDetailsMethod::DetailsOnly) parts.push_back(measurements());
  stream << "{\n  \"ArmNN\": {\n" << joined(parts, ",\n", std::identity()) << "\n  }\n}\n";
}

}  // namespace armnn::detail
