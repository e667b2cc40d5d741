#include "kernels/simd/isa.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include "platform/platform.hpp"
#endif

namespace junco::kernels {
namespace {

struct IsaInfo {
  Isa isa;
  std::string_view name;
  Isa extends;
};

constexpr std::array<IsaInfo, 8> isa_table = {{
    {Isa::portable, "portable", Isa::portable},
    {Isa::avx2, "avx2", Isa::portable},
    {Isa::avxvnni, "avxvnni", Isa::avx2},
    {Isa::avx512, "avx512", Isa::avx2},
    {Isa::avx512vnni, "avx512vnni", Isa::avx512},
    {Isa::neon, "neon", Isa::portable},
    {Isa::dotprod, "dotprod", Isa::neon},
    {Isa::i8mm, "i8mm", Isa::dotprod},
}};

const IsaInfo& info_of(Isa isa) { return isa_table[static_cast<std::size_t>(isa)]; }

#if defined(__x86_64__)

struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// Zeros for a leaf that the processor lacks.
Registers cpuid(unsigned leaf, unsigned subleaf) {
  Registers r;
  __get_cpuid_count(leaf, subleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
  return r;
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/// A bit for each register file that the operating system saves.
unsigned saved_state() {
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

std::vector<Isa> detect() {
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  constexpr unsigned avx512_bits = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;

  std::vector<Isa> isas = {Isa::portable};
  const Registers extended = cpuid(7, 0);
  if (!has_all(cpuid(1, 0).ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) ||
      !has_all(extended.ebx, bit_AVX2 | bit_BMI2) || !has_all(saved_state(), ymm_state)) {
    return isas;
  }
  isas.push_back(Isa::avx2);
  if (extended.eax >= 1 && has_all(cpuid(7, 1).eax, bit_AVXVNNI)) isas.push_back(Isa::avxvnni);
  if (has_all(extended.ebx, avx512_bits) && has_all(saved_state(), zmm_state)) {
    isas.push_back(Isa::avx512);
    if (has_all(extended.ecx, bit_AVX512VNNI)) isas.push_back(Isa::avx512vnni);
  }
  return isas;
}

bool detect(Extra extra) {
  switch (extra) {
    case Extra::byte_permutes: return has_all(cpuid(7, 0).ecx, bit_AVX512VBMI);
    case Extra::bfloat16: return cpuid(7, 0).eax >= 1 && has_all(cpuid(7, 1).eax, bit_AVX512BF16);
    default: return false;
  }
}

#elif defined(__aarch64__)

using platform::ArmFeature;
using platform::has_feature;

std::vector<Isa> detect() {
  std::vector<Isa> isas = {Isa::portable, Isa::neon};
  if (!has_feature(ArmFeature::dotprod)) return isas;
  isas.push_back(Isa::dotprod);
  if (has_feature(ArmFeature::i8mm)) isas.push_back(Isa::i8mm);
  return isas;
}

bool detect(Extra extra) {
  switch (extra) {
    case Extra::float16: return has_feature(ArmFeature::float16);
    case Extra::bfloat16: return has_feature(ArmFeature::bfloat16);
    default: return false;
  }
}

#else

std::vector<Isa> detect() { return {Isa::portable}; }
bool detect(Extra) { return false; }

#endif

}  // namespace

bool host_has(Extra extra) { return detect(extra); }

std::string_view name_of(Isa isa) { return info_of(isa).name; }

std::optional<Isa> isa_named(std::string_view name) {
  const auto* found = std::ranges::find(isa_table, name, &IsaInfo::name);
  return found == isa_table.end() ? std::nullopt : std::optional(found->isa);
}

const std::vector<Isa>& host_isas() {
  static const std::vector<Isa> isas = detect();
  return isas;
}

bool includes(Isa isa, Isa other) {
  return isa == other || (isa != Isa::portable && includes(info_of(isa).extends, other));
}

}  // namespace junco::kernels
