#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "input/ports.hpp"
#include "io/input_file.hpp"

namespace junco::cli {

/// What is given for one port, and the file that it came from.
struct Source {
  std::string path;
  std::variant<Tensor, io::Image, io::Audio, io::Table, io::Raw> content;
};

/// Reads the files, and gives a source for each port that has one. Throws BadInput if a port has
/// two, if a file has no port, or if `needs_all` and a port has none.
std::vector<std::optional<Source>> read_sources(const Ports& ports,
                                                const std::vector<Request>& requests,
                                                bool needs_all, const io::Limits& limits);

/// Likewise, but a port may have several, one for each turn. The files of one list, such as a
/// folder's, are all for the same ports.
std::vector<std::vector<Source>> read_sources_in_turn(
    const Ports& ports, const std::vector<std::vector<Request>>& lists, const io::Limits& limits);

}  // namespace junco::cli
