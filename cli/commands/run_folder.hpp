#pragma once

#include "input/inputs.hpp"

namespace junco::cli {

using Paths = std::vector<std::filesystem::path>;

/// The inputs in or below a folder, in order. These are not among them: the files in `read`, such
/// as the model and the labels, and tables of results. Throws BadInput if none is left.
Paths files_in(const std::filesystem::path& folder, const ReadFiles& read);

/// Runs once with each of `paths` for `requests[folder]`, and writes a table row by row. A bad file
/// is reported and the rest are done; this then throws BadInput.
void run_folder(const ModelFile& file, const RunArguments& arguments, Format format,
                std::vector<Request> requests, std::size_t folder, const Paths& paths);

}  // namespace junco::cli
