#pragma once

#include <algorithm>
#include <cctype>
#include <memory>
#include <sstream>
#include <string>
#include <utility>

#include "armnn/Utils.hpp"

/// `ARMNN_LOG(warning) << ...` logs a line.
#define ARMNN_LOG(severity) armnn::ScopedRecord(armnn::detail::severities::severity)

namespace armnn {

class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void Consume(const std::string& line) = 0;
};

class StandardOutputSink : public LogSink {
 public:
  void Consume(const std::string& line) override { std::cout << line << std::endl; }
};

namespace detail {

namespace severities {
constexpr LogSeverity trace = LogSeverity::Trace;
constexpr LogSeverity debug = LogSeverity::Debug;
constexpr LogSeverity info = LogSeverity::Info;
constexpr LogSeverity warning = LogSeverity::Warning;
constexpr LogSeverity error = LogSeverity::Error;
constexpr LogSeverity fatal = LogSeverity::Fatal;
}  // namespace severities

void log(LogSeverity severity, const std::string& text);
void enable_log(LogSeverity severity, bool is_enabled);
void add_sink(LogSeverity severity, std::shared_ptr<LogSink> sink);
void remove_sinks(LogSeverity severity);

}  // namespace detail

/// Collects a line, and logs it when it goes.
class ScopedRecord {
 public:
  explicit ScopedRecord(LogSeverity severity) : severity_(severity) {}
  ScopedRecord(const ScopedRecord&) = delete;
  ScopedRecord& operator=(const ScopedRecord&) = delete;
  ~ScopedRecord() { detail::log(severity_, text_.str()); }

  template <class T>
  ScopedRecord& operator<<(const T& item) {
    text_ << item;
    return *this;
  }

 private:
  LogSeverity severity_;
  std::ostringstream text_;
};

/// Where the lines of one severity go.
template <LogSeverity severity>
class SimpleLogger {
 public:
  static SimpleLogger& Get() {
    static SimpleLogger logger;
    return logger;
  }
  void Enable(bool is_enabled = true) { detail::enable_log(severity, is_enabled); }
  void AddSink(std::shared_ptr<LogSink> sink) { detail::add_sink(severity, std::move(sink)); }
  void RemoveAllSinks() { detail::remove_sinks(severity); }
};

std::string LevelToString(LogSeverity severity);
/// Takes a name in any case, and throws InvalidArgumentException for an unknown one.
LogSeverity StringToLogLevel(std::string name);
void SetLogFilter(LogSeverity least);
void SetAllLoggingSinks(bool to_standard_output, bool to_debug_output, bool is_coloured);

}  // namespace armnn
