#include "report/joined_profile.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace junco::cli {
namespace {

void keep_common_extents(std::vector<TensorType>& types, const std::vector<TensorType>& others) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    Shape& shape = types[i].shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] != others[i].shape[axis]) shape[axis] = Shape::unknown;
    }
  }
}

/// All that steps must share to become one.
std::string likeness_of(const Profile::Step& step) {
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n", step.nodes, step.backend, step.kernel, step.threads);
  for (const TensorType& type : step.inputs) key += fmt::format("i{}", type.shape.rank());
  for (const TensorType& type : step.outputs) key += fmt::format("o{}", type.shape.rank());
  return key;
}

}  // namespace

void JoinedProfile::add(const Profile& part) {
  const double origin = whole_.runs.empty() ? 0 : whole_.runs.back().end;
  const auto append = [&](std::vector<Profile::Interval>& to,
                          const std::vector<Profile::Interval>& intervals) {
    const double first = part.runs[0].start;
    for (const auto& [start, end] : intervals) {
      to.push_back({start - first + origin, end - first + origin});
    }
    calls_ += intervals.size();
  };
  append(whole_.runs, part.runs);
  append(whole_.binds, part.binds);
  append(whole_.compiles, part.compiles);

  std::map<std::string, std::size_t> earlier;  // how many like it the part has had
  auto next = lines_.begin();                  // a new line goes after that of the step before it
  for (const Profile::Step& step : part.steps) {
    const std::string likeness = likeness_of(step);
    auto& alike = alike_[likeness];
    const std::size_t place = earlier[likeness]++;
    if (place == alike.size())
      alike.emplace_back(lines_.insert(next, Line{step}))->step.calls.clear();
    alike[place]->merge(step);
    append(alike[place]->step.calls, step.calls);
    next = std::next(alike[place]);
  }
  whole_.arena_bytes = std::max(whole_.arena_bytes, part.arena_bytes);
  whole_.live_bytes = std::max(whole_.live_bytes, part.live_bytes);
  whole_.device_arena_bytes = std::max(whole_.device_arena_bytes, part.device_arena_bytes);
}

void JoinedProfile::Line::merge(const Profile::Step& other) {
  keep_common_extents(step.inputs, other.inputs);
  keep_common_extents(step.outputs, other.outputs);
  const auto of_all_calls = [&](auto of_one) {
    return static_cast<double>(of_one) * static_cast<double>(other.calls.size());
  };
  float_products += of_all_calls(other.float_products);
  integer_products += of_all_calls(other.integer_products);
  tensor_bytes += of_all_calls(other.tensor_bytes);
  weight_bytes += of_all_calls(other.weight_bytes);
}

Profile JoinedProfile::finish() && {
  for (Line& line : lines_) {
    Profile::Step& step = whole_.steps.emplace_back(std::move(line.step));
    const auto mean = [&](double sum) {
      return std::llround(sum / static_cast<double>(step.calls.size()));
    };
    step.float_products = mean(line.float_products);
    step.integer_products = mean(line.integer_products);
    step.tensor_bytes = static_cast<std::size_t>(mean(line.tensor_bytes));
    step.weight_bytes = static_cast<std::size_t>(mean(line.weight_bytes));
  }
  return std::move(whole_);
}

}  // namespace junco::cli
