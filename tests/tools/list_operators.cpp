// Prints docs/operators.md, from the readers' tables.

#include <algorithm>
#include <exception>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "formats/onnx/operation.hpp"
#include "formats/tflite/operation.hpp"

namespace junco::formats {
namespace {

using Names = std::set<std::string>;

constexpr std::size_t line_width = 120;

/// Such as "`a`, `b`", broken into lines of at most `width`.
std::string listed(const Names& names, std::size_t width = line_width) {
  std::string text;
  std::size_t line_start = 0;
  for (const std::string& name : names) {
    const std::string quoted = '`' + name + '`';
    if (!text.empty()) {
      const bool fits = text.size() - line_start + quoted.size() + 3 <= width;
      text += fits ? ", " : ",\n";
      if (!fits) line_start = text.size();
    }
    text += quoted;
  }
  return text;
}

struct OnnxOperator {
  int since = std::numeric_limits<int>::max();
  Names attributes;
};

void print_onnx() {
  std::map<std::string_view, std::map<std::string_view, OnnxOperator>> domains;
  for (const onnx::Converter& converter : onnx::all_converters()) {
    const std::string_view type = converter.op_type;
    const std::size_t dot = type.rfind('.');
    OnnxOperator& op = dot == std::string_view::npos
                           ? domains[""][type]
                           : domains[type.substr(0, dot)][type.substr(dot + 1)];
    op.since = std::min(op.since, converter.since);
    std::istringstream words{std::string(converter.attributes)};
    for (std::string word; words >> word;) op.attributes.insert(word);
  }

  std::cout << "\n## ONNX\n\n"
               "An operator is read in the opset shown and in every later one. An attribute that "
               "is not listed is refused.\n";
  for (const auto& [domain, operators] : domains) {
    std::cout << fmt::format("\n### {} ({} operators)\n\n",
                             domain.empty() ? "Default domain" : domain, operators.size())
              << "| Operator | From opset | Attributes |\n|---|---|---|\n";
    for (const auto& [name, op] : operators) {
      std::cout << fmt::format("| `{}` | {} | {} |\n", name, op.since,
                               listed(op.attributes, std::string::npos));
    }
  }
}

void print_tflite() {
  namespace schema = tflite::schema;
  Names builtins;
  Names custom;
  for (const tflite::Converter& converter : tflite::all_converters()) {
    if (converter.builtin == schema::Builtin::CUSTOM) {
      custom.emplace(converter.custom_name);
    } else {
      builtins.emplace(schema::EnumNameBuiltin(converter.builtin));
    }
  }
  Names refused;
  for (const schema::Builtin builtin : schema::EnumValuesBuiltin()) {
    const bool is_operator = builtin != schema::Builtin::CUSTOM &&
                             builtin != schema::Builtin::PLACEHOLDER_FOR_GREATER_OP_CODES;
    const std::string name = schema::EnumNameBuiltin(builtin);
    if (is_operator && !builtins.contains(name)) refused.insert(name);
  }

  std::cout << "\n## TFLite\n";
  for (const auto& [title, names] : {std::pair("Builtins", builtins),
                                     {"Custom operators", custom},
                                     {"Builtins that are refused", refused}}) {
    std::cout << fmt::format("\n### {} ({})\n\n{}\n", title, names.size(), listed(names));
  }
}

}  // namespace
}  // namespace junco::formats

int main() {
  std::cout << "# Operators in model files\n\n"
               "These are the operators that the readers accept. [ONNX models](onnx.md) and "
               "[TFLite models](tflite.md) give the limits\non their types and options. "
               "The page is generated from the readers' tables:\n\n"
               "    build/tests/list_operators > docs/operators.md\n";
  try {
    junco::formats::print_onnx();
    junco::formats::print_tflite();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
