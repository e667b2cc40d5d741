#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "io/bytes.hpp"
#include "io/labels.hpp"

namespace junco::io {

/// What a TFLite file's metadata says of its first subgraph's ports, in their order.
struct Metadata {
  struct Input {
    // As in Preprocessing.
    std::vector<float> mean;
    std::vector<float> deviation;
    std::int64_t sample_rate = 0;
  };
  struct Output {
    /// The names of the classes that it scores, or with `holds_classes`, that its values are.
    Labels labels;
    bool holds_classes = false;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

/// Of a model's aligned bytes. Empty if it has none. Throws BadInput if it is damaged.
Metadata parse_metadata(Bytes file);
/// Likewise of its file. Empty for a pipe.
Metadata read_metadata(const std::filesystem::path& model);

}  // namespace junco::io
