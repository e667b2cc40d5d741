#pragma once

#include <filesystem>
#include <string>

#include "junco/export.hpp"

namespace junco {

/// A backend from a shared library that implements junco/plugin.h.
struct Plugin {
  std::string name;  ///< for `Options::backends`
  std::string description;
};

/// Adds a backend to `backend_names()`, until the process ends. This runs the library's code, so it
/// must be one that you trust. No folder is searched, and loading a file again does nothing.
///
/// Throws FileError if the file cannot be loaded, Unsupported if it is for another version of the
/// interface, and BadInput if it is no valid plug-in or another backend has its name.
JUNCO_API Plugin load_plugin(const std::filesystem::path& path);

}  // namespace junco
