#pragma once

#include <functional>
#include <stdexcept>

namespace junco::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Command = std::function<void()>;

/// What the command line asks for, which may be to print the help. Throws UsageError.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace junco::cli
