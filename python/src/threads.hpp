#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include <nanobind/nanobind.h>

#include "junco/cancellation.hpp"
#include "junco/error.hpp"
#include "junco/session.hpp"

// Letting go of the GIL while the engine works, and what Ctrl-C and Python's exit do to that work.

namespace junco {
class Generator;
}

namespace junco::python {

namespace nb = nanobind;

/// Called once, when the module is imported.
void watch_threads();

[[noreturn]] void sleep_until_exit();

/// For whatever runs Python's code or waits for the GIL. When it exits, Python ends a daemon thread
/// at such a place with `pthread_exit`, whose unwinding would run our destructors without the GIL
/// and then abort. The thread sleeps here instead.
template <class Body>
auto in_python(const Body& body) {
  try {
    return body();
  } catch (...) {
    if (!std::current_exception()) sleep_until_exit();  // no C++ exception is on its way
    throw;
  }
}

/// A function or a class of the package, which is called through `in_python`.
struct Callable {
  Callable(const char* module, const char* name)
      : object(in_python([&]() -> nb::object { return nb::module_::import_(module).attr(name); })) {
  }

  template <class... Args>
  nb::object operator()(Args&&... args) const {
    return in_python([&] { return object(std::forward<Args>(args)...); });
  }

  nb::object object;
};

/// For its scope, the thread is in the engine and without the GIL. Python's exit cancels the work,
/// and waits for it, since the engine's static objects are destroyed next.
class Work {
 public:
  /// What has a `cancel` of its own. Work with neither is done under `run_cancellable`.
  struct Target {
    Session* session = nullptr;
    Generator* generator = nullptr;
  };

  /// What `cancel` ends, and whether it was called.
  struct Switch {
    Target target = {};
    std::atomic<bool> is_cancelled = false;

    void cancel() noexcept;
  };

  explicit Work(Switch& ends_it);
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work();

  /// Holds the GIL for a scope, in a function that the engine calls.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Work* paused_;
    std::optional<nb::gil_scoped_acquire> acquired_;  // if the thread has no Work
  };

 private:
  friend void watch_threads();
  void release_gil();
  void take_gil();

  Switch& switch_;
  unsigned long thread_ = PyThread_get_thread_ident();
  PyThreadState* state_ = nullptr;
};

/// For its scope on the main thread, SIGINT throws the switch, besides what it does in Python.
class CtrlC {
 public:
  explicit CtrlC(Work::Switch& ends_it);
  CtrlC(const CtrlC&) = delete;
  CtrlC& operator=(const CtrlC&) = delete;
  ~CtrlC();

 private:
  bool is_main_thread_;
  Work::Switch* outer_ = nullptr;
};

/// Calls `body` as a Work that `ends_it` can cancel.
template <class Body>
auto work_on(Work::Switch& ends_it, const Body& body) {
  const Work work(ends_it);
  if (ends_it.target.session != nullptr || ends_it.target.generator != nullptr) return body();
  std::optional<decltype(body())> result;
  run_cancellable(ends_it.is_cancelled, [&] { result.emplace(body()); });
  return std::move(*result);
}

/// Calls `body`, which gives a value, while other Python threads may run.
template <class Body>
auto without_gil(const Body& body) {
  Work::Switch ends_it;
  return work_on(ends_it, body);
}

/// Likewise, but Ctrl-C ends it, and raises what the program's handler does. If that raises
/// nothing, `body` starts again, so it must change nothing when it is cancelled. `target` is what
/// it runs, and `resume` undoes that one's cancelling.
template <class Body, class Resume>
auto until_ctrl_c(Work::Target target, const Resume& resume, const Body& body) {
  while (true) {
    Work::Switch ends_it{target};
    const auto undo = [&](Work::Switch* thrown) {
      if (thrown->is_cancelled) resume();
    };
    const std::unique_ptr<Work::Switch, decltype(undo)> undo_at_exit(&ends_it, undo);
    try {
      const CtrlC listening(ends_it);
      // Also finds a signal that came just before.
      if (in_python(PyErr_CheckSignals) != 0) nb::raise_python_error();
      return work_on(ends_it, body);
    } catch (const Cancelled&) {
      if (!ends_it.is_cancelled) throw;
    }
  }
}

/// Lets one thread at a time use a Session or a Generator, and keeps the user's cancelling of it
/// apart from Ctrl-C's. The GIL guards its members.
template <class T>
class Guarded {
 public:
  explicit Guarded(T object) : object_(std::move(object)) {}

  T& idle() {
    if (!is_busy_) return object_;
    throw BadInput(std::string("the ") + (is_session ? "session" : "generator") +
                   " is already running; give each thread its own");
  }

  /// Calls `body(object)` as `until_ctrl_c` does.
  template <class Body>
  auto use(const Body& body) {
    T& object = idle();
    is_busy_ = true;
    const auto release = [](bool* is_busy) { *is_busy = false; };
    const std::unique_ptr<bool, decltype(release)> release_at_exit(&is_busy_, release);
    const auto undo_ctrl_c = [&] {
      if (!is_cancelled_) object.resume();
    };
    return until_ctrl_c(target(), undo_ctrl_c, [&] { return body(object); });
  }

  void cancel() {
    is_cancelled_ = true;
    object_.cancel();
  }

  void resume() {
    is_cancelled_ = false;
    object_.resume();
  }

 private:
  static constexpr bool is_session = std::is_same_v<T, Session>;

  Work::Target target() {
    if constexpr (is_session) {
      return {.session = &object_};
    } else {
      return {.generator = &object_};
    }
  }

  T object_;
  bool is_busy_ = false;
  bool is_cancelled_ = false;  // by the user, and not by Ctrl-C
};

}  // namespace junco::python
