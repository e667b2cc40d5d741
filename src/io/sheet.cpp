#include "io/sheet.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "io/number_text.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

/// A comment's mark stands alone, unlike that of a spreadsheet's error such as "#N/A".
/// The line "sep=;" is only a note to Excel.
std::string_view without_comment(std::string_view line) {
  if (line.starts_with("sep=") && line.size() == 5) return line.substr(0, 0);
  const std::size_t mark = line.find('#');
  const bool is_alone = mark != nowhere && (mark + 1 == line.size() || line[mark + 1] == ' ');
  return is_alone ? line.substr(0, mark) : line;
}

bool has_words(std::string_view line) { return line.find_first_not_of(word_ends) != nowhere; }

bool holds_nothing(const Cell& cell) { return is_missing(cell.text); }

/// A name may hold a number, as "sensor 1" does, but does not start like one, is not mostly
/// numbers, and does not open a list of them.
bool looks_like_data(const Cell& cell) {
  const std::vector<std::string_view> words = split_words(cell.text);
  if (words.empty() || holds_nothing(cell)) return false;
  const auto is_number = [](std::string_view word) { return parse_real(word).has_value(); };
  const bool opens_list = cell.text.find('[') != nowhere && cell.text.find(']') == nowhere;
  const char first = words[0][0];
  return 2 * std::ranges::count_if(words, is_number) > std::ssize(words) || is_number(words[0]) ||
         is_digit(first) || first == '-' || first == '+' || first == '.' ||
         (opens_list && is_number(words.back()));
}

/// Spaces and colons may be part of a name, so only quotes let them part a heading.
std::vector<Cell> heading_cells(std::string_view line) {
  const char delimiter = find_delimiter({&line, 1});
  const bool is_weak = delimiter == ' ' || delimiter == ':';
  return split_cells(line, is_weak && !line.starts_with('"') ? '\n' : delimiter);
}

bool is_heading(std::string_view line, std::span<const Cell> above) {
  const std::vector<Cell> cells = heading_cells(line);
  const auto is_gap = [](std::string_view word) { return is_missing(word) || parse_real(word); };
  const bool is_named_gap = cells.size() > 1 && cells.size() == above.size() &&
                            !above.back().is_blank() &&
                            std::all_of(cells.begin() + 1, cells.end(), holds_nothing);
  return std::ranges::none_of(cells, looks_like_data) && !is_named_gap &&
         !std::ranges::all_of(cells, holds_nothing) &&
         !std::ranges::all_of(split_words(line), is_gap);
}

std::size_t count_heading_lines(std::span<const std::string_view> lines) {
  std::size_t count = 0;
  std::vector<Cell> above;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!has_words(lines[i])) continue;
    if (!is_heading(lines[i], above)) break;
    above = heading_cells(lines[i]);
    count = i + 1;
  }
  return count;
}

std::size_t filled_width(const Row& row) {
  const auto last =
      std::find_if_not(row.cells.rbegin(), row.cells.rend(), std::mem_fn(&Cell::is_blank));
  return std::max<std::size_t>(row.cells.rend() - last, 1);
}

/// A delimiter may end each row, and tabs may indent or align. But in a grid, where the rows have
/// equally many cells, a blank one in a column that is in use is a missing value.
void drop_padding(Sheet& sheet) {
  std::set<std::size_t> sizes;
  bool is_indented = sheet.delimiter == '\t' && sheet.headings.empty();
  for (const Row& row : sheet.rows) {
    if (row.is_empty()) continue;
    sizes.insert(row.cells.size());
    sheet.width = std::max(sheet.width, filled_width(row));
    is_indented &= row.cells[0].is_blank();
  }
  const bool is_grid = sizes.size() == 1 && !is_indented;
  if (is_grid && !sheet.headings.empty() && sizes.contains(sheet.headings.back().cells.size())) {
    sheet.width = std::max(sheet.width, filled_width(sheet.headings.back()));
  }
  std::size_t widest = 0;
  for (Row& row : sheet.rows) {
    if (row.is_empty()) continue;
    if (!is_grid && sheet.delimiter == '\t') std::erase_if(row.cells, std::mem_fn(&Cell::is_blank));
    row.cells.resize(is_grid ? sheet.width : filled_width(row));
    widest = std::max(widest, row.cells.size());
  }
  sheet.width = widest;
}

bool is_double_spaced(const std::vector<Row>& rows) {
  constexpr std::size_t fewest = 5;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (trimmed(rows[rows.size() - 1 - i].line).empty() != (i % 2 == 1)) return false;
  }
  return rows.size() >= fewest;
}

