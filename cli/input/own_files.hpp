#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Keeps a command from writing over what it reads, or over what it has just written.

namespace junco::cli {

/// A file that a command is going to write.
struct Destination {
  std::string_view flag;
  /// Empty if the flag was not given.
  std::filesystem::path path;
};

/// What a command reads.
struct ReadFiles {
  std::filesystem::path model;
  std::vector<std::filesystem::path> inputs;
  /// The files of the model's external data, if they have been found already.
  std::optional<std::vector<std::filesystem::path>> model_data = {};

  /// Also the files that hold their external data.
  std::vector<std::filesystem::path> all() const;
};

/// For before any work is done. Throws UsageError if a destination is a file that is read, or is
/// another destination, by any spelling or link. Throws FileError if one cannot be written.
void check_destinations(std::span<const Destination> destinations, const ReadFiles& read);

}  // namespace junco::cli
