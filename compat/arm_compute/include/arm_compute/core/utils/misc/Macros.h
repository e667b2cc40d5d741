#pragma once

#define ARM_COMPUTE_DEPRECATED [[deprecated]]
#define ARM_COMPUTE_DEPRECATED_REL(release) [[deprecated("since " #release)]]
#define ARM_COMPUTE_DEPRECATED_REL_REPLACE(release, successor) \
  [[deprecated("since " #release "; use " #successor)]]
