#include "backends/opencl/tuner.hpp"

#include "backends/opencl/disk_cache.hpp"
#include "backends/opencl/queue.hpp"
#include "core/buffer.hpp"

namespace junco::backends::opencl {
namespace {

/// Returns whether the device can run it.
bool take(Context& context, const Candidate& candidate, Launch& launch) {
  launch.kernel = &context.kernel(candidate.spec);
  launch.group = candidate.group;
  return launch.group[0] * launch.group[1] * launch.group[2] <= launch.kernel->most_group_items;
}

/// Tries them on zeros, in an arena of their own.
std::size_t fastest_of(Context& context, Launch trial, std::span<const Candidate> candidates,
                       std::span<const std::size_t> bytes) {
  std::size_t arena_bytes = buffer_alignment;
  for (std::size_t i = 0; i < trial.tensors.size(); ++i) {
    Address& address = trial.tensors[i];
    if (address.base == Address::Base::none || address.base == Address::Base::buffer) continue;
    address = {.base = Address::Base::scratch, .offset = arena_bytes};
    arena_bytes += aligned_size(bytes[i]);
  }
  CommandQueue queue(context);
  queue.begin(arena_bytes, true);
  queue.clear(arena_bytes);

  std::size_t best = 0;
  auto least = std::chrono::steady_clock::duration::max();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!take(context, candidates[i], trial)) continue;
    for (int turn = 0; turn < 2; ++turn) {  // the first may pay for a cold start
      Span span;
      queue.time_into(span);
      queue.enqueue(trial, {queue, nullptr, nullptr, 0});
      queue.wait();
      if (span.end - span.start >= least) continue;
      least = span.end - span.start;
      best = i;
    }
  }
  return best;
}

}  // namespace

Launch untuned(Context& context, Launch launch, std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates) {
    if (take(context, candidate, launch)) return launch;
  }
  fail_device("{} needs larger work-groups than the device allows", candidates.back().spec.name);
}

Launch tune(Context& context, Launch launch, std::span<const Candidate> candidates,
            std::string_view parameters, std::span<const std::size_t> bytes) {
  std::string key = context.key_of(candidates.front().spec).append(parameters);
  for (const auto& [spec, group] : candidates) key += fmt::format(" {}x{}", group[0], group[1]);
  const std::optional<std::string> known = read_cached(key);
  std::size_t best = known && known->size() == 1 ? known->front() - '0' : candidates.size();
  if (best >= candidates.size()) {
    best = fastest_of(context, launch, candidates, bytes);
    write_cached(key, std::to_string(best));
  }
  return untuned(context, std::move(launch), candidates.subspan(best));
}

}  // namespace junco::backends::opencl
