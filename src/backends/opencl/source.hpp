#pragma once

#include <map>
#include <string>

namespace junco::backends::opencl {

/// One kernel of a file in kernels/, and the values of its macros. Each is a program of its own, so
/// a model compiles only what it uses.
struct KernelSpec {
  std::string file;
  std::string name;
  std::map<std::string, int> macros = {};

  auto operator<=>(const KernelSpec&) const = default;
};

/// With all that it includes. It defines KERNEL_<name>, and VECTOR as 4 unless the spec does.
std::string source_of(const KernelSpec& spec);

}  // namespace junco::backends::opencl
