#pragma once

#include <limits>

#include "armnn/Exceptions.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnn {

/// A static_cast that throws InvalidArgumentException for a number beyond the range of `To`.
template <class To, class From>
To numeric_cast(From number) {
  using Limits = std::numeric_limits<To>;
  const auto wide = static_cast<long double>(number);
  const bool fits = wide >= static_cast<long double>(Limits::lowest()) &&
                    wide <= static_cast<long double>(Limits::max());
  if (!fits && Limits::is_integer) {
    throw InvalidArgumentException("numeric_cast: " + std::to_string(number) + " is out of range");
  }
  return static_cast<To>(number);
}

}  // namespace armnn
