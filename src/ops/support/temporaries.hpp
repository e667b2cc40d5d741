#pragma once

#include <cstddef>
#include <vector>

#include "core/buffer.hpp"

namespace junco::ops {

/// For the scope of one call of a reference, counts its wide copies and its tables of offsets
/// against `Options::max_memory`. Like a Budget, it is found through the thread.
class Temporaries {
 public:
  Temporaries();
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries();

  /// Reports an array that is about to be made, which counts until the innermost scope ends. Throws
  /// Unsupported if there is no room. Outside any scope it does nothing.
  static void count(std::size_t bytes);

 private:
  Temporaries* outer_;
  std::vector<Charge> charges_;
};

}  // namespace junco::ops
