#pragma once

#include "report/first_runs.hpp"
#include "report/json/json.hpp"

namespace junco::cli {

/// The keys that `bench` and `profile` share.
inline Json first_runs_json(const FirstRuns& runs) {
  const auto& [first, shapes] = runs;
  const Json new_shapes = {{"count", shapes.count},
                           {"median_us", in_units(shapes.fresh, 1e6)},
                           {"repeated_us", in_units(shapes.repeated, 1e6)},
                           {"extra_us", in_units(shapes.extra, 1e6)},
                           {"bind_us", in_units(shapes.binding, 1e6)},
                           {"compiled", shapes.compiled},
                           {"compile_ms", in_units(shapes.compiling, 1e3)}};
  return {{"first_run_ms", in_units(first.whole, 1e3)},
          {"first_bind_ms", in_units(first.binding, 1e3)},
          {"first_compile_ms", in_units(first.compiling, 1e3)},
          {"new_shapes", shapes.count > 0 ? new_shapes : Json()}};
}

}  // namespace junco::cli
