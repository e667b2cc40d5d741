#pragma once

#include <istream>
#include <string>

#include "arm_compute/core/Types.h"

// Junco tunes by itself, and keeps what it finds and the programs that it compiles on disk. So
// nothing here has an effect, and no file is read or written.

namespace arm_compute {

enum class CLTunerMode { EXHAUSTIVE, NORMAL, RAPID };
enum class CLBackendType { Native, Clvk };
enum class CLGEMMKernelType { NATIVE, RESHAPED, RESHAPED_ONLY_RHS, RESHAPED_ONLY_RHS_MMUL };

/// In either case. Throws std::invalid_argument if no mode has that name.
CLTunerMode tuner_mode_from_name(const std::string& name);
std::istream& operator>>(std::istream& stream, CLTunerMode& mode);

class CLTuner {
 public:
  CLTuner(bool tunes_new_kernels = true) : tunes_new_kernels_(tunes_new_kernels) {}
  void set_tune_new_kernels(bool tunes) { tunes_new_kernels_ = tunes; }
  bool tune_new_kernels() const { return tunes_new_kernels_; }
  void set_tuner_mode(CLTunerMode) {}
  void load_from_file(const std::string&) {}
  /// Returns whether it wrote the file.
  bool save_to_file(const std::string&) const { return false; }

 private:
  bool tunes_new_kernels_;
};
using ICLTuner = CLTuner;

class CLGEMMHeuristicsHandle {
 public:
  /// Returns whether it read the file.
  bool reload_from_file(const std::string&) { return false; }
};

inline void save_program_cache_to_file(const std::string& = "cache.bin") {}
inline void restore_program_cache_from_file(const std::string& = "cache.bin") {}

}  // namespace arm_compute
