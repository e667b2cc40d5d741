#pragma once

#include <string>
#include <vector>

#include "io/convert.hpp"

namespace junco::cli {

/// What a random input's unknown extents become. One that stays unknown throws BadInput.
struct DefaultExtents {
  std::int64_t batch = 1;
  std::int64_t other = Shape::unknown;
};

/// Random values for one input, the same every time. Its tensors of all shapes share their memory.
class RandomInput {
 public:
  Tensor make(TensorType type, const std::vector<std::string>& axis_names,
              const DefaultExtents& defaults, io::Notices& notices);

 private:
  Tensor values_;
};

}  // namespace junco::cli
