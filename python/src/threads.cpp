#include "threads.hpp"

#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "junco/generator.hpp"
#include "platform/platform.hpp"

namespace junco::python {
namespace {

using Clock = std::chrono::steady_clock;

/// Guarded by the GIL. It is never destroyed, since daemon threads outlive static objects.
std::vector<Work*>& all_work = *new std::vector<Work*>;
std::atomic<int> threads_at_work = 0;
thread_local Work* current_work = nullptr;  // null while the thread has the GIL
unsigned long main_thread = 0;

// Python's handler of SIGINT only sets a flag, which it reads once a call has returned. So ours is
// put in front of it.

std::atomic<Work::Switch*> listener = nullptr;

/// Each `signal.signal` removes our handler, and notebooks and asyncio call that all the time.
void put_handler_in_front() {
  const auto cancel = [] {
    if (Work::Switch* ends_it = listener) ends_it->cancel();
  };
  platform::listen_to_interrupts(cancel, PyErr_SetInterrupt);
}

/// Looking takes a system call, so a tight loop of small runs looks only at some of them.
bool is_time_to_look() {
  constexpr int looks_per_period = 8;
  static Clock::time_point period_end;
  static int looks_left = 0;
  if (const Clock::time_point now = Clock::now(); now > period_end) {
    period_end = now + std::chrono::milliseconds(1);
    looks_left = looks_per_period;
  }
  return looks_left-- > 0;
}

/// A cancelled run ends after its step. The limit is for a load that waits on a pipe.
void wait_for_work() {
  const Clock::time_point limit = Clock::now() + std::chrono::seconds(10);
  while (threads_at_work > 0 && Clock::now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

void watch_threads() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  platform::on_fork(nullptr, nullptr, [] {
    main_thread = PyThread_get_thread_ident();
    std::erase_if(all_work, [](const Work* work) { return work->thread_ != main_thread; });
    threads_at_work = current_work != nullptr ? 1 : 0;
    listener = nullptr;
  });
  Py_AtExit([] {
    for (Work* work : all_work) work->switch_.cancel();
    wait_for_work();
  });
}

void sleep_until_exit() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

void Work::Switch::cancel() noexcept {
  is_cancelled = true;
  if (target.session != nullptr) target.session->cancel();
  if (target.generator != nullptr) target.generator->cancel();
}

Work::Work(Switch& ends_it) : switch_(ends_it) {
  all_work.push_back(this);
  release_gil();
}

Work::~Work() {
  take_gil();
  std::erase(all_work, this);
}

void Work::release_gil() {
  current_work = this;
  ++threads_at_work;
  state_ = PyEval_SaveThread();
}

void Work::take_gil() {
  current_work = nullptr;
  --threads_at_work;
  in_python([&] { PyEval_RestoreThread(state_); });
}

Work::Pause::Pause() : paused_(current_work) {
  if (paused_ != nullptr) {
    paused_->take_gil();
  } else {
    acquired_.emplace();
  }
}

Work::Pause::~Pause() {
  if (paused_ != nullptr) paused_->release_gil();
}

CtrlC::CtrlC(Work::Switch& ends_it) : is_main_thread_(PyThread_get_thread_ident() == main_thread) {
  if (!is_main_thread_) return;
  if (is_time_to_look()) put_handler_in_front();
  outer_ = listener.exchange(&ends_it);
}

CtrlC::~CtrlC() {
  if (!is_main_thread_) return;
  listener = outer_;
  platform::wait_for_interrupt_listener();  // on another thread, it may hold the switch
}

}  // namespace junco::python
