#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/chrono.h>

#include "arm_compute/core/Log.h"

namespace arm_compute::logging {
namespace {

constexpr std::array<const char*, 3> reserved_loggers = {"CORE", "RUNTIME", "GRAPH"};

}  // namespace

Logger::Logger(std::string name, LogLevel level, const Printers& printers)
    : name_(std::move(name)), level_(level) {
  for (const auto& printer : printers) add_printer(printer);
}

void Logger::add_printer(std::shared_ptr<Printer> printer) {
  ARM_COMPUTE_ERROR_ON_NULLPTR(printer.get());
  printers_.push_back(std::move(printer));
}

void Logger::log(LogLevel level, const std::string& message) {
  if (level < level_) return;
  const std::string line =
      fmt::format(" [{}][{:%d-%m-%Y %I:%M:%S}][{}]  {}", name_, fmt::localtime(std::time(nullptr)),
                  string_from_log_level(level), message);
  for (const auto& printer : printers_) printer->print(line);
}

LoggerRegistry& LoggerRegistry::get() {
  static LoggerRegistry registry;
  return registry;
}

void LoggerRegistry::add(const std::string& name, LogLevel level, const Printers& printers) {
  const std::scoped_lock lock(mutex_);
  loggers_.emplace(name, std::make_shared<Logger>(name, level, printers));
}

void LoggerRegistry::create_logger(const std::string& name, LogLevel level,
                                   const Printers& printers) {
  if (std::count(reserved_loggers.begin(), reserved_loggers.end(), name) == 0) {
    add(name, level, printers);
  }
}

void LoggerRegistry::create_reserved_loggers(LogLevel level, const Printers& printers) {
  for (const char* name : reserved_loggers) add(name, level, printers);
}

void LoggerRegistry::remove_logger(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  loggers_.erase(name);
}

std::shared_ptr<Logger> LoggerRegistry::logger(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = loggers_.find(name);
  return found != loggers_.end() ? found->second : nullptr;
}

}  // namespace arm_compute::logging
