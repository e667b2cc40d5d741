#pragma once

#include <cstddef>

#include "stopwatch.hpp"

namespace junco::cli {

/// A bar on the last line of standard error, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { hide(); }

  void show(std::size_t done);
  /// For before anything else is printed.
  void hide();

 private:
  std::size_t total_;
  bool is_terminal_;
  bool is_shown_ = false;
  Stopwatch since_start_;
  double drawn_at_ = 0;
};

}  // namespace junco::cli
