#pragma once

#include <type_traits>

#include "armnn/Types.hpp"

namespace armnn {

template <class T>
struct IsMemorySource : std::is_same<T, MemorySource> {};

template <class... Sources>
MemorySourceFlags Combine(MemorySource first, Sources... others) {
  MemorySourceFlags flags = 0;
  for (const MemorySource source : {first, others...})
    flags |= static_cast<MemorySourceFlags>(source);
  return flags;
}

inline bool CheckFlag(MemorySourceFlags flags, MemorySource source) {
  return (flags & Combine(source)) != 0;
}

}  // namespace armnn
