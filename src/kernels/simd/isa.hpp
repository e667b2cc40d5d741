#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace junco::kernels {

/// The instruction sets that kernels are compiled for, from the slowest to the fastest.
enum class Isa { portable, avx2, avxvnni, avx512, avx512vnni };

std::string_view name_of(Isa isa);
std::optional<Isa> isa_named(std::string_view name);

/// Those that this processor and its operating system can run, in order.
const std::vector<Isa>& host_isas();

/// Whether the processor has AVX-512 VBMI, which a few of those with AVX-512 VNNI lack.
bool has_byte_permutes();

/// Whether a processor with `isa` always has `other`.
bool includes(Isa isa, Isa other);

}  // namespace junco::kernels
