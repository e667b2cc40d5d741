#include "formats/einsum.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "formats/onnx/heads.hpp"

// A letter's label is its code. The axes of an ellipsis have negative ones, ending with -1.

namespace junco::formats::onnx {
namespace {

constexpr std::string_view ellipsis = "...";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

Ints labels_of(std::string_view term, std::int64_t hidden_axes) {
  const std::size_t dots = term.find(ellipsis);
  Ints labels;
  for (std::size_t i = 0; i < term.size(); ++i) {
    if (i == dots) {
      for (std::int64_t label = -hidden_axes; label < 0; ++label) labels.push_back(label);
      i += ellipsis.size() - 1;
    } else {
      check(is_letter(term[i]), "the term \"{}\" is not letters and at most one ellipsis", term);
      labels.push_back(term[i]);
    }
  }
  return labels;
}

Ints implicit_output(std::string_view terms, std::int64_t hidden_axes) {
  Ints labels = labels_of(ellipsis, hidden_axes);
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (is_letter(letter) && std::ranges::count(terms, letter) == 1) labels.push_back(letter);
  }
  return labels;
}

}  // namespace

Results einsum_equation(const Operation& op) {
  check(op.text("equation").has_value(), "attribute \"equation\" is required");
  std::string equation(op.text("equation").value_or(""));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string_view terms = std::string_view(equation).substr(0, arrow);
  check(std::ranges::count(terms, ',') + 1 == std::ssize(op.inputs),
        "the equation \"{}\" is not for {} operands", equation, op.inputs.size());

  std::vector<Labelled> factors;
  factors.reserve(op.inputs.size());
  std::int64_t most_hidden = 0;
  for (std::size_t i = 0, start = 0; i < op.inputs.size(); ++i) {
    const std::string_view term = terms.substr(start, terms.find(',', start) - start);
    const std::int64_t hidden_axes = op[i].rank() - std::ranges::count_if(term, is_letter);
    op.check_same_dtype(0, i);
    factors.push_back({op[i], labels_of(term, hidden_axes)});
    most_hidden = std::max(most_hidden, hidden_axes);
    start += term.size() + 1;
  }
  const Ints output = arrow == std::string::npos
                          ? implicit_output(terms, most_hidden)
                          : labels_of(std::string_view(equation).substr(arrow + 2), most_hidden);
  return {einsum(std::move(factors), output)};
}

// Multiplies by every group and then picks, since gathering would copy a matrix for each row.
Results grouped_matmul(const Operation& op) {
  const MatMul product{.transpose_b = op.integer("transB").value_or(0) != 0};
  Term all =
      operand_of_rank(op, 0, 2).then(product, {operand_of_rank(op, 1, 3)}).transpose({1, 0, 2});
  if (op.has(3)) all = all + operand_of_rank(op, 3, 2);
  return {all.then(Gather{.axis = 1, .batch_axes = 1}, {operand_of_rank(op, 2, 2)})};
}

}  // namespace junco::formats::onnx
