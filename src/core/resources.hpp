#pragma once

#include <cstddef>

namespace junco {

/// How many threads the process does well to keep busy: the cores in its affinity mask that are
/// worth using, capped by its cgroup quota.
int usable_cpus();

/// The machine's memory, capped by the process's cgroup and by its limit on addresses.
std::size_t usable_memory();

}  // namespace junco
