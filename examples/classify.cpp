// Draws a ring, and asks the demo's network what it is:
//   classify examples/demo/shapes_int8.tflite examples/demo/labels.txt

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <junco/junco.hpp>

namespace {

constexpr int side = 48;

/// A yellow ring on blue, as rows of RGB pixels.
std::vector<std::uint8_t> draw_ring() {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double radius = std::hypot(x - side / 2.0, y - side / 2.0);
      if (radius > 9 && radius < 17) {
        pixels.insert(pixels.end(), {240, 200, 40});
      } else {
        pixels.insert(pixels.end(), {30, 60, 160});
      }
    }
  }
  return pixels;
}

/// Empty if the file has no such line.
std::string line_of(const char* path, std::ptrdiff_t index) {
  std::ifstream file(path);
  std::string line;
  while (std::getline(file, line)) {
    if (index-- == 0) return line;
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: classify MODEL LABELS\n";
    return 2;
  }
  try {
    const auto model = junco::Model::load(argv[1], {.threads = 1});
    junco::Session session(model);

    std::vector<std::uint8_t> pixels = draw_ring();
    const auto image = junco::Tensor::view({junco::DType::u8, {1, side, side, 3}}, pixels.data());
    const junco::Tensor scores = session.run({image}).front();

    const auto stored = scores.values<std::int8_t>();
    const auto best = std::ranges::max_element(stored);
    const junco::Quantization& quantization = scores.quantization();
    const float probability = quantization.scale() * (*best - quantization.zero_point());
    std::cout << line_of(argv[2], best - stored.begin()) << ' ' << probability << '\n';
  } catch (const junco::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
