#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "junco/type.hpp"
#include "kernels/simd/isa.hpp"

// The one table of kernels, which feeds selection, tests and benchmarks. A kernel is a function of
// one struct of arguments, whose header holds the contract; families/ holds the code.

namespace junco::kernels {

struct Entry {
  const char* family;  ///< `Args::family`
  const char* variant;
  DType dtype;  ///< u8 stands for quantized bytes of either sign
  Isa isa;
  int lanes;      ///< the 32-bit elements in one vector
  int tile_rows;  ///< the rows or pixels that it works on at once
  void (*function)();
};

/// Such as "gemm.v2.float32.avx2".
std::string name_of(const Entry& entry);

/// Every kernel that this processor can run.
std::span<const Entry> kernel_table();

/// The kernel of the widest instruction set within `isa` that has one with at most `max_lanes`.
const Entry* find_entry(Isa isa, std::string_view family, std::string_view variant, DType dtype,
                        std::int64_t max_lanes);

template <class Args>
struct Kernel {
  const Entry* entry = nullptr;

  explicit operator bool() const { return entry != nullptr; }
  void operator()(const Args& args) const {
    reinterpret_cast<void (*)(const Args&)>(entry->function)(args);
  }
};

/// Converts to false if there is none.
template <class Args>
Kernel<Args> find_kernel(Isa isa, std::string_view variant, DType dtype,
                         std::int64_t max_lanes = INT64_MAX) {
  return {find_entry(isa, Args::family, variant, dtype, max_lanes)};
}

/// What each instruction set adds its kernels to.
struct Registry;
void add_entry(Registry& registry, const Entry& entry);

}  // namespace junco::kernels
