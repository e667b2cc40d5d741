#pragma once

#include "junco/junco.h"

namespace junco::test {

/// Owns a handle, and stands for the place where a function puts one.
template <class T, void (*destroy)(T*)>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy(handle); }
  T* handle = nullptr;
};

}  // namespace junco::test
