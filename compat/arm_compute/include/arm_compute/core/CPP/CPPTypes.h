#pragma once

#include <cstdint>
#include <memory>

#include "arm_compute/core/Error.h"

namespace arm_compute {

// clang-format off
enum class CPUModel {
  GENERIC, GENERIC_FP16, GENERIC_FP16_DOT, A53, A55r0, A55r1, A35, A73, A76, A510, X1, V1, A64FX, N1
};
// clang-format on

/// What Junco's kernels use of the processor. F16 and BFLOAT16 tensors work whatever it says.
class CPUInfo final {
 public:
  static CPUInfo& get();
  CPUInfo(const CPUInfo&) = delete;
  CPUInfo& operator=(const CPUInfo&) = delete;

  bool has_fp16() const { return has_fp16_; }
  bool has_bf16() const { return has_bf16_; }
  bool has_dotprod() const { return has_dotprod_; }
  bool has_i8mm() const { return has_i8mm_; }

  // Junco has no kernels for these.
  bool has_fhm() const { return false; }
  bool has_sve() const { return false; }
  bool has_sve2() const { return false; }
  bool has_svebf16() const { return false; }
  bool has_svef32mm() const { return false; }
  bool has_svei8mm() const { return false; }
  bool has_sme() const { return false; }
  bool has_sme2() const { return false; }
  uint64_t get_sme2_vector_length_in_bytes() const { return 0; }
  uint64_t get_sme2_vector_length_in_bits() const { return 0; }

  /// One of the three GENERIC models.
  CPUModel get_cpu_model(unsigned int /*core*/ = 0) const {
    if (!has_fp16_) return CPUModel::GENERIC;
    return has_dotprod_ ? CPUModel::GENERIC_FP16_DOT : CPUModel::GENERIC_FP16;
  }
  unsigned int get_cpu_num() const { return cores_; }
  /// Those that the process may keep busy, less any slow ones that would add little.
  unsigned int get_cpu_num_excluding_little() const { return useful_cores_; }
  // In bytes. They are nominal, as Compute Library's are.
  unsigned int get_L1_cache_size() const { return 32 << 10; }
  unsigned int get_L2_cache_size() const { return 256 << 10; }

 private:
  CPUInfo();

  bool has_fp16_, has_bf16_, has_dotprod_, has_i8mm_;
  unsigned int cores_, useful_cores_;
};

/// Tells a workload which of a scheduler's threads it is on.
struct ThreadInfo {
  int thread_id = 0;
  int num_threads = 1;
  const CPUInfo* cpu_info = nullptr;
};

}  // namespace arm_compute
