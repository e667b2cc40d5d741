#include "armnn/src/dynamic_backends.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "armnn/Logging.hpp"
#include "junco/error.hpp"
#include "junco/plugin_loader.hpp"

namespace armnn::detail {
namespace {

std::mutex refusals_mutex;
std::string last_refusals;

/// Such as Acme_Npu_backend.so, or Acme_Npu_backend.so.1.2.
bool is_named_as_backend(std::string_view name) {
  constexpr std::string_view ending = "_backend.so";
  const std::size_t at = name.rfind(ending);
  if (at == std::string_view::npos) return false;
  const std::string_view version = name.substr(at + ending.size());
  return version.empty() || (version.starts_with('.') &&
                             version.find_first_not_of(".0123456789") == std::string_view::npos);
}

/// In the order of their names.
std::set<std::filesystem::path> backend_files(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) return {path};
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (is_named_as_backend(entry.path().filename().string())) files.insert(entry.path());
  }
  return files;
}

/// Gives the reasons for what it could not load.
std::vector<std::string> load_each(const std::string& path) try {
  const std::set<std::filesystem::path> files = backend_files(path);
  if (files.empty()) return {path + ": no file there is named like VENDOR_NAME_backend.so"};
  std::vector<std::string> refusals;
  for (const std::filesystem::path& file : files) {
    try {
      junco::load_plugin(file);
    } catch (const junco::Error& error) {
      refusals.emplace_back(error.what());
    }
  }
  return refusals;
} catch (const std::filesystem::filesystem_error& error) {
  return {path + ": " + error.code().message()};
}

}  // namespace

void load_dynamic_backends(const std::string& path) {
  if (path.empty()) return;
  std::string refusals;
  for (const std::string& refusal : load_each(path)) {
    ARMNN_LOG(warning) << refusal;
    refusals += "; " + refusal;
  }
  const std::scoped_lock lock(refusals_mutex);
  last_refusals = std::move(refusals);
}

std::string dynamic_backend_refusals() {
  const std::scoped_lock lock(refusals_mutex);
  return last_refusals;
}

}  // namespace armnn::detail
