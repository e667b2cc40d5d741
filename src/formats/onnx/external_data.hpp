#pragma once

#include "formats/read.hpp"

namespace junco::formats::onnx {

/// The files beside a model that hold its tensors' bytes.
class ExternalData {
 public:
  explicit ExternalData(const Source&) {}  // PENDING
};

}  // namespace junco::formats::onnx
