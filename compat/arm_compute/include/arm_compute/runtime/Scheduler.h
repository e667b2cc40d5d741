#pragma once

#include "arm_compute/core/experimental/Types.h"

namespace arm_compute {

/// Says how many of Junco's threads a function uses, from its next run on.
class IScheduler {
 public:
  /// 0 means as many as the process may keep busy, which is the default.
  void set_num_threads(unsigned int count);
  unsigned int num_threads() const;
};

class Scheduler {
 public:
  enum class Type { ST, CPP, OMP, CUSTOM };

  static IScheduler& get();
  /// With ST, functions run on their caller's thread. CUSTOM is not available.
  static void set(Type type);
  static Type get_type();
  static bool is_available(Type type) { return type != Type::CUSTOM; }
};

using NEScheduler = Scheduler;
using CPPScheduler = Scheduler;

}  // namespace arm_compute
