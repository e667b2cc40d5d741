#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "junco/export.hpp"
#include "junco/options.hpp"
#include "junco/type.hpp"

namespace junco {

/// What `Session::profile` saw.
struct Profile {
  /// In seconds from the start of the first run.
  struct Interval {
    double start = 0;
    double end = 0;
  };

  /// One or more nodes that run as a whole. The strings are for people, and change between
  /// versions.
  struct Step {
    std::string nodes;
    std::string backend;
    std::string kernel;
    std::vector<TensorType> inputs;
    std::vector<TensorType> outputs;
    int threads = 1;
    /// It moves elements and computes nothing.
    bool is_copy = false;
    /// `Options::strict` would have refused it.
    bool is_fallback = false;
    /// It is a device's work, or a transfer to or from one, and the device's clock timed it.
    bool is_on_device = false;

    // The least work of one call.
    std::int64_t float_products = 0;  ///< multiply-adds, by the operators' definitions
    std::int64_t integer_products = 0;
    std::size_t tensor_bytes = 0;  ///< read from its inputs and written to its outputs
    std::size_t weight_bytes = 0;  ///< read besides, from weights that the backend has packed

    /// In order of time. A step of a Loop's body has one for each turn.
    std::vector<Interval> calls;
  };

  std::vector<Interval> runs;
  /// In the order in which they first ran.
  std::vector<Step> steps;
  /// The largest arena of the plans that ran.
  std::size_t arena_bytes = 0;
  /// The most that their tensors and scratch need at once, which no arena can be smaller than.
  std::size_t live_bytes = 0;
  /// The largest arena that they have on a device.
  std::size_t device_arena_bytes = 0;
  /// The parts of runs that went on fitting the model to shapes that it had no plan for.
  std::vector<Interval> binds;
  /// Likewise, for shapes that needed the model to be compiled first.
  std::vector<Interval> compiles;
};

/// The most that one core of this machine does in a second.
struct MachinePeaks {
  struct Bandwidth {
    std::size_t working_set = 0;  ///< the bytes that are used over and over
    double bytes = 0;             ///< read or written
  };

  double float_products = 0;    ///< multiply-adds of float32
  double integer_products = 0;  ///< exact multiply-adds of bytes
  /// From the smallest working set to the largest.
  std::vector<Bandwidth> bandwidths;
};

/// Measures them for `options.isa`, which takes about 0.2 seconds and 64 MiB.
JUNCO_API MachinePeaks measure_peaks(const Options& options = {});

}  // namespace junco
