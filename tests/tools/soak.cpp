// soak SECONDS MODEL...: four threads load, run and drop the files and a built network, with
// changing shapes. Fails unless memory, threads and file descriptors stay flat.

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include <unistd.h>

#include "core/check.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

namespace fs = std::filesystem;

constexpr int user_threads = 4;
constexpr int periods = 10;

std::atomic<std::int64_t> loads = 0;
std::atomic<std::int64_t> runs = 0;

void run_with_new_shapes(Session& session, const Model& model, Random& random) {
  const std::int64_t open_extent = pick(random, 3, 24);
  std::vector<Tensor> inputs;
  for (const Port& port : model.inputs()) {
    TensorType type = port.type;
    for (int axis = 0; axis < type.shape.rank(); ++axis) {
      if (type.shape[axis] == Shape::unknown) type.shape[axis] = axis == 0 ? 1 : open_extent;
    }
    inputs.emplace_back(type);
  }
  session.run(inputs);
  ++runs;
}

void serve(const std::stop_token& stop, int seed, const Model& shared,
           const std::vector<fs::path>& files) {
  Random random(seed);
  Session lasting(shared);
  while (!stop.stop_requested()) {
    const Model model = Model::load(files[pick(random, 0, std::ssize(files) - 1)],
                                    {.threads = static_cast<int>(pick(random, 1, 3))});
    ++loads;
    Session session(model);
    for (std::int64_t left = pick(random, 0, 4); left > 0; --left) {
      run_with_new_shapes(session, model, random);
      run_with_new_shapes(lasting, shared, random);
    }
    session.cancel();
    try {
      run_with_new_shapes(session, model, random);
      fail<Error>("a cancelled session ran");
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): as it should
    }
  }
}

/// The median of many samples, since models come and go.
struct Use {
  std::int64_t kilobytes;
  std::int64_t threads;
  std::int64_t descriptors;
};

std::int64_t entries_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

Use watch_for(double seconds) {
  constexpr int count = 101;
  std::vector<Use> samples(count);
  for (Use& sample : samples) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds / count));
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    sample = {pages * sysconf(_SC_PAGESIZE) / 1024, entries_in("/proc/self/task"),
              entries_in("/proc/self/fd")};
  }
  const auto median = [&](std::int64_t Use::*part) {
    std::ranges::sort(samples, {}, part);
    return samples[count / 2].*part;
  };
  return {median(&Use::kilobytes), median(&Use::threads), median(&Use::descriptors)};
}

bool stays_flat(double seconds, const std::vector<fs::path>& files) {
  const Model shared(network({}, any_images), {.threads = 3, .max_plans = 4});
  std::vector<std::jthread> threads(user_threads);
  for (int i = 0; i < user_threads; ++i) {
    threads[i] = std::jthread(serve, i, std::cref(shared), std::cref(files));
  }
  std::vector<Use> uses(periods);
  for (Use& use : uses) {
    use = watch_for(seconds / periods);
    fmt::print("{} loads, {} runs: {} kB, {} threads, {} descriptors\n", loads.load(), runs.load(),
               use.kilobytes, use.threads, use.descriptors);
  }
  const Use& settled = uses[2];
  return uses.back().kilobytes <= settled.kilobytes * 5 / 4 &&
         uses.back().threads <= settled.threads &&
         uses.back().descriptors <= settled.descriptors + user_threads;
}

}  // namespace
}  // namespace junco::test

int main(int count, char** arguments) {
  if (count < 3) {
    fmt::print(stderr, "usage: soak SECONDS MODEL...\n");
    return 2;
  }
  try {
    if (junco::test::stays_flat(std::stod(arguments[1]), {arguments + 2, arguments + count}))
      return 0;
    fmt::print(stderr, "soak: something grows\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "soak: {}\n", error.what());
  }
  return 1;
}
