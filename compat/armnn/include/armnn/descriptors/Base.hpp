#pragma once

#include <cstdint>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "armnn/Tensor.hpp"
#include "armnn/Types.hpp"

/// Lists the fields by which two descriptors are equal.
#define JUNCO_COMPARED(...) \
  auto compared() const { return std::tie(__VA_ARGS__); }

namespace armnn {

struct BaseDescriptor {
  virtual ~BaseDescriptor() = default;
  virtual bool IsNull() const { return false; }
};

/// That of a layer which has none.
struct NullDescriptor : BaseDescriptor {
  bool IsNull() const override { return true; }
};

template <class T, class = std::enable_if_t<std::is_base_of<BaseDescriptor, T>::value>>
bool operator==(const T& a, const T& b) {
  return a.compared() == b.compared();
}

}  // namespace armnn
