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

/// `isa`, then each set that it includes, down to `portable`.
std::vector<Isa> isas_within(Isa isa);

}  // namespace junco::kernels
