#include "io/labels.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "core/check.hpp"

namespace junco::io {
namespace {

using Names = std::vector<std::string>;
using NamesByIndex = std::map<std::size_t, std::string>;

// Lines such as "7 cock" or "7: cock". A name may itself start with a number, as "1 star" does, so
// numbers count as indices only if every line has one, none repeats and one is 0. Where there is a
// line for each class, they must also leave no gap.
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
    if (!names.emplace(index, rest.substr(name_start)).second) return {};
  }
  if (!names.contains(0)) return {};
  if (names.size() == classes && names.rbegin()->first != classes - 1) return {};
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
  if (rest != end && rest != std::string::npos) name.erase(0, rest);
}

Names place_by_index(const NamesByIndex& indexed, std::size_t classes) {
  const std::size_t last = indexed.rbegin()->first;
  check(last <= classes, "expected labels for {} classes, found indices 0 to {}", classes, last);
  Names names(last + 1);
  for (const auto& [index, name] : indexed) names[index] = name;
  return names;
}

// A blank line holds the place of a class without a name, unless the count says otherwise.
Names place_by_line(Names lines, std::size_t classes, Notices& notices) {
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  const auto blanks = static_cast<std::size_t>(std::ranges::count(lines, std::string()));
  if (lines.size() != classes && lines.size() - blanks == classes) std::erase(lines, std::string());
  if (const auto blank = std::ranges::find(lines, std::string()); blank != lines.end()) {
    notices.push_back(fmt::format("line {} is blank, and is taken as a class without a name",
                                  blank - lines.begin() + 1));
  }
  return lines;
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
  if (!labels.are_placed) {
    const std::optional<NamesByIndex> indexed = find_indexed(names, classes);
    names = indexed ? place_by_index(*indexed, classes)
                    : place_by_line(std::move(names), classes, notices);
  }
  std::ranges::for_each(names, strip_synset);
  match_background(names, classes, notices);
  check(names.size() == classes, "expected {} labels, one a line for each class, found {}", classes,
        names.size());
  return names;
}

}  // namespace junco::io
