#pragma once

#include "arm_compute/core/Types.h"

namespace arm_compute {

/// How many elements a kernel takes at once in each dimension. Those not given are 1.
class Steps : public Dimensions<uint32_t> {
 public:
  template <class... Ts, class = detail::if_numbers<Ts...>>
  Steps(Ts... steps) : Dimensions(steps...) {
    std::fill(begin() + count_, end(), 1);
  }
};

}  // namespace arm_compute
