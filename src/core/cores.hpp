#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Processors whose cores differ in speed, such as big.LITTLE.

namespace junco {

/// Of some cores, in any one unit.
using Speeds = std::vector<std::int64_t>;

/// Of those CPUs, from the fastest. They count as equal unless all are known.
Speeds speeds_of(std::span<const int> cpus, const Speeds& by_number);

/// The CPUs in the calling thread's affinity mask.
std::vector<int> allowed_cpus();
/// By CPU number. 0 is unknown.
const Speeds& host_core_speeds();

/// Cores of less than half the best speed hold up the end of every step, so they count only if
/// together they add more than half to what the others do.
int cores_worth_using(const Speeds& sorted);

/// How many times slower than the fastest thread the slowest is, if they get the best cores.
double slowdown(const Speeds& sorted, int threads);

}  // namespace junco
