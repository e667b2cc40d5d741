#include "backends/opencl/source.hpp"

#include <algorithm>
#include <string_view>

#include "core/check.hpp"
#include "junco/ops/names.hpp"

namespace junco::backends::opencl {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr File files[] = {
#include "sources.inc"
};

/// OpenCL 1.2 includes only from the file system, so this does it.
std::string with_includes(std::string_view name) {
  constexpr std::string_view directive = "#include \"";
  std::string_view rest = std::ranges::find(files, name, &File::name)->text;
  std::string text;
  for (std::size_t at = 0; (at = rest.find(directive)) != std::string_view::npos;) {
    text += rest.substr(0, at);
    rest.remove_prefix(at + directive.size());
    text += with_includes(rest.substr(0, rest.find('"')));
    rest.remove_prefix(rest.find('"') + 1);
  }
  return text.append(rest);
}

template <class Enum>
std::string define_each(const char* prefix) {
  std::string text;
  int value = 0;
  for (const char* name : names_of(Enum{})) {
    text += fmt::format("#define {}_{} {}\n", prefix, name, value++);
  }
  return text;
}

std::string make_prelude() {
  std::string text = define_each<UnaryKind>("UNARY") + define_each<BinaryKind>("BINARY") +
                     define_each<Comparison>("COMPARISON") + define_each<Rounding>("ROUNDING") +
                     define_each<ReduceKind>("REDUCE") + define_each<Combine>("COMBINE") +
                     define_each<OutOfRange>("OUT_OF_RANGE");
  for (int type = 0; type <= static_cast<int>(DType::boolean); ++type) {
    text += fmt::format("#define TYPE_{} {}\n", static_cast<DType>(type), type);
  }
  return text + with_includes("params.h") + with_includes("common.cl");
}

}  // namespace

std::string source_of(const KernelSpec& spec) {
  static const std::string prelude = make_prelude();
  std::map<std::string, int> macros = spec.macros;
  macros.insert({{"KERNEL_" + spec.name, 1}, {"VECTOR", 4}, {"FUNCTION", 0}});
  std::string text;
  for (const auto& [name, value] : macros) text += fmt::format("#define {} {}\n", name, value);
  return text + prelude + with_includes(spec.file + ".cl");
}

}  // namespace junco::backends::opencl
