#pragma once

#include <string>

namespace junco::bench {

/// Multiply-adds a second on one core, with every operand in a register.
struct Peak {
  double floats;
  double bytes;  ///< with the instruction set's fastest exact dot product
};

/// Measured on first use.
Peak peak_of(const std::string& isa);

}  // namespace junco::bench
