// Measures the constants of backends/cpu/cost_model.hpp that have a direct measure, and prints them
// beside the values in that file. Its one argument is an instruction set; the default is the
// widest.
//
// A cost for each element is a slope: the time of a larger case less that of a smaller, over the
// elements between them. That leaves out what a call costs. All but the memory's are for data in
// the caches, on one thread.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "backends/cpu/cost_model.hpp"
#include "cases.hpp"
#include "core/caches.hpp"
#include "core/thread_pool.hpp"
#include "junco/profile.hpp"
#include "kernels/gemm.hpp"
#include "kernels/simd/control.hpp"
#include "kernels/table.hpp"
#include "kernels/winograd.hpp"

namespace junco::bench {
namespace {

namespace cost = backends::cpu::cost;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Of one call, in the fastest of the batches that fit in a twentieth of a second.
template <class Call>
double seconds_of(const Call& call) {
  constexpr int batch = 50;
  double least = 1;
  for (const Clock::time_point first = Clock::now(); seconds_since(first) < 0.05;) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < batch; ++i) call();
    least = std::min(least, seconds_since(start) / batch);
  }
  return least;
}

/// What each unit adds to `seconds(units)`, between `units` and twice as many.
template <class Seconds>
double slope(std::int64_t units, const Seconds& seconds) {
  return (seconds(2 * units) - seconds(units)) / static_cast<double>(units);
}

struct Machine {
  explicit Machine(const std::string& name)
      : options{.threads = 1, .strict = true, .isa = name},
        peaks(measure_peaks(options)),
        isa(kernels::isa_named(name).value()),
        gemms(kernels::widest_entries(isa, kernels::GemmArgs::family, DType::f32)),
        lanes(gemms.front().lanes),
        cycle(static_cast<double>(lanes) / peaks.float_products) {}

  void report(std::string_view name, double in_file, double seconds) const {
    fmt::print("| `{}` | {:g} | {:.4g} | {:.3g} |\n", name, in_file, seconds / cycle,
               seconds * 1e9);
  }

  Options options;
  MachinePeaks peaks;
  kernels::Isa isa;
  std::span<const kernels::Entry> gemms;
  std::int64_t lanes;
  double cycle;  ///< in seconds
};

Tensor floats(const Shape& shape) { return random_tensor(DType::f32, shape); }

std::byte* bytes_of(const Tensor& tensor) { return static_cast<std::byte*>(tensor.mutable_data()); }

constexpr kernels::OutputFormat unclamped = {-1e30F, 1e30F, 0, 0};

/// An operator, and its inputs for some number of the units that the constant is for.
struct Probe {
  const char* name;
  double in_file;
  Op op;
  std::int64_t units;
  std::function<std::vector<Tensor>(std::int64_t units)> inputs;
};

#define JUNCO_COST(name) #name, static_cast<double>(cost::name)

std::vector<Probe> elementwise_probes() {
  using Tensors = std::vector<Tensor>;
  const auto one = [](std::int64_t n) { return Tensors{floats({n})}; };
  const auto two = [](std::int64_t n) { return Tensors{floats({n}), floats({n})}; };
  const auto two_of = [](DType a, DType b) {
    return [=](std::int64_t n) { return Tensors{Tensor({a, {n}}), Tensor({b, {n}})}; };
  };
  constexpr std::int64_t n = 2048;
  return {
      {JUNCO_COST(elementwise::conversion), Cast{DType::i32}, n, one},
      {JUNCO_COST(elementwise::arithmetic), Binary{}, n, two},
      {JUNCO_COST(elementwise::select), Select{}, n,
       [](std::int64_t count) {
         return Tensors{Tensor({DType::boolean, {count}}), floats({count}), floats({count})};
       }},
      {JUNCO_COST(elementwise::map), Unary{.kind = UnaryKind::sigmoid}, n, one},
      {JUNCO_COST(elementwise::in_int32), Binary{}, n, two_of(DType::i32, DType::i16)},
      {JUNCO_COST(elementwise::in_int64), Binary{}, n, two_of(DType::i64, DType::i32)},
      {JUNCO_COST(elementwise::scalar_cast), Cast{DType::i64}, n, one},
      {JUNCO_COST(elementwise::scalar_binary), Binary{.kind = BinaryKind::atan2}, n, two},
  };
}

