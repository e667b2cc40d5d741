#include "ops/support/temporaries.hpp"

#include <utility>

namespace junco::ops {
namespace {

thread_local Temporaries* innermost = nullptr;

}  // namespace

Temporaries::Temporaries() : outer_(std::exchange(innermost, this)) {}

Temporaries::~Temporaries() { innermost = outer_; }

void Temporaries::count(std::size_t bytes) {
  if (innermost != nullptr) innermost->charges_.emplace_back(bytes);
}

}  // namespace junco::ops
