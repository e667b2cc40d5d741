#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "armnn/IProfiler.hpp"
#include "armnn/Types.hpp"
#include "junco/profile.hpp"

namespace armnn::detail {

class Profiler final : public IProfiler {
 public:
  struct Step {
    junco::Profile::Step description;
    std::vector<double> microseconds;  ///< for each run that it was in

    /// Its backend and its nodes.
    std::string label() const;
  };

  explicit Profiler(ProfilingDetailsMethod details) : details_(details) {}

  void EnableProfiling(bool is_enabled) override { is_enabled_ = is_enabled; }
  bool IsProfilingEnabled() override { return is_enabled_; }
  void AnalyzeEventsAndWriteResults(std::ostream& stream) const override;
  void Print(std::ostream& stream) const override;

  /// Adds one run.
  void record(junco::Profile profile);

 private:
  ProfilingDetailsMethod details_;
  std::atomic<bool> is_enabled_ = false;
  mutable std::mutex mutex_;  // guards the rest
  std::vector<double> run_microseconds_;
  std::vector<Step> steps_;
};

}  // namespace armnn::detail
