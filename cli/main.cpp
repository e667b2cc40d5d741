#include <cerrno>
#include <cstdio>
#include <exception>
#include <new>
#include <system_error>

#include "arguments.hpp"
#include "messages.hpp"

int main(int argc, char** argv) {
  using junco::cli::tell;
  constexpr int bad_model_or_input = 1;
  constexpr int bad_usage = 2;
  try {
    junco::cli::parse_arguments(argc, argv)();
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return 0;
  } catch (const junco::cli::UsageError& error) {
    tell("junco", error.what());
    tell("junco", "add --help to see the options");
    return bad_usage;
  } catch (const std::bad_alloc&) {
    tell("junco", "out of memory");
  } catch (const std::exception& error) {
    tell("junco", error.what());
  }
  return bad_model_or_input;
}
