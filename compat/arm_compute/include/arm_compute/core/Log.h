#pragma once

#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "arm_compute/core/Error.h"
#include "support/Mutex.h"

// Loggers for a program's own messages. Junco reports through errors, and logs nothing.

namespace arm_compute {
namespace logging {

enum class LogLevel { VERBOSE, INFO, WARN, ERROR, OFF };

const std::string& string_from_log_level(LogLevel level);

/// Takes one line at a time, from any thread.
class Printer {
 public:
  virtual ~Printer() = default;
  void print(const std::string& line) {
    const std::lock_guard<Mutex> lock(mutex_);
    print_internal(line);
  }

 private:
  virtual void print_internal(const std::string& line) = 0;
  Mutex mutex_;
};

class StdPrinter final : public Printer {
  void print_internal(const std::string& line) override { std::cout << line << std::endl; }
};

class FilePrinter final : public Printer {
 public:
  /// Empties the file. Throws if it cannot be written.
  FilePrinter(const std::string& path) : file_(path) {
    ARM_COMPUTE_ERROR_ON_MSG(!file_, "cannot write " + path);
  }

 private:
  void print_internal(const std::string& line) override { file_ << line << std::endl; }
  std::ofstream file_;
};

using Printers = std::vector<std::shared_ptr<Printer>>;

/// Prints the messages of its level and above, as `[name][time][level]  message`.
class Logger {
 public:
  Logger(std::string name, LogLevel level, const Printers& printers = {});
  Logger(std::string name, LogLevel level, const std::shared_ptr<Printer>& printer)
      : Logger(std::move(name), level, Printers{printer}) {}

  void log(LogLevel level, const std::string& message);
  template <class First, class... Rest>
  void log(LogLevel level, const std::string& format, First first, Rest... rest) {
    log(level, detail::printed(format.c_str(), first, rest...));
  }

  void add_printer(std::shared_ptr<Printer> printer);
  void set_log_level(LogLevel level) { level_ = level; }
  LogLevel log_level() const { return level_; }
  std::string name() const { return name_; }

 private:
  std::string name_;
  LogLevel level_;
  Printers printers_;
};

class LoggerRegistry final {
 public:
  static LoggerRegistry& get();

  /// Does nothing if the name is taken or reserved.
  void create_logger(const std::string& name, LogLevel level = LogLevel::INFO,
                     const Printers& printers = {std::make_shared<StdPrinter>()});
  /// Those of CORE, RUNTIME and GRAPH that do not exist yet.
  void create_reserved_loggers(LogLevel level = LogLevel::INFO,
                               const Printers& printers = {std::make_shared<StdPrinter>()});
  void remove_logger(const std::string& name);
  /// Null if there is none.
  std::shared_ptr<Logger> logger(const std::string& name);

 private:
  void add(const std::string& name, LogLevel level, const Printers& printers);

  Mutex mutex_;
  std::map<std::string, std::shared_ptr<Logger>> loggers_;
};

}  // namespace logging
}  // namespace arm_compute

// The macros do nothing unless the program defines ARM_COMPUTE_LOGGING_ENABLED.
// NOLINTBEGIN(bugprone-macro-parentheses): `items` is a chain of `<<`.
#ifdef ARM_COMPUTE_LOGGING_ENABLED
#define ARM_COMPUTE_LOG_STREAM(name, level, items)                        \
  do {                                                                    \
    if (const auto junco_acl_logger =                                     \
            ::arm_compute::logging::LoggerRegistry::get().logger(name)) { \
      std::ostringstream junco_acl_text;                                  \
      junco_acl_text << items;                                            \
      junco_acl_logger->log(level, junco_acl_text.str());                 \
    }                                                                     \
  } while (false)
#define ARM_COMPUTE_CREATE_DEFAULT_CORE_LOGGER() \
  ::arm_compute::logging::LoggerRegistry::get().create_reserved_loggers()
#else
#define ARM_COMPUTE_LOG_STREAM(name, level, items) static_cast<void>(0)
#define ARM_COMPUTE_CREATE_DEFAULT_CORE_LOGGER() static_cast<void>(0)
#endif
#define ARM_COMPUTE_LOG_STREAM_CORE(level, items) \
  do {                                            \
    ARM_COMPUTE_CREATE_DEFAULT_CORE_LOGGER();     \
    ARM_COMPUTE_LOG_STREAM("CORE", level, items); \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)

#define ARM_COMPUTE_LOG_MSG(name, level, message) ARM_COMPUTE_LOG_STREAM(name, level, (message))
#define ARM_COMPUTE_LOG_MSG_WITH_FUNCNAME(name, level, message) \
  ARM_COMPUTE_LOG_STREAM(name, level, __func__ << " : " << (message))
#define ARM_COMPUTE_LOG_MSG_WITH_FORMAT(name, level, ...) \
  ARM_COMPUTE_LOG_MSG(name, level, ::arm_compute::detail::printed(__VA_ARGS__))
#define ARM_COMPUTE_LOG_MSG_CORE(level, message) ARM_COMPUTE_LOG_STREAM_CORE(level, (message))
#define ARM_COMPUTE_LOG_MSG_WITH_FORMAT_CORE(level, ...) \
  ARM_COMPUTE_LOG_MSG_CORE(level, ::arm_compute::detail::printed(__VA_ARGS__))
#define ARM_COMPUTE_LOG_INFO_MSG_CORE(message) \
  ARM_COMPUTE_LOG_MSG_CORE(::arm_compute::logging::LogLevel::INFO, message)
#define ARM_COMPUTE_LOG_INFO_MSG_WITH_FORMAT_CORE(...) \
  ARM_COMPUTE_LOG_MSG_WITH_FORMAT_CORE(::arm_compute::logging::LogLevel::INFO, __VA_ARGS__)
