#pragma once

#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace armnn {

struct CheckLocation {
  CheckLocation(const char* function, const char* file, unsigned int line)
      : m_Function(function), m_File(file), m_Line(line) {}

  std::string FileLine() const {
    return " [" + std::string(m_File) + ":" + std::to_string(m_Line) + "]";
  }
  std::string AsString() const { return " at function " + std::string(m_Function) + FileLine(); }

  const char* m_Function;
  const char* m_File;
  unsigned int m_Line;
};

#define CHECK_LOCATION() armnn::CheckLocation(__func__, __FILE__, __LINE__)

class Exception : public std::exception {
 public:
  explicit Exception(std::string message) : message_(std::move(message)) {}
  explicit Exception(const std::string& message, const CheckLocation& location)
      : message_(message + location.AsString()) {}
  explicit Exception(const Exception& cause, const std::string& message,
                     const CheckLocation& location)
      : message_(cause.message_ + "\n" + message + location.AsString()) {}

  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JUNCO_ARMNN_EXCEPTION(Name, Base) \
  class Name : public Base {              \
   public:                                \
    using Base::Base;                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

JUNCO_ARMNN_EXCEPTION(BackendCapabilityException, Exception);
JUNCO_ARMNN_EXCEPTION(BackendUnavailableException, Exception);
JUNCO_ARMNN_EXCEPTION(BadOptionalAccessException, Exception);
JUNCO_ARMNN_EXCEPTION(ClRuntimeUnavailableException, BackendUnavailableException);
JUNCO_ARMNN_EXCEPTION(FileNotFoundException, Exception);
JUNCO_ARMNN_EXCEPTION(GraphValidationException, Exception);
JUNCO_ARMNN_EXCEPTION(InvalidArgumentException, Exception);
JUNCO_ARMNN_EXCEPTION(LayerValidationException, Exception);
JUNCO_ARMNN_EXCEPTION(MemoryExportException, Exception);
JUNCO_ARMNN_EXCEPTION(MemoryImportException, Exception);
JUNCO_ARMNN_EXCEPTION(MemoryValidationException, Exception);
JUNCO_ARMNN_EXCEPTION(NullPointerException, Exception);
JUNCO_ARMNN_EXCEPTION(ParseException, Exception);
JUNCO_ARMNN_EXCEPTION(PolymorphicDowncastException, Exception);
JUNCO_ARMNN_EXCEPTION(RuntimeException, Exception);
JUNCO_ARMNN_EXCEPTION(TimeoutException, Exception);

#undef JUNCO_ARMNN_EXCEPTION

class UnimplementedException : public Exception {
 public:
  using Exception::Exception;
  UnimplementedException() : Exception("this is not implemented") {}
};

template <class Thrown>
void ConditionalThrow(bool holds, const std::string& message = {}) {
  if (!holds) throw Thrown(message);
}

template <class Thrown, class T>
void ConditionalThrowIfNotEqual(const std::string& message, const T& a, const T& b) {
  if (a == b) return;
  std::ostringstream text;
  text << message << " : " << a << " != " << b;
  throw Thrown(text.str());
}

}  // namespace armnn

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMNN_THROW_MSG_IF_FALSE(condition, Thrown, message) \
  {                                                          \
    if (!(condition)) throw Thrown(message);                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define ARMNN_THROW_IF_FALSE(condition, Thrown) \
  ARMNN_THROW_MSG_IF_FALSE(condition, Thrown, #condition)
#define ARMNN_THROW_INVALIDARG_MSG_IF_FALSE(condition, message) \
  ARMNN_THROW_MSG_IF_FALSE(condition, armnn::InvalidArgumentException, message)
#define ARMNN_THROW_INVALIDARG_IF_FALSE(condition) \
  ARMNN_THROW_INVALIDARG_MSG_IF_FALSE(condition, #condition)
