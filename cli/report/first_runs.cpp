#include "report/first_runs.hpp"

#include <cmath>

#include <fmt/core.h>

#include "messages.hpp"

namespace junco::cli {

std::vector<Row> first_run_rows(const FirstRuns& runs) {
  const auto& [first, shapes] = runs;
  std::string text = format_duration(first.whole);
  if (first.compiling > 0) text += fmt::format(", {} compiling", format_duration(first.compiling));
  if (first.binding > 0) text += fmt::format(", {} binding", format_duration(first.binding));
  std::vector<Row> rows = {{"first run", text}};
  if (shapes.count == 0) return rows;

  rows.push_back(
      {"new shape", fmt::format("{}, {} binding; medians of {}", format_duration(shapes.fresh),
                                format_duration(shapes.binding), shapes.count)});
  rows.push_back(
      {"repeated",
       fmt::format("{}; a new shape takes {} {}", format_duration(shapes.repeated),
                   format_duration(std::abs(shapes.extra)), shapes.extra < 0 ? "less" : "more")});
  if (shapes.compiled > 0) {
    rows.push_back({"recompiled", fmt::format("for {} of the new shapes, in {}", shapes.compiled,
                                              format_duration(shapes.compiling))});
  }
  return rows;
}

}  // namespace junco::cli
