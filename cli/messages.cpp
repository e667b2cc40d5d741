#include "messages.hpp"

#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>

#include <fmt/core.h>

#include "io/text.hpp"

namespace junco::cli {

void tell(std::string_view subject, std::string_view message) {
  std::string text = io::printable(subject) + ": ";
  // Further lines are indented, so that a name with a line break cannot pose as a new message.
  for (std::size_t end = 0; (end = message.find('\n')) != std::string_view::npos;) {
    text += io::printable(message.substr(0, end)) + "\n  ";
    message.remove_prefix(end + 1);
  }
  text += io::printable(message) + "\n";
  std::fputs(text.c_str(), stderr);
}

int exit_status_of(std::string_view program, const std::function<void()>& body) {
  constexpr int bad_model_or_input = 1;
  constexpr int bad_usage = 2;
  try {
    body();
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return 0;
  } catch (const UsageError& error) {
    tell(program, error.what());
    tell(program, "add --help to see the options");
    return bad_usage;
  } catch (const std::bad_alloc&) {
    tell(program, "out of memory");
  } catch (const std::exception& error) {
    std::fflush(stdout);  // so that a verdict comes after what it sums up
    tell(program, error.what());
  }
  return bad_model_or_input;
}

std::string format_duration(double seconds) {
  // Each limit is where three digits would round up to 1000.
  if (seconds < 999.5e-6) return fmt::format("{:.3g} us", seconds * 1e6);
  if (seconds < 999.5e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
  return fmt::format("{:.2f} s", seconds);
}

}  // namespace junco::cli
