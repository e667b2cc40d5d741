#include "input/own_files.hpp"

#include <fmt/core.h>

#include "io/data_files.hpp"
#include "io/output_file.hpp"
#include "messages.hpp"

namespace junco::cli {
namespace {

namespace fs = std::filesystem;

void check_is_not_read(const Destination& destination, const ReadFiles& read) {
  // Finding the external data means parsing the model, which a new file can do without.
  if (std::error_code ignored; !fs::is_regular_file(destination.path, ignored)) return;
  for (const fs::path& file : read.all()) {
    if (!io::are_one_file(destination.path, file)) continue;
    throw UsageError(
        fmt::format("{} would replace {}, which this command reads; choose another name",
                    destination.flag, file.string()));
  }
}

}  // namespace

std::vector<fs::path> ReadFiles::all() const {
  std::vector<fs::path> files = model_data ? *model_data : io::data_files_of_model(model);
  files.push_back(model);
  for (const fs::path& input : inputs) {
    const std::vector<fs::path> data = io::data_files_of_input(input);
    files.insert(files.end(), data.begin(), data.end());
    files.push_back(input);
  }
  return files;
}

void check_destinations(std::span<const Destination> destinations, const ReadFiles& read) {
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    const auto& [flag, path] = destinations[i];
    if (path.empty()) continue;
    check_is_not_read(destinations[i], read);
    io::check_output(path);
    for (const Destination& earlier : destinations.first(i)) {
      if (!io::are_one_file(path, earlier.path)) continue;
      throw UsageError(fmt::format("{} {} and {} {} are one file; each needs its own", earlier.flag,
                                   earlier.path.string(), flag, path.string()));
    }
  }
}

}  // namespace junco::cli
