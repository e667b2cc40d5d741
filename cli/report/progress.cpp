#include "report/progress.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "platform/platform.hpp"

namespace junco::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

Progress::Progress(std::size_t total)
    : total_(total), is_terminal_(platform::is_standard_error_a_terminal()) {}

void Progress::show(std::size_t done) {
  constexpr std::size_t width = 30;
  constexpr double redraw_seconds = 0.1;
  const double seconds = since_start_.seconds();
  if (!is_terminal_ || (is_shown_ && seconds - drawn_at_ < redraw_seconds)) return;
  std::string text = fmt::format("{}[{:{}}] {} of {}", erase_line,
                                 std::string(done * width / total_, '#'), width, done, total_);
  if (done > 0) {
    const double left = seconds * static_cast<double>(total_ - done) / static_cast<double>(done);
    text += fmt::format(", {:.0f} s left", left);
  }
  std::fputs(text.c_str(), stderr);
  is_shown_ = true;
  drawn_at_ = seconds;
}

void Progress::hide() {
  if (is_shown_) std::fputs(erase_line, stderr);
  is_shown_ = false;
}

}  // namespace junco::cli
