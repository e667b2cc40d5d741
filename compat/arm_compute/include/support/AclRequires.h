#pragma once

#include <type_traits>

// As a template's last parameter, these keep it to the arguments that meet a condition.
#define ARM_COMPUTE_REQUIRES_TA(...) std::enable_if_t<(__VA_ARGS__), int> = 0
#define ARM_COMPUTE_REQUIRES_T(...) \
  template <bool met = (__VA_ARGS__), ARM_COMPUTE_REQUIRES_TA(met)>
