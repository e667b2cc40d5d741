#include <array>
#include <atomic>
#include <csignal>
#include <stdexcept>
#include <thread>

#include <dlfcn.h>
#include <pthread.h>

#include "platform/platform.hpp"

namespace junco::platform {
namespace {

/// Blocks all but a thread's own faults and the profiler's clock. New threads inherit that.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&all, own);
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

/// A handler, since a signal mask would only turn a signal over to another thread.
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

std::atomic<Handler> interrupt_listener = nullptr;
std::atomic<Handler> ring_listener = nullptr;
std::atomic<bool> is_in_handler = false;
struct sigaction next_handler {};

void on_sigint(int number, siginfo_t* info, void* context) {
  // Another library's handler stood in front of ours before it came behind it, and leads back.
  if (is_in_handler.exchange(true)) return ring_listener.load()();
  if ((next_handler.sa_flags & SA_SIGINFO) != 0) {
    next_handler.sa_sigaction(number, info, context);
  } else {
    next_handler.sa_handler(number);
  }
  interrupt_listener.load()();
  is_in_handler = false;
}

}  // namespace

std::vector<std::string> library_files(const std::string& name, int major_version) {
  // Android and some makers' drivers have only the name without a version.
  const std::string plain = "lib" + name + ".so";
  return {plain + "." + std::to_string(major_version), plain};
}

Library::Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

void* Library::find(const char* symbol) const { return dlsym(handle_, symbol); }

void Library::close() const { dlclose(handle_); }

void on_fork(Handler before, Handler in_parent, Handler in_child) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

void start_without_signals(const std::function<void()>& start) {
  const BlockedSignals blocked;
  start();
}

void without_interruption(const std::function<void()>& body) {
  const HeldSignals held;
  body();
}

void listen_to_interrupts(Handler listener, Handler on_ring) {
  if (interrupt_listener.exchange(listener) == nullptr) {
    on_fork(nullptr, nullptr, [] { is_in_handler = false; });
  }
  ring_listener = on_ring;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_sigaction == on_sigint || action.sa_handler == SIG_DFL ||
      action.sa_handler == SIG_IGN) {
    return;
  }
  next_handler = action;
  action.sa_sigaction = on_sigint;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

void wait_for_interrupt_listener() {
  while (is_in_handler) std::this_thread::yield();
}

}  // namespace junco::platform
