#pragma once

namespace junco::kernels {

/// What a dense row of floats or bools does to a row of attention's scores.
struct ScoreMask {
  enum Kind { add, fill_where_false, fill_where_true };
  static constexpr int most = 3;  ///< in one attention

  Kind kind;
  float fill;

  bool operator==(const ScoreMask&) const = default;
};

}  // namespace junco::kernels
