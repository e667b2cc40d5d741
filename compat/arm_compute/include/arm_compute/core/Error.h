#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>

namespace arm_compute {

enum class ErrorCode { OK, RUNTIME_ERROR, UNSUPPORTED_EXTENSION_USE };

/// Converts to true when all is well.
class Status {
 public:
  Status() = default;
  explicit Status(ErrorCode code, std::string description = " ")
      : code_(code), description_(std::move(description)) {}

  explicit operator bool() const noexcept { return code_ == ErrorCode::OK; }
  ErrorCode error_code() const { return code_; }
  std::string error_description() const { return description_; }
  void throw_if_error() const {
    if (!*this) throw std::runtime_error(description_);
  }

 private:
  ErrorCode code_ = ErrorCode::OK;
  std::string description_ = " ";
};

inline Status create_error(ErrorCode code, std::string message) {
  return Status(code, std::move(message));
}

inline Status create_error_msg(ErrorCode code, const char* function, const char* file, int line,
                               const std::string& message) {
  return Status(code, std::string("in ") + function + " " + file + ":" + std::to_string(line) +
                          ": " + message);
}

[[noreturn]] inline void throw_error(const Status& status) {
  throw std::runtime_error(status.error_description());
}

template <class... Ts>
void ignore_unused(Ts&&...) {}

namespace detail {

template <class... Ts>
std::string printed(const char* format, Ts... arguments) {
  std::string text(
      static_cast<size_t>(std::max(std::snprintf(nullptr, 0, format, arguments...), 0)), ' ');
  std::snprintf(&text[0], text.size() + 1, format, arguments...);
  return text;
}

inline std::string printed(const char* text) { return text; }

inline bool has_null(std::initializer_list<const void*> pointers) {
  return std::find(pointers.begin(), pointers.end(), nullptr) != pointers.end();
}

}  // namespace detail
}  // namespace arm_compute

// All of these are active in every kind of build.

#define ARM_COMPUTE_UNUSED(...) ::arm_compute::ignore_unused(__VA_ARGS__)
#define ARM_COMPUTE_CREATE_ERROR(code, message) \
  ::arm_compute::create_error_msg(code, __func__, __FILE__, __LINE__, message)
#define JUNCO_ACL_FAILURE(message) \
  ARM_COMPUTE_CREATE_ERROR(::arm_compute::ErrorCode::RUNTIME_ERROR, message)

#define ARM_COMPUTE_THROW(exception) throw(exception)
#define ARM_COMPUTE_ERROR(message) ::arm_compute::throw_error(JUNCO_ACL_FAILURE(message))
#define ARM_COMPUTE_ERROR_VAR(...) ARM_COMPUTE_ERROR(::arm_compute::detail::printed(__VA_ARGS__))
#define ARM_COMPUTE_ERROR_ON_MSG(condition, message) \
  do {                                               \
    if (condition) ARM_COMPUTE_ERROR(message);       \
  } while (false)
#define ARM_COMPUTE_ERROR_ON_MSG_VAR(condition, ...) \
  ARM_COMPUTE_ERROR_ON_MSG(condition, ::arm_compute::detail::printed(__VA_ARGS__))
#define ARM_COMPUTE_ERROR_ON(condition) ARM_COMPUTE_ERROR_ON_MSG(condition, #condition)
#define ARM_COMPUTE_ERROR_ON_NULLPTR(...) \
  ARM_COMPUTE_ERROR_ON_MSG(::arm_compute::detail::has_null({__VA_ARGS__}), "a pointer is null")
#define ARM_COMPUTE_EXIT_ON_MSG ARM_COMPUTE_ERROR_ON_MSG
#define ARM_COMPUTE_EXIT_ON_MSG_VAR ARM_COMPUTE_ERROR_ON_MSG_VAR
#define ARM_COMPUTE_ERROR_THROW_ON(status) (status).throw_if_error()
#define ARM_COMPUTE_THROW_ON_ERROR ARM_COMPUTE_ERROR_THROW_ON

#define ARM_COMPUTE_RETURN_ON_ERROR(status)            \
  do {                                                 \
    ::arm_compute::Status junco_acl_status = (status); \
    if (!junco_acl_status) return junco_acl_status;    \
  } while (false)
#define ARM_COMPUTE_RETURN_ERROR_MSG(message) return JUNCO_ACL_FAILURE(message)
#define ARM_COMPUTE_RETURN_ERROR_ON_MSG(condition, message) \
  do {                                                      \
    if (condition) ARM_COMPUTE_RETURN_ERROR_MSG(message);   \
  } while (false)
#define ARM_COMPUTE_RETURN_ERROR_ON_MSG_VAR(condition, ...) \
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(condition, ::arm_compute::detail::printed(__VA_ARGS__))
#define ARM_COMPUTE_RETURN_ERROR_ON(condition) \
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(condition, #condition)
#define ARM_COMPUTE_RETURN_ERROR_ON_NULLPTR(...)                                  \
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(::arm_compute::detail::has_null({__VA_ARGS__}), \
                                  "a pointer is null")
