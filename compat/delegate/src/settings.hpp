#pragma once

#include "DelegateOptions.hpp"
#include "junco/options.hpp"

namespace armnnDelegate::detail {

/// What a delegate shares with all its kernels.
struct Settings {
  DelegateOptions options;
  armnn::IRuntimePtr runtime;
  /// If `threads` is 0, the interpreter decides.
  junco::Options engine;
};

}  // namespace armnnDelegate::detail