std::vector<Probe> other_probes() {
  using Tensors = std::vector<Tensor>;
  const auto row = [](std::int64_t n) { return Tensors{floats({1, n})}; };
  const auto short_rows = [](std::int64_t n) { return Tensors{floats({n, 4})}; };
  const auto rows_of_1k = [](std::int64_t bytes) { return Tensors{floats({bytes / 1024, 256})}; };
  const auto indices = [](std::int64_t count, std::int64_t side) {
    return random_indices(count, 1, side);
  };
  const Reduce sum{.axes = {1}};
  const Reduce product{.kind = ReduceKind::product, .axes = {1}};
  const ScatterNd add{.combine = Combine::add};
  return {
      {JUNCO_COST(copy::strided_byte), Slice{{0}, {255}, {1}, {1}}, 64 << 10, rows_of_1k},
      {JUNCO_COST(gather::byte), Gather{}, 64 << 10,
       [=](std::int64_t bytes) {
         return Tensors{floats({128, 256}), indices(bytes / 1024, 128)};
       }},
      {"gather::index + gather::run", cost::gather::index + cost::gather::run, Gather{}, 2048,
       [=](std::int64_t n) {
         return Tensors{floats({4096}), indices(n, 4096)};
       }},
      {"scatter::index + scatter::update", cost::scatter::index + cost::scatter::update, add, 2048,
       [=](std::int64_t n) {
         return Tensors{floats({4096}), indices(n, 4096), floats({n})};
       }},
      {JUNCO_COST(reduce::row), sum, 1024, short_rows},
      {JUNCO_COST(reduce::row_element), sum, 4096, row},
      {JUNCO_COST(reduce::scalar_result), product, 1024, short_rows},
      {JUNCO_COST(reduce::scalar_element), product, 4096, row},
      {JUNCO_COST(arg_extreme::byte), ArgMax{.axis = 1}, 64 << 10,
       [](std::int64_t bytes) {
         return Tensors{floats({1, bytes / 4})};
       }},
      {JUNCO_COST(top_k::element), TopK{.count = 5}, 4096, row},
      {JUNCO_COST(softmax::element), Softmax{}, 2048, row},
      {JUNCO_COST(normalize::group), Normalize{}, 1024, short_rows},
      {JUNCO_COST(normalize::element), Normalize{}, 2048, row},
  };
}

void measure(const Probe& probe, const Machine& machine) {
  const auto seconds = [&](std::int64_t units) {
    const std::vector<Tensor> inputs = probe.inputs(units);
    std::vector<Operand> operands;
    operands.reserve(inputs.size());
    for (const Tensor& input : inputs) operands.emplace_back(input.type());
    Function function(probe.op, operands, machine.options);
    const std::vector<Tensor> outputs = function.run(inputs);
    return seconds_of([&] { function.run(inputs, outputs); });
  };
  machine.report(probe.name, probe.in_file, slope(probe.units, seconds));
}

/// With the narrowest kernel and a depth of one, where little else takes time.
void measure_gemm(const Machine& machine) {
  const kernels::Kernel<kernels::GemmArgs> gemm{&machine.gemms.front()};
  const std::int64_t columns = gemm.descriptor().columns;
  const std::int64_t tile = gemm.descriptor().rows;
  constexpr std::int64_t most = 256;
  const Tensor operands = floats({most, columns});
  const Tensor results = floats({most, columns});
  const std::ptrdiff_t run_offset = 0;
  const auto seconds = [&](std::int64_t rows) {
    kernels::GemmArgs args{};
    args.rows = {bytes_of(operands), rows, rows, 4, 0, &run_offset, 1, 4};
    args.panel = bytes_of(operands);
    args.columns = columns;
    args.epilogue = {operands.data(), nullptr, nullptr, unclamped};
    args.destination = {bytes_of(results), nullptr, columns * 4};
    return seconds_of([&] { gemm(args); });
  };
  const double row = slope(8 * tile, seconds);
  machine.report(JUNCO_COST(gemm::result_vector), row - machine.cycle);
  machine.report(JUNCO_COST(gemm::call), seconds(tile) - static_cast<double>(tile) * row);
}

