#include <algorithm>

#include <fmt/core.h>

#include "report/profile_summary.hpp"
#include "report/step_nodes.hpp"
#include "report/text_table.hpp"

namespace junco::cli {
namespace {

constexpr std::size_t most_shapes = 3;

std::string short_kernel(std::string kernel, const std::string& isa) {
  const std::string suffix = "." + isa + " ";
  kernel += ' ';
  for (std::size_t at = 0; (at = kernel.find(suffix)) != std::string::npos;) {
    kernel.erase(at, suffix.size() - 1);
  }
  kernel.pop_back();
  return kernel;
}

std::string shapes_of(const std::vector<TensorType>& types) {
  std::string text;
  for (std::size_t i = 0; i < std::min(types.size(), most_shapes); ++i) {
    text += (i > 0 ? " " : "") + to_string(types[i].shape);
  }
  return types.size() > most_shapes ? text + " .." : text;
}

std::string percent(double part, double whole, int decimals) {
  return whole > 0 ? fmt::format("{:.{}f}%", 100 * part / whole, decimals) : "-";
}

Row heading(std::string first) {
  return {std::move(first), "median us", "min us", "share", "limit"};
}

Row timed_row(std::string first, const Times& times, const ProfileSummary& summary) {
  return {std::move(first), fmt::format("{:.1f}", times.median * 1e6),
          fmt::format("{:.1f}", times.min * 1e6),
          percent(times.median, summary.all_steps.median, 1),
          times.least > 0 ? percent(times.least, times.min, 0) : "-"};
}

std::string step_table(const ProfileSummary& summary) {
  std::vector<Row> rows = {heading("step")};
  rows[0].insert(rows[0].end(), {"bound", "backend", "note", "kernel", "shapes", "nodes"});
  for (const auto& [step, times, calls, is_compute_bound, family] : summary.steps) {
    std::string note = step->is_fallback ? "FALLBACK " : step->is_copy ? "COPY " : "";
    if (calls != 1) note += fmt::format("x{:.4g} ", calls);
    if (step->threads > 1) note += fmt::format("{}t ", step->threads);
    if (!note.empty()) note.pop_back();
    Row row = timed_row(std::to_string(rows.size() - 1), times, summary);
    row.insert(row.end(), {step->is_on_device ? "-"
                           : is_compute_bound ? "compute"
                                              : "memory",
                           step->backend, note, short_kernel(step->kernel, summary.options.isa),
                           shapes_of(step->inputs) + " -> " + shapes_of(step->outputs),
                           short_nodes(step->nodes)});
    rows.push_back(std::move(row));
  }
  return lay_out(rows, 5);
}

std::string family_table(const ProfileSummary& summary) {
  std::vector<Row> rows = {heading("steps")};
  rows[0].emplace_back("family");
  const auto add = [&](std::string steps, const Times& times, const std::string& name) {
    rows.emplace_back(timed_row(std::move(steps), times, summary)).push_back(name);
  };
  for (const auto& [name, times, steps] : summary.families) add(std::to_string(steps), times, name);
  add(std::to_string(summary.steps.size()), summary.all_steps, "all steps");
  add("", summary.binding, "binding");
  if (!summary.profile->compiles.empty()) add("", summary.compiling, "compiling");
  add("", summary.run, "whole run");
  return lay_out(rows, 5);
}

std::string totals(const ProfileSummary& summary) {
  const Profile& profile = *summary.profile;
  std::string bandwidths;
  for (std::size_t i = 0; i < summary.limits.bandwidths.size(); i += 2) {
    const auto& [working_set, bytes] = summary.limits.bandwidths[i];
    const bool is_large = working_set >= 1 << 20;
    bandwidths += fmt::format("{}{:.0f} in {} {}", i > 0 ? ", " : "", bytes / 1e9,
                              working_set >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB");
  }
  std::string runs = std::to_string(profile.runs.size());
  if (summary.turns > 1) runs += fmt::format(", in rounds of {} turns", summary.turns);
  std::vector<Row> rows = first_run_rows(summary.first_runs);
  rows.insert(rows.end(),
              {{"runs", runs},
               {"arena", fmt::format("{} bytes, for {} alive at once", profile.arena_bytes,
                                     profile.live_bytes)},
               {"isa", summary.options.isa},
               {"precision", summary.options.precision},
               {"threads", std::to_string(summary.options.threads)},
               {"compute", fmt::format("GMAC/s on one core: {:.1f} float32, {:.1f} int8",
                                       summary.limits.float_products / 1e9,
                                       summary.limits.integer_products / 1e9)},
               {"memory", "GB/s on one core: " + bandwidths}});
  return lay_out(rows, 0);
}

}  // namespace

std::string to_text(const ProfileSummary& summary) {
  return step_table(summary) + '\n' + family_table(summary) + '\n' + totals(summary);
}

}  // namespace junco::cli
