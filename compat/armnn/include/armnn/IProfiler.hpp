#pragma once

#include <iostream>
#include <memory>
#include <vector>

namespace armnn {

/// Times the steps of a network's runs, while it is enabled.
class IProfiler {
 public:
  virtual ~IProfiler() = default;
  virtual void EnableProfiling(bool is_enabled) = 0;
  virtual bool IsProfilingEnabled() = 0;
  /// Writes a table.
  virtual void AnalyzeEventsAndWriteResults(std::ostream& stream) const = 0;
  /// Writes JSON.
  virtual void Print(std::ostream& stream) const = 0;
};

}  // namespace armnn
