#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "io/convert.hpp"
#include "junco/error.hpp"

namespace junco::cli {

/// Prints "subject: message" to standard error, with control characters escaped.
void tell(std::string_view subject, std::string_view message);

inline void keep_quiet(std::string_view, std::string_view) {}

/// `tell`, or what stands in for it.
using Teller = std::function<void(std::string_view subject, std::string_view message)>;

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs a whole program, and prints what it throws. Gives 0 on success, 1 for a bad model or input,
/// and 2 for a UsageError.
int exit_status_of(std::string_view program, const std::function<void()>& body);

/// Such as "12.3 ms".
std::string format_duration(double seconds);

/// Returns `body(notices)`. Its notices are printed, and they and its errors name `subject`.
template <class Body>
auto about(const std::string& subject, const Body& body, const Teller& teller = tell) {
  try {
    io::Notices notices;
    auto result = body(notices);
    for (const std::string& notice : notices) teller(subject, notice);
    return result;
  } catch (const BadInput& error) {
    throw BadInput(subject + ": " + error.what());
  }
}

}  // namespace junco::cli
