#pragma once

#include <atomic>
#include <functional>

#include "junco/export.hpp"

namespace junco {

/// Calls `body`. Once `is_cancelled` is set, by any thread or a signal handler, a load or an
/// `apply` in it throws Cancelled. The runs of a Session have `Session::cancel` instead.
JUNCO_API void run_cancellable(const std::atomic<bool>& is_cancelled,
                               const std::function<void()>& body);

}  // namespace junco
