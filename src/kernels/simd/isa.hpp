#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace junco::kernels {

/// The instruction sets that kernels are compiled for, each architecture's from the slowest to the
/// fastest.
enum class Isa { portable, avx2, avxvnni, avx512, avx512vnni, neon, dotprod, i8mm };

/// What some processors with an instruction set have, and others lack. A kernel that needs one is
/// left out of the table where it is missing.
enum class Extra {
  byte_permutes,  ///< AVX-512 VBMI
  float16,        ///< arithmetic, on Arm
  bfloat16,       ///< dot products
};

std::string_view name_of(Isa isa);
std::optional<Isa> isa_named(std::string_view name);

/// Those that this processor and its operating system can run, in order.
const std::vector<Isa>& host_isas();

bool host_has(Extra extra);

/// Whether a processor with `isa` always has `other`.
bool includes(Isa isa, Isa other);

}  // namespace junco::kernels
