#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "junco/shape.hpp"

// Arm NN's parser takes TFLite files that break the format's rules, and trusts what they declare.
// Junco's reader keeps to the rules, so such a file is first made into one that says the same.

namespace armnn::detail::tflite {

/// What a file says of an input or an output.
struct Declared {
  /// Of unknown rank if it says nothing.
  junco::Shape shape;
  /// It has a scale and no zero point.
  bool is_symmetric;
};

struct Repaired {
  /// Empty if the file needs no repair.
  std::vector<std::uint8_t> bytes;
  std::vector<Declared> inputs;
  std::vector<Declared> outputs;
};

/// All empty for bytes that are no TFLite file, or are damaged. The reader then says why.
Repaired repair(std::span<const std::uint8_t> bytes);
/// Likewise, also for a file that cannot be read.
Repaired repair_file(const char* path);

}  // namespace armnn::detail::tflite
