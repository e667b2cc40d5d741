#include "io/output_file.hpp"

#include <array>
#include <atomic>
#include <csignal>

#include <fmt/core.h>

#include "core/write_file.hpp"

namespace junco::io {
namespace {

namespace fs = std::filesystem;

// A handler, since a signal mask would only turn a signal over to a worker thread.
class HeldSignals {
 public:
  HeldSignals() {
    struct sigaction hold = {};
    hold.sa_handler = [](int number) { received = number; };
    for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &hold, &before_[i]);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers[i], &before_[i], nullptr);
    if (const int number = received.exchange(0); number != 0) std::raise(number);
  }

 private:
  static constexpr std::array numbers = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
  static inline std::atomic<int> received = 0;
  std::array<struct sigaction, numbers.size()> before_{};
};

}  // namespace

void without_interruption(const std::function<void()>& write) {
  const HeldSignals held;
  write();
}

bool is_standard_output(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && fs::equivalent(path, "/dev/stdout", ignored);
}

bool are_one_file(const fs::path& a, const fs::path& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code error;
  const fs::file_status status = fs::status(a, error);
  if (status.type() != fs::file_type::not_found) {
    return fs::is_regular_file(status) && fs::equivalent(a, b, error);
  }
  if (fs::status(b, error).type() != fs::file_type::not_found) return false;
  const fs::path first = fs::absolute(follow_links(a));
  const fs::path second = fs::absolute(follow_links(b));
  return first.filename() == second.filename() &&
         fs::equivalent(first.parent_path(), second.parent_path(), error);
}

void check_output(const fs::path& path) {
  if (!is_standard_output(path)) check_writable(path);
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  // Replacing that file would lose what it holds, which `>>` means to keep.
  if (is_standard_output(path)) return fmt::print("{}", bytes);
  without_interruption([&] { write_file(path, {bytes}); });
}

}  // namespace junco::io
