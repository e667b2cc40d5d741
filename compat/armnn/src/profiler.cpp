#include "armnn/src/profiler.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "armnn/src/backends.hpp"
#include "armnn/src/json.hpp"

namespace armnn::detail {
namespace {

double microseconds_of(const std::vector<junco::Profile::Interval>& intervals) {
  double seconds = 0;
  for (const auto& [start, end] : intervals) seconds += end - start;
  return seconds * 1e6;
}

}  // namespace

std::string Profiler::Step::label() const {
  return armnn_backend(description.backend).Get() + " " + description.nodes;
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
  for (const Step& step : steps_) line(step.microseconds, step.label());
}

void Profiler::Print(std::ostream& stream) const {
  const std::scoped_lock lock(mutex_);
  stream << profile_json(details_, run_microseconds_, steps_) << '\n';
}

}  // namespace armnn::detail
