#include "inspect/symbol_names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ops/dispatch.hpp"

namespace junco::inspect {
namespace {

using ir::ShapeProgram;

/// In parentheses, if it has a sign among `operators`.
std::string grouped(const std::string& text, const char* operators) {
  return text.find_first_of(operators) == std::string::npos ? text : '(' + text + ')';
}

std::int64_t count_symbols(const ShapeProgram::Call& call) {
  std::int64_t count = 0;
  for (const TensorType& result : call.results) {
    count += call.gives == ShapeProgram::Call::Gives::dims
                 ? std::ranges::count(result.shape, Shape::unknown)
                 : result.shape.elements();
  }
  return count;
}

}  // namespace

SymbolNames::SymbolNames(const ShapeProgram& program, const std::vector<NamedInput>& inputs,
                         int& next_number) {
  for (const ShapeProgram::Instruction& instruction : program.instructions) {
    if (const auto* dim = std::get_if<ShapeProgram::ReadDim>(&instruction)) {
      names_.push_back(inputs[dim->input].extents[dim->axis]);
    } else if (const auto* element = std::get_if<ShapeProgram::ReadElement>(&instruction)) {
      const auto& [name, extents] = inputs[element->input];
      names_.push_back(extents.empty() ? name : fmt::format("{}[{}]", name, element->index));
    } else if (const auto* divide = std::get_if<ShapeProgram::Divide>(&instruction)) {
      names_.push_back(grouped(to_string(divide->dividend), "+-") + '/' +
                       grouped(to_string(divide->divisor), "+-*/"));
    } else if (const auto* call = std::get_if<ShapeProgram::Call>(&instruction)) {
      for (std::int64_t i = count_symbols(*call); i > 0; --i) {
        names_.push_back(fmt::format("{}#{}", ops::label(call->op), next_number++));
      }
    }
  }
}

// A polynomial is `symbol * multiple + rest`, where the rest lacks that symbol.
void SymbolNames::add_terms(const ir::Dim& dim, const std::string& factors,
                            std::string& text) const {
  if (!dim.is_constant()) {
    const int symbol = dim.symbols().front();
    const ir::Dim rest = dim.with_symbol_as(symbol, 0);
    add_terms(*divide_exactly(dim - rest, ir::Dim::symbol(symbol)),
              factors + '*' + grouped(names_[symbol], "+-/"), text);
    return add_terms(rest, factors, text);
  }
  if (dim == 0) return;
  const std::string term = fmt::format("{:+}{}", dim.value(), factors);
  text += term.substr(1).starts_with("1*") ? term[0] + term.substr(3) : term;
}

std::string SymbolNames::to_string(const ir::Dim& dim) const {
  if (dim.is_constant()) return std::to_string(dim.value());
  if (const int symbol = dim.symbols().front(); dim == ir::Dim::symbol(symbol)) {
    return names_[symbol];
  }
  std::string text;
  add_terms(dim, "", text);
  return text.starts_with('+') ? text.substr(1) : text;
}

}  // namespace junco::inspect
