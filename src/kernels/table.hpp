#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "junco/type.hpp"
#include "kernels/descriptors.hpp"
#include "kernels/simd/isa.hpp"

// The one table of kernels, which serves selection, tests and benchmarks. A kernel is a function of
// one struct of arguments, whose header holds the contract; families/ holds the code.

namespace junco::kernels {

/// What tells a kernel from the others of its family: its function's name, or a descriptor.
using Variant = std::variant<std::string_view, GemmDescriptor, DepthwiseDescriptor,
                             WinogradDescriptor, ScaledProductDescriptor>;

/// A function that was compiled for one instruction set.
struct Code {
  const char* family;  ///< `Args::family`
  DType dtype;         ///< u8 stands for quantized bytes of either sign
  Isa isa;
  int lanes;      ///< the 32-bit elements in one vector
  int tile_rows;  ///< the rows that it works on at once, unless a descriptor says
  void (*function)();
};

struct Entry : Code {
  Variant variant;
};

/// Such as "map.gelu.float32.avx2". A descriptor reads:
///
///   gemm.6x16c1             6 rows by 16 columns, and 1 element of depth in a chunk
///   depthwise.3x3s1p2       a 3x3 filter at a stride of 1, with 2 pixels merged
///   winograd_input.4x4_3x3  4x4 outputs of a 3x3 filter
std::string name_of(const Entry& entry);

/// Every kernel that this processor can run.
std::span<const Entry> kernel_table();

/// Those of one name, or with no name those that have descriptors. The widest instruction set's
/// come first.
std::span<const Entry> find_entries(std::string_view family, DType dtype, std::string_view name);

template <class Args>
struct Kernel {
  const Entry* entry = nullptr;

  explicit operator bool() const { return entry != nullptr; }
  const auto& descriptor() const { return std::get<typename Args::Descriptor>(entry->variant); }
  void operator()(const Args& args) const {
    reinterpret_cast<void (*)(const Args&)>(entry->function)(args);
  }
};

/// The kernel of the widest instruction set within `isa` that has one with at most `max_lanes`.
/// Converts to false if there is none.
template <class Args>
Kernel<Args> find_kernel(Isa isa, std::string_view name, DType dtype,
                         std::int64_t max_lanes = INT64_MAX) {
  for (const Entry& entry : find_entries(Args::family, dtype, name)) {
    if (includes(isa, entry.isa) && entry.lanes <= max_lanes) return {&entry};
  }
  return {};
}

/// Likewise, among the kernels for which `suits(descriptor)` holds.
template <class Args, class Suits>
Kernel<Args> select_kernel(Isa isa, const Suits& suits, DType dtype,
                           std::int64_t max_lanes = INT64_MAX) {
  for (const Entry& entry : find_entries(Args::family, dtype, {})) {
    const Kernel<Args> kernel{&entry};
    if (suits(kernel.descriptor()) && includes(isa, entry.isa) && entry.lanes <= max_lanes) {
      return kernel;
    }
  }
  return {};
}

/// A family's kernels with descriptors, from the widest instruction set within `isa` that has any.
std::span<const Entry> widest_entries(Isa isa, std::string_view family, DType dtype);

/// What each instruction set adds its kernels to. These make the Variant, since the code of an
/// instruction set must use no template of the standard library.
struct Registry;
void add_entry(Registry& registry, const Code& code, const char* name);
void add_entry(Registry& registry, const Code& code, GemmDescriptor descriptor);
void add_entry(Registry& registry, const Code& code, DepthwiseDescriptor descriptor);
void add_entry(Registry& registry, const Code& code, WinogradDescriptor descriptor);
void add_entry(Registry& registry, const Code& code, ScaledProductDescriptor descriptor);

}  // namespace junco::kernels
