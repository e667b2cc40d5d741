#include <algorithm>
#include <ctime>
#include <exception>

#include <fmt/core.h>

#include "core/file.hpp"
#include "formats/read.hpp"
#include "kernels/simd/control.hpp"
#include "runtime/engine.hpp"

// junco-plans MODEL: times the planning of shapes that the model has not seen. An open first axis
// is 1, and every other open axis takes each length from 8 to 207.

namespace junco::bench {
namespace {

std::vector<Tensor> inputs_of_length(const runtime::Engine& engine, std::int64_t length) {
  std::vector<Tensor> inputs;
  for (const Port& port : engine.inputs()) {
    TensorType type = port.type;
    for (int axis = 0; axis < type.shape.rank(); ++axis) {
      if (type.shape[axis] == Shape::unknown) type.shape[axis] = axis == 0 ? 1 : length;
    }
    inputs.emplace_back(type);
  }
  const std::vector<Tensor>& state = engine.program().graph.state;
  inputs.insert(inputs.end(), state.begin(), state.end());
  return inputs;
}

double milliseconds_to_plan(const runtime::Engine& engine, std::int64_t length) {
  const kernels::FloatModeGuard float_mode;
  const std::vector<Tensor> inputs = inputs_of_length(engine, length);
  const std::clock_t start = std::clock();
  std::string key;
  runtime::write_plan_key(engine.program(), inputs, key);
  engine.plan_for(engine.program(), inputs, key);
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void time_plans(const std::filesystem::path& path) {
  const auto engine = runtime::Engine::for_graph(
      formats::read_model({read_file(path), {}, path}).front(), {.threads = 1});
  const double first = milliseconds_to_plan(*engine, 7);
  std::vector<double> times(200);
  for (std::int64_t i = 0; i < std::ssize(times); ++i)
    times[i] = milliseconds_to_plan(*engine, 8 + i);
  std::ranges::sort(times);
  fmt::print(
      "first plan, with packing: {:.2f} ms; later plans: median {:.2f} ms, longest {:.2f} ms\n",
      first, times[times.size() / 2], times.back());
}

}  // namespace
}  // namespace junco::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: junco-plans MODEL");
    junco::bench::time_plans(argv[1]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
