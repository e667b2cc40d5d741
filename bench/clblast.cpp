// Times float32 matrix products on an OpenCL device, Junco's beside CLBlast's, and prints a
// Markdown table. Junco's time is that of a whole run, with its upload and download, but with the
// weights packed beforehand. CLBlast's matrices stay on the device.

#include <algorithm>
#include <chrono>
#include <functional>

#include "backends/opencl/context.hpp"
#include "junco/junco.hpp"

// After api.hpp, which chooses the version of OpenCL.
#include <clblast.h>

namespace junco::bench {
namespace {

namespace opencl = backends::opencl;

struct Product {
  const char* model;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
};

constexpr Product products[] = {
    {"ResNet-50", 3136, 64, 64},   {"ResNet-50", 3136, 256, 64},  {"ResNet-50", 3136, 64, 576},
    {"ResNet-50", 784, 512, 128},  {"ResNet-50", 784, 128, 1152}, {"ResNet-50", 196, 1024, 256},
    {"ResNet-50", 196, 256, 2304}, {"ResNet-50", 49, 2048, 512},  {"ResNet-50", 49, 512, 4608},
    {"ResNet-50", 1, 1000, 2048},  {"MiniLM", 128, 384, 384},     {"MiniLM", 128, 1536, 384},
    {"MiniLM", 128, 384, 1536}};

double seconds_of(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Tensor ones(const Shape& shape) {
  Tensor tensor({DType::f32, shape});
  std::ranges::fill(tensor.mutable_values<float>(), 1);
  return tensor;
}

void race(const Product& product, opencl::Context& context) {
  const Tensor a = ones({product.rows, product.depth});
  const Tensor b = ones({product.depth, product.columns});
  const Tensor c = ones({product.rows, product.columns});
  Function function(MatMul{}, {a.type(), b}, {.backends = {"opencl"}, .strict = true});

  const auto queue = context.make_queue(false);
  const auto upload = [&](const Tensor& tensor) {
    return context.allocate(tensor.bytes(), tensor.data());
  };
  const opencl::DeviceBuffer buffers[] = {upload(a), upload(b), upload(c)};
  const auto theirs = [&] {
    using namespace clblast;
    cl_command_queue handle = queue.get();
    const StatusCode status = Gemm(
        Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, product.rows,
        product.columns, product.depth, 1.0F, buffers[0].get(), 0, product.depth, buffers[1].get(),
        0, product.columns, 0.0F, buffers[2].get(), 0, product.columns, &handle);
    opencl::check_status(static_cast<cl_int>(status), "CLBlast's Gemm");
    opencl::call(opencl::cl().Finish, handle);
  };

  constexpr int turns = 15;
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int turn = 0; turn < turns; ++turn) {
    our_times.push_back(seconds_of([&] { function.run({a}, {c}); }));
    their_times.push_back(seconds_of(theirs));
  }
  const auto rate = [&](std::vector<double>& times) {
    std::ranges::sort(times);
    return 2e-9 * static_cast<double>(c.elements() * product.depth) / times[turns / 2];
  };
  fmt::print("| {} | {}×{}×{} | {:.1f} | {:.1f} | {:.2f} |\n", product.model, product.rows,
             product.columns, product.depth, rate(our_times), rate(their_times),
             rate(our_times) / rate(their_times));
}

}  // namespace
}  // namespace junco::bench

int main() try {
  namespace opencl = junco::backends::opencl;
  const opencl::DeviceInfo device = opencl::choose_device({});
  fmt::print("GFLOP/s on {}, {}: medians of turns.\n\n", device.description.name,
             device.description.driver);
  fmt::print(
      "| Model | Rows×columns×depth | Junco | CLBlast | Ratio |\n|---|---|---:|---:|---:|\n");
  for (const auto& product : junco::bench::products)
    junco::bench::race(product, opencl::Context::of(device));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
