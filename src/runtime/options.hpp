#pragma once

#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "backends/device.hpp"
#include "junco/options.hpp"

namespace junco::runtime {

void check_timeout(double seconds);
/// The options from which a Budget is made.
void check_limits(const Options& options);

/// Checks the options, and fills in `threads` and `isa`.
Options resolve(Options options);

/// Of resolved options.
kernels::Isa isa_of(const Options& options);

/// The backends that resolved options name, in their order, and then the fallbacks.
/// One whose device fails is left out if `excuse` allows, with a warning.
std::vector<std::shared_ptr<backends::Backend>> make_backends(const Options& options,
                                                              std::vector<std::string>& warnings);

/// A warning that another backend stands in for the device's. Throws Unsupported if the options
/// name no other.
std::string excuse(const backends::DeviceFailure& failure, const Options& options);

}  // namespace junco::runtime
