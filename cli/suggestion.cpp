#include "suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/text.hpp"

namespace junco::cli {
namespace {

/// The fewest insertions, deletions, changes and swaps of neighbours that make `b` of `a`.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const std::string lower = io::lower_case(typed);
  const std::size_t letters = typed.size() - std::ranges::count(typed, '-');
  std::size_t least = letters / 3 + 1;
  std::string text;
  for (const std::string& name : names) {
    const bool is_cut_short = letters >= 3 && name.starts_with(lower);
    const std::size_t distance = is_cut_short ? 1 : edit_distance(lower, io::lower_case(name));
    if (distance >= least) continue;
    least = distance;
    text = "; did you mean \"" + name + "\"?";
  }
  return text;
}

}  // namespace junco::cli
