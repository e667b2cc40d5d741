#pragma once

#include "inputs.hpp"

namespace junco::cli {

/// Runs once for each file in or below the folder that `requests[folder]` names, and writes a
/// table. A bad file is reported and the rest are done; this then throws BadInput.
void run_folder(const ModelFile& file, const RunArguments& arguments, Format format,
                std::vector<Request> requests, std::size_t folder);

}  // namespace junco::cli
