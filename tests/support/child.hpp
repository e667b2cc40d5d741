#pragma once

#include <csignal>
#include <cstdlib>
#include <future>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace junco::test {

/// Whether `body` returns true in a child of `fork`. One that hangs is ended.
template <class Body>
bool holds_in_child(const Body& body) {
  const auto holds = [&] {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGALRM, SIG_DFL);
      alarm(120);
      _exit([&]() noexcept { return body(); }() ? 0 : 1);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
  };
  // qemu 7.2 aborts when a child starts a thread, unless the newest thread was the one to fork.
  const bool is_emulated = std::getenv("QEMU_CPU") != nullptr;
  return is_emulated ? std::async(std::launch::async, holds).get() : holds();
}

}  // namespace junco::test
