#include "backends/opencl/queue.hpp"

namespace junco::backends::opencl {
namespace {

std::size_t offset_of(const Address& address, const DeviceTask& task) {
  switch (address.base) {
    case Address::Base::input: return task.inputs[address.index] + address.offset;
    case Address::Base::output: return task.outputs[address.index] + address.offset;
    case Address::Base::scratch: return task.scratch + address.offset;
    default: return address.offset;
  }
}

std::int64_t nanoseconds_at(const Owned<cl_event>& event, cl_profiling_info moment) {
  return static_cast<std::int64_t>(
      query<cl_ulong>(cl().GetEventProfilingInfo, event.get(), moment));
}

}  // namespace

template <class Pointer, class... Args>
void CommandQueue::command(const Function<Pointer>& function, Args... args) {
  cl_event event = nullptr;
  call(function, queue_.get(), args..., 0U, nullptr, timings_.empty() ? nullptr : &event);
  if (event != nullptr) timings_.back().events.emplace_back(event);
}

void CommandQueue::begin(std::size_t arena_bytes, bool is_timed) {
  if (!queue_ || is_timed != is_timed_) queue_ = context_.make_queue(is_timed);
  is_timed_ = is_timed;
  if (arena_ && arena_bytes <= arena_bytes_) return;
  arena_.reset();  // first, so that the two are never held together
  arena_ = context_.allocate(arena_bytes);
  arena_bytes_ = arena_bytes;
}

void CommandQueue::upload(const void* from, std::size_t to, std::size_t bytes) {
  command(cl().EnqueueWriteBuffer, arena_.get(), CL_FALSE, to, bytes, from);
}

void CommandQueue::download(std::size_t from, void* to, std::size_t bytes) {
  if (!checks_.empty()) {
    call(cl().Finish, queue_.get());
    for (const auto& [refuse, fault] : std::exchange(checks_, {})) {
      if (fault.position != Fault::none) (*refuse)(fault);
    }
  }
  if (bytes > 0) command(cl().EnqueueReadBuffer, arena_.get(), CL_FALSE, from, bytes, to);
}

void CommandQueue::wait() {
  download(0, nullptr, 0);
  call(cl().Finish, queue_.get());
  set_spans();
}

void CommandQueue::abandon() noexcept {
  cl().Finish.pointer(queue_.get());  // its failure would only hide the first one
  checks_.clear();
  timings_.clear();
}

/// The device's clock is set by the host's at the end of the last command.
void CommandQueue::set_spans() {
  if (timings_.empty()) return;
  const auto now = std::chrono::steady_clock::now();
  const std::int64_t last = nanoseconds_at(timings_.back().events.back(), CL_PROFILING_COMMAND_END);
  const auto time_of = [&](const Owned<cl_event>& event, cl_profiling_info moment) {
    return now - std::chrono::nanoseconds(last - nanoseconds_at(event, moment));
  };
  for (const auto& [span, events] : timings_) {
    *span = {time_of(events.front(), CL_PROFILING_COMMAND_START),
             time_of(events.back(), CL_PROFILING_COMMAND_END)};
  }
  timings_.clear();
}

void CommandQueue::enqueue(const Work& work, const DeviceTask& task) {
  static constexpr Fault no_fault;
  if (work.refuse) upload(&no_fault, offset_of(work.fault, task), sizeof no_fault);
  for (const Launch& launch : work.launches) enqueue(launch, task);
  if (!work.refuse) return;
  checks_.push_back({&work.refuse});
  command(cl().EnqueueReadBuffer, arena_.get(), CL_FALSE, offset_of(work.fault, task),
          sizeof(Fault), &checks_.back().fault);
}

void CommandQueue::enqueue(const Launch& launch, const DeviceTask& task) {
  cl_kernel kernel = launch.kernel->handle.get();
  const std::scoped_lock lock(launch.kernel->launching);
  cl_uint index = 0;
  const auto add_buffer = [&](cl_mem buffer) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the handle is the argument
    call(cl().SetKernelArg, kernel, index++, sizeof buffer, static_cast<const void*>(&buffer));
  };
  for (const Address& address : launch.tensors) {
    // A tensor that is left out is never read, so any buffer will do.
    add_buffer(address.base == Address::Base::buffer ? address.buffer.get()
               : address.base == Address::Base::none ? launch.parameters.get()
                                                     : arena_.get());
    const cl_ulong offset = offset_of(address, task);
    call(cl().SetKernelArg, kernel, index++, sizeof offset, &offset);
  }
  add_buffer(launch.parameters.get());

  Extents whole = launch.items;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    whole[i] += (launch.group[i] - whole[i] % launch.group[i]) % launch.group[i];
  }
  command(cl().EnqueueNDRangeKernel, kernel, 3U, nullptr, whole.data(), launch.group.data());
}

void CommandQueue::clear(std::size_t bytes) {
  const cl_int zero = 0;
  command(cl().EnqueueFillBuffer, arena_.get(), &zero, sizeof zero, std::size_t{0}, bytes);
}

}  // namespace junco::backends::opencl
