#include <new>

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
