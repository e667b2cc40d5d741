#include "io/label_table.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "io/cells.hpp"
#include "io/number_text.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

using Cells = std::vector<Cell>;
using Rows = std::span<const Cells>;

/// The likeliest first, in lower case and without spaces or underscores.
constexpr auto name_headings = std::to_array<std::string_view>(
    {"displayname", "classname", "name", "names", "labelname", "categoryname", "label", "labels",
     "class", "classes", "category"});

std::size_t rank_as_name(std::string_view heading) {
  std::string plain = lower_case(heading);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_'; });
  return std::ranges::find(name_headings, plain) - name_headings.begin();
}

bool is_index(const Cell& cell) { return parse_as<std::size_t>(cell.text).has_value(); }

bool is_numeric(Rows rows, std::size_t column) {
  return std::ranges::all_of(rows, [&](const Cells& row) {
    return row[column].is_blank() || parse_real(row[column].text);
  });
}

/// A column's numbers, if none repeats and they start at 0, or run from 1 without a gap as R's do.
std::vector<std::size_t> indices_in(Rows rows, std::size_t column) {
  std::vector<std::size_t> indices;
  for (const Cells& row : rows) {
    if (!is_index(row[column])) return {};
    indices.push_back(*parse_as<std::size_t>(row[column].text));
  }
  const std::set<std::size_t> sorted(indices.begin(), indices.end());
  if (sorted.size() != indices.size()) return {};
  if (sorted.contains(0)) return indices;
  if (*sorted.rbegin() != indices.size()) return {};
  for (std::size_t& index : indices) --index;
  return indices;
}

/// Titles have one cell. The row of headings has no index where the next row has one, or else has
/// a heading for names.
std::size_t count_headings(Rows rows) {
  const std::size_t width = rows.back().size();
  const auto is_title = [](const Cells& row) {
    return std::ranges::count_if(row, std::not_fn(&Cell::is_blank)) == 1 && !row[0].is_blank() &&
           !is_index(row[0]);
  };
  const std::size_t titles = std::ranges::find_if_not(rows, is_title) - rows.begin();
  if (titles + 1 >= rows.size() || rows[titles].size() != width ||
      rows[titles + 1].size() != width) {
    return titles;
  }
  const Cells& first = rows[titles];
  for (std::size_t i = 0; i < width; ++i) {
    if (!is_index(first[i]) && is_index(rows[titles + 1][i])) return titles + 1;
  }
  const auto heads_names = [](const Cell& cell) { return is_name_heading(cell.text); };
  return titles +
         (std::ranges::none_of(first, is_index) && std::ranges::any_of(first, heads_names));
}

/// The one whose heading says so, or else all that hold text.
std::vector<std::size_t> name_columns(const Cells& heading, Rows rows) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < rows[0].size(); ++i) {
    if (!is_numeric(rows, i)) columns.push_back(i);
  }
  if (heading.empty()) return columns;
  if (columns.empty()) return {heading.size() - 1};
  const std::size_t best =
      std::ranges::min(columns, {}, [&](std::size_t i) { return rank_as_name(heading[i].text); });
  return is_name_heading(heading[best].text) ? std::vector{best} : columns;
}

/// A column without a heading only numbers the rows, so another one that fits goes before it.
std::vector<std::size_t> find_indices(const Cells& heading, Rows rows,
                                      const std::vector<std::size_t>& names) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < rows[0].size(); ++i) {
    if (std::ranges::count(names, i) > 0) continue;
    std::vector<std::size_t> indices = indices_in(rows, i);
    if (indices.empty()) continue;
    found = std::move(indices);
    if (heading.empty() || !heading[i].is_blank()) break;
  }
  return found;
}

/// A quoted cell may hold line breaks, which become spaces.
std::vector<std::string> records_of(const std::vector<std::string>& lines, char delimiter) {
  std::vector<std::string> records;
  bool is_open = false;
  for (const std::string& line : lines) {
    const bool has_odd_quote = std::ranges::count(line, '"') % 2 == 1;
    if (is_open) {
      records.back() += ' ' + line;
      is_open = !has_odd_quote;
    } else {
      records.push_back(line);
      is_open = has_odd_quote && (line.starts_with('"') ||
                                  line.find(std::string{delimiter, '"'}) != std::string::npos);
    }
  }
  return records;
}

std::optional<LabelTable> parse_with(const std::vector<std::string>& lines, char delimiter) {
  std::vector<Cells> all;
  for (const std::string& line : lines) {
    Cells cells = split_cells(line, delimiter);
    if (!std::ranges::all_of(cells, &Cell::is_blank)) all.push_back(std::move(cells));
  }
  if (all.size() < 2 || all.back().size() < 2) return {};
  const std::size_t width = all.back().size();
  const std::size_t headings = count_headings(all);
  const Rows rows = Rows(all).subspan(headings);
  const auto fits = [&](const Cells& row) { return row.size() == width; };
  if (rows.empty() || !std::ranges::all_of(rows, fits)) return {};
  const bool has_heading =
      headings > 0 && fits(all[headings - 1]) && !all[headings - 1][1].is_blank();
  const Cells heading = has_heading ? all[headings - 1] : Cells();

  const std::vector<std::size_t> columns = name_columns(heading, rows);
  LabelTable table{{}, find_indices(heading, rows, columns)};
  if (columns.empty() || (!has_heading && table.indices.size() < 2)) return {};
  for (const Cells& row : rows) {
    std::string& name = table.names.emplace_back();
    for (const std::size_t i : columns) {
      if (!row[i].is_blank()) name += (name.empty() ? "" : ", ") + text_of(row[i]);
    }
  }
  return table;
}

}  // namespace

bool is_name_heading(std::string_view text) { return rank_as_name(text) < name_headings.size(); }

std::optional<LabelTable> parse_label_table(const std::vector<std::string>& lines) {
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (auto table = parse_with(records_of(lines, delimiter), delimiter)) return table;
  }
  return {};
}

}  // namespace junco::io
