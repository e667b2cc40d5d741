#include "io/labels.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "core/check.hpp"
#include "io/cells.hpp"
#include "io/label_table.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

using Names = std::vector<std::string>;
using NamesByIndex = std::map<std::size_t, std::string>;

// Quotes count only around a whole name. A comma may follow them, as in a program's list.
std::string unquoted(std::string_view name) {
  const std::string_view item = name.ends_with(',') ? name.substr(0, name.size() - 1) : name;
  if (item.size() > 1 && item.starts_with('\'') && item.ends_with('\'')) {
    return std::string(item.substr(1, item.size() - 2));
  }
  const Cell cell = split_cells(item, '\n')[0];
  return cell.is_quoted ? text_of(cell) : std::string(name);
}

// Where there is a name for each class, indices that leave a gap are something else.
bool has_gaps(const NamesByIndex& names, std::size_t classes) {
  return names.size() == classes && names.rbegin()->first != classes - 1;
}

// Lines such as "7 cock" or "7: cock". A name may itself start with a number, as "1 star" does, so
// numbers count as indices only if every line has one, none repeats and one is 0.
std::optional<NamesByIndex> parse_indexed(const Names& lines, std::size_t classes) {
  NamesByIndex names;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), index);
    std::string_view rest(end, line.data() + line.size());
    if (rest.starts_with(". ")) rest.remove_prefix(1);
    const std::size_t name_start = rest.find_first_not_of(" \t:,;)");
    if (error != std::errc() || name_start == 0 || name_start == std::string_view::npos) return {};
    if (!names.emplace(index, unquoted(rest.substr(name_start))).second) return {};
  }
  if (!names.contains(0) || has_gaps(names, classes)) return {};
  return names;
}

// Also below the heading of a CSV file, such as "index,name".
std::optional<NamesByIndex> find_indexed(const Names& lines, std::size_t classes) {
  if (auto names = parse_indexed(lines, classes)) return names;
  if (lines.size() < 2 || lines[0].find_first_of(",;\t") == std::string::npos) return {};
  return parse_indexed({lines.begin() + 1, lines.end()}, classes);
}

// WordNet's number for an ImageNet class, as in "n01440764 tench".
void strip_synset(std::string& name) {
  constexpr std::size_t end = 9;
  if (!name.starts_with('n') || name.find_first_not_of("0123456789", 1) != end) return;
  const std::size_t rest = name.find_first_not_of(" \t:,", end);
  if (rest != end && rest != std::string::npos) name = unquoted(name.substr(rest));
}

Names place_by_index(const NamesByIndex& indexed, std::size_t classes) {
  const std::size_t last = indexed.rbegin()->first;
  check(last <= classes, "expected labels for {} classes, found indices 0 to {}", classes, last);
  Names names(last + 1);
  for (const auto& [index, name] : indexed) names[index] = name;
  return names;
}

Names place_rows(const LabelTable& table, std::size_t classes) {
  NamesByIndex indexed;
  for (std::size_t i = 0; i < table.indices.size(); ++i) indexed[table.indices[i]] = table.names[i];
  return indexed.empty() || has_gaps(indexed, classes) ? table.names
                                                       : place_by_index(indexed, classes);
}

// Besides the usual words, pandas writes "0" above a column without a name, and R writes "x".
bool heads_one_column(const Names& lines) {
  const std::string first = unquoted(lines[0]);
  const bool is_class = lines.size() > 1 && (lines[1] == "1" || lines[1] == "y");
  return is_name_heading(first) || ((first == "0" || first == "x") && !is_class);
}

// A blank line holds the place of a class without a name, unless the count says otherwise.
Names place_by_line(Names lines, std::size_t classes, Notices& notices) {
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  const auto blanks = static_cast<std::size_t>(std::ranges::count(lines, std::string()));
  const auto fits = [&](std::size_t count) {
    return lines.size() == count || lines.size() - blanks == count;
  };
  if (!fits(classes) && fits(classes + 1) && heads_one_column(lines)) {
    notices.emplace_back("line 1 is taken as a heading");
    lines.erase(lines.begin());
  }
  if (lines.size() != classes && lines.size() - blanks == classes) std::erase(lines, std::string());
  if (const auto blank = std::ranges::find(lines, std::string()); blank != lines.end()) {
    notices.push_back(fmt::format("line {} is blank, and is taken as a class without a name",
                                  blank - lines.begin() + 1));
  }
  std::ranges::transform(lines, lines.begin(), unquoted);
  return lines;
}

// All the names in one row. Empty unless their count fits.
Names names_in_row(const Names& lines, std::size_t classes) {
  if (lines.empty() || std::ranges::count(lines, std::string()) + 1 != std::ssize(lines)) return {};
  const std::string_view row = lines[0];
  const std::vector<Cell> cells = split_cells(row, find_delimiter({&row, 1}));
  if (cells.size() != classes || classes == 1) return {};
  Names names(classes);
  std::ranges::transform(cells, names.begin(), text_of);
  return names;
}

Names place(Names lines, std::size_t classes, Notices& notices) {
  if (const auto table = parse_label_table(lines)) return place_rows(*table, classes);
  for (std::string& line : lines) line = std::string(trimmed(line));
  if (Names names = names_in_row(lines, classes); !names.empty()) return names;
  if (const auto indexed = find_indexed(lines, classes)) return place_by_index(*indexed, classes);
  return place_by_line(std::move(lines), classes, notices);
}

// ImageNet models and label files come both with and without a first class for the background.
void match_background(Names& names, std::size_t classes, Notices& notices) {
  constexpr std::size_t imagenet = 1000;
  if (names.size() == imagenet && classes == imagenet + 1 && names[0] != "background") {
    names.insert(names.begin(), "background");
    notices.push_back("1000 labels for 1001 classes: class 0 is taken as the background");
  } else if (names.size() == imagenet + 1 && classes == imagenet) {
    notices.push_back(fmt::format(
        "1001 labels for 1000 classes: the first, \"{}\", is left out as the background",
        names[0]));
    names.erase(names.begin());
  }
}

}  // namespace

Names fit_labels(Labels labels, std::size_t classes, Notices& notices) {
  Names names = std::move(labels.entries);
  if (!labels.are_placed) names = place(std::move(names), classes, notices);
  std::ranges::for_each(names, strip_synset);
  match_background(names, classes, notices);
  check(names.size() == classes, "expected {} labels, one a line for each class, found {}", classes,
        names.size());
  return names;
}

}  // namespace junco::io
