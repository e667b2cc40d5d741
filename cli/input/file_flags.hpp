#pragma once

#include "commands/commands.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace junco::cli {

/// The flags that say how to read tables, sound and images.
void add_file_flags(CLI::App& app, InputArguments& inputs);

}  // namespace junco::cli
