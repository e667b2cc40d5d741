#pragma once

#include <string>

// The release of Compute Library whose API this is. Its own build defines these for programs.
#ifndef ARM_COMPUTE_VERSION_MAJOR
#define ARM_COMPUTE_VERSION_MAJOR 52
#define ARM_COMPUTE_VERSION_MINOR 3
#define ARM_COMPUTE_VERSION_PATCH 0
#endif
#define ARM_COMPUTE_VERSION_STR "52.3.0"

namespace arm_compute {

/// Such as "arm_compute_version=v52.3.0 Junco 0.1.0".
std::string build_information();

}  // namespace arm_compute
