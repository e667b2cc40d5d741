#pragma once

#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "junco/options.hpp"

namespace junco::runtime {

/// Checks the options, and fills in `threads` and `isa`.
Options resolve(Options options);

/// Of resolved options.
kernels::Isa isa_of(const Options& options);

/// The backends that resolved options name, in their order, and then the fallbacks.
std::vector<std::unique_ptr<backends::Backend>> make_backends(const Options& options);

}  // namespace junco::runtime
