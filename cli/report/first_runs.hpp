#pragma once

#include <cstddef>
#include <vector>

#include "report/text_table.hpp"

// What a model pays once: for its first run, and for each shape that it has never had. Times are in
// seconds.

namespace junco::cli {

struct RunTime {
  double whole = 0;
  // Parts of the whole.
  double binding = 0;
  double compiling = 0;
};

/// The shapes after the first.
struct NewShapes {
  std::size_t count = 0;
  // Medians over the shapes.
  double fresh = 0;     ///< a shape's first run
  double repeated = 0;  ///< its second
  double extra = 0;     ///< the first less the second
  double binding = 0;   ///< in the first
  /// How many needed the model to be compiled again, and the time of all that.
  std::size_t compiled = 0;
  double compiling = 0;
};

struct FirstRuns {
  RunTime first;
  NewShapes new_shapes = {};
};

/// Each has a name and a text.
std::vector<Row> first_run_rows(const FirstRuns& runs);

}  // namespace junco::cli