/// For 4x4 outputs of a 3x3 filter, along one row of tiles. In the file, the output's cost includes
/// the GEMM's end.
void measure_winograd(const Machine& machine) {
  const auto find = [&]<class Args>(Args) {
    const auto suits = [](const kernels::WinogradDescriptor& transforms) {
      return transforms == kernels::WinogradDescriptor{4, 4, 3, 3};
    };
    return kernels::select_kernel<Args>(machine.isa, suits, DType::f32);
  };
  constexpr std::int64_t tiles = 8;
  constexpr std::int64_t points = 36;
  constexpr std::int64_t channels = 64;
  constexpr std::int64_t width = 4 * tiles;
  constexpr std::ptrdiff_t pixel_bytes = channels * 4;
  constexpr std::ptrdiff_t point_stride = tiles * pixel_bytes + 64;
  const Tensor image = floats({6, width + 2, channels});
  const Tensor values = floats({points, point_stride / 4});
  const Tensor results = floats({4, width, channels});
  const std::vector<float> ones(channels, 1);
  bool is_direct[tiles] = {};
  const kernels::WinogradStrip strip{.image = bytes_of(image),
                                     .height = 6,
                                     .width = width + 2,
                                     .channels = channels,
                                     .pixel_stride = pixel_bytes,
                                     .top = 0,
                                     .left = 0,
                                     .dilation_y = 1,
                                     .dilation_x = 1,
                                     .tiles = tiles,
                                     .lines_left = 4,
                                     .pixels_left = width};
  const kernels::WinogradValues at_points{bytes_of(values), point_stride, pixel_bytes};
  const auto each_vector = [&](const auto& args) {
    const auto kernel = find(args);
    return seconds_of([&] { kernel(args); }) * static_cast<double>(machine.lanes) /
           (points * tiles * channels);
  };
  machine.report(
      JUNCO_COST(winograd::input_vector),
      each_vector(kernels::WinogradInputArgs{strip, at_points, {}, ones.data(), is_direct}));
  const kernels::WinogradOutputArgs output{.strip = strip,
                                           .sums = at_points,
                                           .is_direct = is_direct,
                                           .first_channel = 0,
                                           .columns = channels,
                                           .epilogue = {ones.data(), nullptr, nullptr, unclamped},
                                           .destination = {bytes_of(results), nullptr, pixel_bytes},
                                           .residual_stride = 0,
                                           .output_width = width};
  machine.report("winograd::output_vector - gemm::result_vector",
                 cost::winograd::output_vector - cost::gemm::result_vector, each_vector(output));
  const Tensor taps = floats({9, tiles, channels});
  machine.report(JUNCO_COST(winograd::weight_vector),
                 each_vector(kernels::WinogradWeightsArgs{bytes_of(taps), tiles * pixel_bytes,
                                                          bytes_of(values), point_stride}));
}

void measure_memory(const Machine& machine) {
  const auto& bandwidths = machine.peaks.bandwidths;
  const auto level3 = std::find_if(bandwidths.begin(), bandwidths.end() - 1, [](const auto& one) {
    return std::cmp_greater(one.working_set, 2 * host_caches().level2_bytes);
  });
  const auto vector_bytes = static_cast<double>(4 * machine.lanes);
  machine.report(JUNCO_COST(memory::level3_byte), 1 / level3->bytes);
  machine.report(JUNCO_COST(memory::near_vector), vector_bytes / level3->bytes);
  machine.report(JUNCO_COST(memory::far_vector), vector_bytes / bandwidths.back().bytes);
}

/// What two threads take beyond their work. It means something only while two cores are free.
void measure_meeting(const Machine& machine) {
  static constexpr double work = 10e-6;
  ThreadPool pool({[] {}, kernels::pause});
  Team team(pool, 2);
  const auto spin = [](std::int64_t, int) {
    for (const Clock::time_point start = Clock::now(); seconds_since(start) < work;) {
    }
  };
  machine.report(JUNCO_COST(threads::meeting), seconds_of([&] { team.for_each(2, spin); }) - work);
}

void measure_all(const Machine& machine) {
  fmt::print("With {}, a cycle is {:.3f} ns.\n\n", machine.options.isa, machine.cycle * 1e9);
  fmt::print("| Constant | In the file | Measured | In ns |\n|---|---:|---:|---:|\n");
  measure_meeting(machine);
  measure_memory(machine);
  measure_gemm(machine);
  measure_winograd(machine);
  for (const Probe& probe : elementwise_probes()) measure(probe, machine);
  for (const Probe& probe : other_probes()) measure(probe, machine);
}

}  // namespace
}  // namespace junco::bench

int main(int argc, char** argv) {
  const std::vector<std::string> isas = junco::available_isas();
  const std::string isa = argc > 1 ? argv[1] : isas.back();
  if (argc > 2 || std::ranges::count(isas, isa) == 0) {
    std::string names;
    for (const std::string& name : isas) names += (names.empty() ? "" : " | ") + name;
    fmt::print(stderr, "usage: junco-costs [{}]\n", names);
    return 2;
  }
  junco::bench::measure_all(junco::bench::Machine(isa));
}
