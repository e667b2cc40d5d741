#pragma once

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "messages.hpp"

namespace junco::cli {

/// False if it has printed the help instead. Throws UsageError.
inline bool parse_or_help(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace junco::cli
