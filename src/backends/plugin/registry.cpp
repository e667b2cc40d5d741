#include "backends/plugin/registry.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/check.hpp"
#include "core/fork.hpp"
#include "core/printable.hpp"
#include "junco/options.hpp"
#include "junco/plugin_loader.hpp"
#include "platform/platform.hpp"

namespace junco::backends::plugin {
namespace {

struct Registry {
  struct Entry {
    const junco_plugin* plugin;
    std::string name;
    std::string path;
  };

  std::mutex mutex;
  std::vector<Entry> entries;
};

/// Never destroyed, since a model may still be made while the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

platform::Library open_library(const std::filesystem::path& path, const std::string& shown) {
  std::error_code error;
  const bool is_file = std::filesystem::is_regular_file(path, error);
  check<FileError>(is_file, "{}: cannot load the plug-in: {}", shown,
                   error ? error.message() : "it is not a file");
  try {
    // The system would search its own folders for a bare name.
    return platform::Library(std::filesystem::absolute(path).string());
  } catch (const std::runtime_error& refusal) {
    fail<FileError>("{}: cannot load the plug-in: {}", shown, printable(refusal.what()));
  }
}

const junco_plugin& entry_of(const platform::Library& library) {
  void* entry = library.find("junco_plugin_entry");
  check(entry != nullptr, "this is no plug-in of Junco's: it does not export junco_plugin_entry");
  const junco_plugin* plugin = reinterpret_cast<decltype(&junco_plugin_entry)>(entry)();
  check(plugin != nullptr, "junco_plugin_entry gives NULL");
  return *plugin;
}

bool is_valid_name(std::string_view name) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !name.empty() && name.size() <= 64 && name.find_first_not_of(letters) == name.npos;
}

void validate(const junco_plugin& plugin) {
  check<Unsupported>(plugin.version == JUNCO_PLUGIN_VERSION,
                     "the plug-in is for version {} of the interface, and Junco has version {}",
                     plugin.version, JUNCO_PLUGIN_VERSION);
  // A field that is added later may be read only if `size` covers it.
  constexpr std::size_t least_size = offsetof(junco_plugin, release) + sizeof plugin.release;
  check(plugin.size >= least_size, "the plug-in's size is {}, and must be at least {}", plugin.size,
        least_size);
  const std::string_view name = plugin.name != nullptr ? plugin.name : "";
  check(is_valid_name(name), "the plug-in's name \"{}\" is not 1 to 64 letters, digits, _ and -",
        printable(name));
  check(plugin.claim != nullptr && plugin.compile != nullptr && plugin.run != nullptr,
        "the plug-in \"{}\" lacks one of claim, compile and run", name);
  // Profiles show Junco's own copies as the work of "runtime". The others are the Arm NN facade's.
  constexpr std::array reserved = {"runtime", "CpuRef", "CpuAcc", "GpuAcc", "Unknown"};
  const bool is_built_in =
      std::ranges::count(backend_names(), name) > 0 && find_loaded(name) == nullptr;
  check(!is_built_in && std::count(reserved.begin(), reserved.end(), name) == 0,
        "the plug-in's name \"{}\" is one of Junco's", name);
}

void enter(const junco_plugin& plugin, const std::string& path) {
  auto& [mutex, entries] = registry();
  const ForkSafeLock lock(mutex);
  const auto other = std::ranges::find(entries, plugin.name, &Registry::Entry::name);
  if (other == entries.end()) return entries.push_back({&plugin, plugin.name, path});
  check(other->plugin == &plugin, "a plug-in named \"{}\" has been loaded already, from {}",
        plugin.name, other->path);
}

}  // namespace

std::vector<std::string> loaded_names() {
  auto& [mutex, entries] = registry();
  const ForkSafeLock lock(mutex);
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), &Registry::Entry::name);
  return names;
}

const junco_plugin* find_loaded(std::string_view name) {
  auto& [mutex, entries] = registry();
  const ForkSafeLock lock(mutex);
  const auto entry = std::ranges::find(entries, name, &Registry::Entry::name);
  return entry != entries.end() ? entry->plugin : nullptr;
}

}  // namespace junco::backends::plugin

junco::Plugin junco::load_plugin(const std::filesystem::path& path) {
  using namespace backends::plugin;
  check<FileError>(!path.empty(), "the plug-in's path is empty");
  const std::string shown = printable(path.string());
  const platform::Library library = open_library(path, shown);
  try {
    const junco_plugin& plugin = entry_of(library);
    validate(plugin);
    Plugin loaded = {plugin.name,
                     printable(plugin.description != nullptr ? plugin.description : "")};
    enter(plugin, shown);
    return loaded;
  } catch (const Error&) {
    library.close();  // or a corrected file at the same path would never be read
    rethrow_from(shown, false);
  }
}
