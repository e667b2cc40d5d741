#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "backends/plane.hpp"
#include "backends/step.hpp"

// Steps that can work a few lines at a time, and so be layers of a row pipeline.

namespace junco::backends::cpu {

/// Consecutive lines of one image.
struct LineRange {
  std::int64_t first;
  std::int64_t count;

  std::int64_t end() const { return first + count; }
};

/// The input lines that the output lines read, less any padding.
inline LineRange lines_under(const ops::WindowAxis& y, LineRange lines) {
  const std::int64_t start = lines.first * y.stride - y.pad_before;
  const std::int64_t first = std::clamp<std::int64_t>(start, 0, y.input);
  return {first, std::clamp(start + reach_of(y, lines.count), first, y.input) - first};
}

/// How the lines of a step's output follow from those of its first input.
struct LineShape {
  ops::WindowAxis y;
  std::int64_t images;
  std::int64_t output_width;
  // Of dense lines.
  std::ptrdiff_t input_line_bytes;
  std::ptrdiff_t output_line_bytes;
  double cycles_per_line;
  /// What a band costs besides its lines.
  double cycles_per_band;
};

/// Output lines to compute. A null pointer stands for the step's own operand.
struct Band {
  std::int64_t image;
  LineRange lines;
  /// Line `input_line`, followed densely by all the lines under the band.
  const std::byte* input = nullptr;
  std::int64_t input_line = 0;
  std::byte* output = nullptr;  ///< for the band's lines, dense
};

/// Cuts lines that are counted through images of `height` into bands of at most `most` lines.
template <class Body>
void for_each_band(LineRange lines, std::int64_t height, std::int64_t most, const Body& body) {
  for (std::int64_t line = lines.first; line < lines.end();) {
    const std::int64_t first = line % height;
    const std::int64_t count = std::min({lines.end() - line, height - first, most});
    body(Band{line / height, {first, count}});
    line += count;
  }
}

/// How a step offers to be a layer of a row pipeline.
struct LineWork {
  /// Needs no more than the step's scratch, and ignores the task's index.
  std::function<void(const Task&, const Band&)> run_band;
  LineShape shape;
};

}  // namespace junco::backends::cpu
