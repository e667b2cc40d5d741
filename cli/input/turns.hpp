#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "messages.hpp"

// `bench` and `profile` can take several sets of inputs, each in its *turn*. A flag gives a list
// with an item for each turn, or one item for them all.

namespace junco::cli {

/// Finds the number of turns that several lists agree on.
class TurnCount {
 public:
  /// Throws UsageError if the list has several items, and so had an earlier one of another length.
  void add(std::size_t items, const std::string& source) {
    if (items <= 1 || items == turns_) return;
    if (turns_ > 1) {
      throw UsageError(fmt::format(
          "{} gives {} turns, but {} gives {}; they advance together, so they must give as many",
          source_, turns_, source, items));
    }
    turns_ = items;
    source_ = source;
  }

  std::size_t turns() const { return turns_; }

 private:
  std::size_t turns_ = 1;
  std::string source_;
};

/// Of a list that is not empty.
template <class T>
const T& in_turn(const std::vector<T>& items, std::size_t turn) {
  return items[items.size() == 1 ? 0 : turn];
}

}  // namespace junco::cli