/// A blank line is how a spreadsheet writes an empty cell of a single column. Elsewhere it is
/// space.
void drop_spacing(Sheet& sheet) {
  std::vector<Row>& rows = sheet.rows;
  const auto is_blank = [](const Row& row) { return row.line.find_first_not_of(' ') == nowhere; };
  while (!rows.empty() && is_blank(rows.back())) rows.pop_back();
  const auto sets_off_title = [&](const Row& row) {
    return sheet.headings.empty() ? is_blank(row)
                                  : row.is_empty() && sheet.column_names() == nullptr;
  };
  rows.erase(rows.begin(), std::ranges::find_if_not(rows, sets_off_title));
  if (sheet.width > 1 || is_double_spaced(rows)) std::erase_if(rows, is_blank);
}

/// What pandas calls an index that had no name, once it has been read or reset.
bool is_index_name(const Cell& cell) {
  return cell.is_blank() || cell.text.starts_with("Unnamed: ") || cell.text == "level_0" ||
         lower_case(cell.text) == "index";
}

/// Such as ",0,1,2" above an index, which is what pandas writes for an array.
bool starts_with_numbered_columns(const Sheet& sheet) {
  if (sheet.width < 2 || sheet.rows.size() < 2 || sheet.column_names() != nullptr) return false;
  const std::span<const Cell> cells = sheet.rows[0].cells;
  if (cells.size() != sheet.width || !is_index_name(cells[0]) ||
      !counts_from(0, cells.subspan(1))) {
    return false;
  }
  std::set<std::string_view> seen = {""};
  return std::ranges::all_of(column_of(sheet, 0, 1),
                             [&](const Cell& cell) { return seen.insert(cell.text).second; });
}

}  // namespace

bool Row::is_empty() const {
  return std::ranges::all_of(cells, &Cell::is_blank) && !(cells.size() == 1 && cells[0].is_quoted);
}

const Row* Sheet::column_names() const {
  const bool has_names = !headings.empty() && filled_width(headings.back()) == width;
  return has_names ? &headings.back() : nullptr;
}

Sheet read_sheet(std::string_view text, const TableOptions& options) {
  const std::vector<std::string_view> whole_lines = split_lines(text);
  std::vector<std::string_view> lines(whole_lines.size());
  std::ranges::transform(whole_lines, lines.begin(), without_comment);
  const std::size_t first = options.heading_lines ? std::min(*options.heading_lines, lines.size())
                                                  : count_heading_lines(lines);
  const auto body = std::span(lines).subspan(first);
  const auto opens_list = [](std::string_view line) {
    return trimmed(line).find_first_of("[{") == 0;
  };

  Sheet sheet;
  sheet.delimiter = std::ranges::any_of(body, opens_list)
                        ? '\n'
                        : find_delimiter(body, options.decimal == Decimal::comma);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool is_comment = lines[i].size() < whole_lines[i].size() && trimmed(lines[i]).empty();
    if (is_comment || ((i < first || sheet.is_nested()) && !has_words(lines[i]))) continue;
    (i < first ? sheet.headings : sheet.rows)
        .push_back({i + 1, lines[i], split_cells(lines[i], sheet.delimiter)});
  }
  drop_padding(sheet);
  if (sheet.width == 1) {  // its name may hold spaces
    for (Row& heading : sheet.headings) heading.cells = {{heading.line}};
  }
  drop_spacing(sheet);
  if (!options.heading_lines && starts_with_numbered_columns(sheet)) {
    sheet.headings.push_back(sheet.rows[0]);
    sheet.rows.erase(sheet.rows.begin());
  }
  return sheet;
}

std::size_t count_index_columns(const Sheet& sheet) {
  if (sheet.headings.empty() || sheet.width < 2) return 0;
  if (sheet.column_names() == nullptr) {
    // R's write.table has no cell above the names of the rows, and quotes them and no number.
    return sheet.headings.back().cells.size() + 1 == sheet.width &&
           std::ranges::all_of(column_of(sheet, 0), &Cell::is_quoted) &&
           std::ranges::none_of(column_of(sheet, 1), &Cell::is_quoted);
  }
  // Below the names there may be units, which a column need not have.
  std::size_t count = sheet.width - 1;
  for (const Row& heading : sheet.headings) {
    if (filled_width(heading) != sheet.width) continue;
    const auto named = std::ranges::find_if_not(heading.cells, is_index_name);
    count = std::min<std::size_t>(count, named - heading.cells.begin());
  }
  return count;
}

bool counts_from(std::int64_t first, std::span<const Cell> cells) {
  return std::ranges::all_of(
      cells, [&](const Cell& cell) { return parse_as<std::int64_t>(cell.text) == first++; });
}

std::vector<Cell> column_of(const Sheet& sheet, std::size_t column, std::size_t first_row) {
  std::vector<Cell> cells;
  for (const Row& row : std::span(sheet.rows).subspan(first_row)) {
    if (!row.is_empty()) cells.push_back(column < row.cells.size() ? row.cells[column] : Cell());
  }
  return cells;
}

}  // namespace junco::io
