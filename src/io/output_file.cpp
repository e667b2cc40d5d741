#include "io/output_file.hpp"

#include <array>
#include <atomic>
#include <csignal>

#include "core/write_file.hpp"

namespace junco::io {
namespace {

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

void write_whole_file(const std::filesystem::path& path, std::string_view bytes) {
  without_interruption([&] { write_file(path, {bytes}); });
}

}  // namespace junco::io
