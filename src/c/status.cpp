#include <mutex>
#include <new>
#include <set>

#include "c/handles.hpp"

namespace junco::c {
namespace {

thread_local std::string kept_message;
thread_local const char* last_error = "";

junco_status failing_with(junco_status status, const char* message) noexcept {
  try {
    kept_message = message;
    last_error = kept_message.c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  }
  return status;
}

/// A copy that lasts until the process ends.
const char* lasting(const std::string& name) {
  static std::mutex mutex;
  static auto* const names = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return names->insert(name).first->c_str();
}

}  // namespace

junco_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const FileError& error) {
    return failing_with(JUNCO_FILE_ERROR, error.what());
  } catch (const InvalidModel& error) {
    return failing_with(JUNCO_INVALID_MODEL, error.what());
  } catch (const Unsupported& error) {
    return failing_with(JUNCO_UNSUPPORTED, error.what());
  } catch (const BadInput& error) {
    return failing_with(JUNCO_BAD_INPUT, error.what());
  } catch (const Cancelled& error) {
    return failing_with(JUNCO_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return failing_with(JUNCO_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failing_with(JUNCO_OTHER_ERROR, error.what());
  } catch (...) {
    return failing_with(JUNCO_OTHER_ERROR, "an exception of an unknown type");
  }
}

}  // namespace junco::c

const char* junco_last_error() { return junco::c::last_error; }

const char* junco_version() { return JUNCO_VERSION; }

junco_status junco_load_plugin(const char* path, const char** name) {
  return junco::c::attempt([&] {
    const junco::Plugin plugin = junco::load_plugin(junco::c::required(path, "path"));
    if (name != nullptr) *name = junco::c::lasting(plugin.name);
  });
}

size_t junco_backend_count() {
  size_t count = 0;
  junco::c::attempt([&] { count = junco::backend_names().size(); });
  return count;
}

const char* junco_backend_name(size_t index) {
  const char* name = nullptr;
  junco::c::attempt([&] {
    const std::vector<std::string> names = junco::backend_names();
    if (index < names.size()) name = junco::c::lasting(names[index]);
  });
  return name;
}
