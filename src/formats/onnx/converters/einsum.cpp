#include "formats/einsum.hpp"

#include <algorithm>
#include <map>

#include "core/check.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/attention/heads.hpp"

// A letter's label is its code. The axes of an ellipsis have negative ones, ending with -1.

namespace junco::formats::onnx {
namespace {

constexpr std::string_view ellipsis = "...";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool has_ellipsis(std::string_view term) { return term.find(ellipsis) != std::string_view::npos; }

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

/// Where a term's ellipsis lies: after so many letters, and before so many.
struct Ellipsis {
  std::int64_t before;
  std::int64_t after;

  Term hidden_of(const Term& x) const { return x.extents(before, after > 0 ? -after : INT64_MAX); }
  /// The shape of x, with `hidden` in place of the extents that the ellipsis hides.
  Term shape_with(const Term& x, const Term& hidden) const {
    return concat({x.extents(0, before), hidden, x.extents(after > 0 ? -after : INT64_MAX)});
  }
};

/// Makes the axes that the ellipses hide a single axis, so that one product serves all ranks.
/// Returns their extents, as they broadcast.
Term merge_hidden_axes(std::vector<Labelled>& factors,
                       const std::map<std::size_t, Ellipsis>& ellipses) {
  const Term one = Term::scalar(factors[0].value.emitter(), DType::i64, 1);
  Term all = one;
  for (const auto& [i, dots] : ellipses)
    all = all.then(Broadcast{}, {dots.hidden_of(factors[i].value)});
  const Term hidden = all.shape();
  for (const auto& [i, dots] : ellipses) {
    Term& x = factors[i].value;
    const std::int64_t letters = dots.before + dots.after;
    const Term count = checked(product_of(hidden), x.shape().shape() >= letters,
                               fmt::format("operand {} must have rank {} or more", i, letters));
    const Term merged = dots.shape_with(x, count).reshape({letters + 1});
    if (ellipses.size() > 1) {
      const Term own = dots.hidden_of(x);
      const Term missing = one.then(Broadcast{}, {hidden.shape() - own.shape()});
      x = x.reshape_to({dots.shape_with(x, concat({missing, own}))})
              .then(Broadcast{}, {dots.shape_with(x, hidden)});
    }
    x = x.reshape_to({merged});
  }
  return hidden;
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

  std::vector<std::string_view> inputs;
  bool merges = false;  // whether some ellipsis hides an unknown number of axes
  for (std::size_t i = 0, start = 0; i < op.inputs.size(); ++i) {
    inputs.push_back(terms.substr(start, terms.find(',', start) - start));
    start += inputs[i].size() + 1;
    op.check_same_dtype(0, i);
    merges = merges || (has_ellipsis(inputs[i]) && !op[i].type().shape.has_rank());
  }

  std::vector<Labelled> factors;
  factors.reserve(inputs.size());
  std::map<std::size_t, Ellipsis> ellipses;
  std::int64_t most_hidden = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::int64_t letters = std::ranges::count_if(inputs[i], is_letter);
    const bool is_merged = merges && has_ellipsis(inputs[i]) && op.type(i).shape.rank() != letters;
    const std::int64_t hidden_axes = is_merged ? 1 : op.rank(i) - letters;
    factors.push_back({op[i], labels_of(inputs[i], hidden_axes)});
    if (is_merged) {
      const auto before = static_cast<std::int64_t>(inputs[i].find(ellipsis));
      ellipses[i] = {before, letters - before};
    } else {
      check_labels(factors[i]);
    }
    most_hidden = std::max(most_hidden, hidden_axes);
  }
  const Ints output = arrow == std::string::npos
                          ? implicit_output(terms, most_hidden)
                          : labels_of(std::string_view(equation).substr(arrow + 2), most_hidden);
  if (!merges) return {einsum(std::move(factors), output)};

  const Term hidden = merge_hidden_axes(factors, ellipses);
  const Term product = einsum(std::move(factors), output);
  const auto axis = std::ranges::find(output, -1);
  if (axis == output.end()) return {product};
  const Ellipsis dots{axis - output.begin(), output.end() - axis - 1};
  return {product.reshape_to({dots.shape_with(product, hidden)})};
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
