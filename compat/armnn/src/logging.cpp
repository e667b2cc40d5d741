#include "armnn/Logging.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>
#include <vector>

#include "armnn/Version.hpp"
#include "armnn/src/types.hpp"

namespace armnn {
namespace {

constexpr std::array severity_names = {"Trace", "Debug", "Info", "Warning", "Error", "Fatal"};

struct Channel {
  bool is_enabled = true;
  std::vector<std::shared_ptr<LogSink>> sinks;
};

std::mutex channels_mutex;

Channel& channel_of(LogSeverity severity) {
  static std::array<Channel, severity_names.size()> channels;
  return channels.at(static_cast<std::size_t>(severity));
}

/// Calls `body` with a severity's channel, which no other thread is then using.
template <class Body>
auto with_channel(LogSeverity severity, const Body& body) {
  const std::scoped_lock lock(channels_mutex);
  return body(channel_of(severity));
}

std::vector<LogSeverity> all_severities() {
  std::vector<LogSeverity> all(severity_names.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<LogSeverity>(i);
  return all;
}

}  // namespace

void detail::log(LogSeverity severity, const std::string& text) {
  const Channel copy = with_channel(severity, [](const Channel& channel) { return channel; });
  if (!copy.is_enabled) return;
  for (const auto& sink : copy.sinks) sink->Consume(LevelToString(severity) + ": " + text);
}

void detail::enable_log(LogSeverity severity, bool is_enabled) {
  with_channel(severity, [&](Channel& channel) { channel.is_enabled = is_enabled; });
}

void detail::add_sink(LogSeverity severity, std::shared_ptr<LogSink> sink) {
  check(sink != nullptr, "AddSink: the sink is null");
  with_channel(severity, [&](Channel& channel) { channel.sinks.push_back(std::move(sink)); });
}

void detail::remove_sinks(LogSeverity severity) {
  with_channel(severity, [](Channel& channel) { channel.sinks.clear(); });
}

std::string LevelToString(LogSeverity severity) {
  return severity_names.at(static_cast<std::size_t>(severity));
}

LogSeverity StringToLogLevel(std::string name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const LogSeverity severity : all_severities()) {
    if (std::ranges::equal(name, LevelToString(severity), {}, lower, lower)) return severity;
  }
  detail::fail("\"{}\" is not trace, debug, info, warning, error or fatal", name);
}

void SetLogFilter(LogSeverity least) {
  for (const LogSeverity severity : all_severities())
    detail::enable_log(severity, severity >= least);
}

void SetAllLoggingSinks(bool to_standard_output, bool /*to_debug_output*/, bool /*is_coloured*/) {
  for (const LogSeverity severity : all_severities()) {
    detail::remove_sinks(severity);
    if (to_standard_output) detail::add_sink(severity, std::make_shared<StandardOutputSink>());
  }
}

void ConfigureLogging(bool to_standard_output, bool to_debug_output, LogSeverity least) {
  SetAllLoggingSinks(to_standard_output, to_debug_output, false);
  SetLogFilter(least);
}

std::string GetVersion() { return ARMNN_VERSION; }

std::ostream& operator<<(std::ostream& stream, Status status) {
  return stream << GetStatusAsCString(status);
}

}  // namespace armnn
