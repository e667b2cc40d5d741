#pragma once

#include <functional>

namespace junco::cli {

using Command = std::function<void()>;

/// What the command line asks for, which may be to print the help. Throws UsageError.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace junco::cli
