#include "io/table_shape.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "core/check.hpp"
#include "io/number_text.hpp"
#include "io/sheet_values.hpp"
#include "io/text.hpp"

// A heading such as "0,1,2", an index and a decimal comma all look like data. Each is a Doubt: a
// second way to read the text. Where that way fits the input too, or only that way does, the user
// is asked.

namespace junco::io {
namespace {

/// Whether a row is a whole part of the tensor, such as one item of a batch.
bool rows_follow(const Shape& shape, std::int64_t columns) {
  std::int64_t part = 1;
  for (int axis = shape.rank() - 1; axis >= 0 && part < columns; --axis) part *= shape[axis];
  return part == columns;
}

bool is_transposed(const SheetValues& table, const Shape& shape) {
  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  std::erase(extents, 1);
  return table.rows != table.columns && extents == std::vector{table.columns, table.rows};
}

Shape shape_for(const SheetValues& table, Shape input) {
  const std::int64_t count = table.numbers.elements();
  if (!input.has_rank()) {
    input = table.rows > 1 && table.columns > 1 ? Shape{table.rows, table.columns} : Shape{count};
  }
  Shape known = input;
  const int last = input.rank() - 1;
  if (std::ranges::count(input, Shape::unknown) > 1 && input[last] == Shape::unknown &&
      table.columns > 0) {
    known[last] = table.columns;
  }
  const std::string rows =
      fmt::format("{} rows of {} numbers", table.rows,
                  table.columns > 0 ? std::to_string(table.columns) : "differing counts of");
  const std::optional<Shape> shape = shape_holding(count, known);
  check(shape.has_value(), "expected {} the shape {}, found {}{}",
        input.is_static() ? fmt::format("{} numbers for", input.elements()) : "numbers that fill",
        input, count, table.rows > 1 && table.columns != 1 ? ", in " + rows : "");
  // Where the count decides an extent, it proves nothing, so the rows must agree.
  check(!is_transposed(table, *shape) && (input.is_static() || rows_follow(*shape, table.columns)),
        "expected rows that fit the shape {}, found {}", input, rows);
  return *shape;
}

bool has_points(const Sheet& sheet) {
  return std::ranges::any_of(sheet.rows,
                             [](const Row& row) { return row.line.find('.') != nowhere; });
}

/// Below a name, a cell is one number. Its comma parts thousands only before three digits.
bool shows_decimal_commas(const Sheet& sheet) {
  if (sheet.column_names() == nullptr || sheet.is_nested() || has_points(sheet)) return false;
  const auto shows = [](const Cell& cell) {
    return find_tight_comma(cell.text) != nullptr && !with_plain_marks(cell.text, '.');
  };
  return std::ranges::any_of(sheet.rows,
                             [&](const Row& row) { return std::ranges::any_of(row.cells, shows); });
}

/// Spreadsheets leave such rows below a table, and no value follows that they could shift.
bool is_empty_only_at_end(const Sheet& sheet) {
  const auto empty = std::ranges::find_if(sheet.rows, &Row::is_empty);
  return empty - sheet.rows.begin() + std::ssize(sheet.headings) > 1 &&
         std::all_of(empty, sheet.rows.end(), std::mem_fn(&Row::is_empty));
}

/// A text, and the options that it is read with: the user's, and those that the text makes plain.
struct Reading {
  Reading(std::string_view text, const Shape& shape, const TableOptions& given)
      : input(shape), sheet(read_sheet(text, given)), options(given) {
    if (!options.heading_lines) {
      for (const Row& row : sheet.headings) {
        notices.push_back(fmt::format("line {} is taken as a heading", row.number));
      }
    }
    if (const std::size_t count = count_index_columns(sheet); count > 0 && !options.index_columns) {
      options.index_columns = count;
      notices.push_back(fmt::format(
          "{} taken as an index, which --index-columns 0 keeps",
          count == 1 ? "the first column is" : fmt::format("the first {} columns are", count)));
    }
    if (options.decimal == Decimal::unknown && shows_decimal_commas(sheet)) {
      options.decimal = Decimal::comma;
      notices.emplace_back("commas are taken as decimal marks");
    }
    const auto empty = std::ranges::find_if(sheet.rows, &Row::is_empty);
    if (empty != sheet.rows.end() && !options.missing && !options.skips_empty_rows &&
        (input.is_static() || is_empty_only_at_end(sheet))) {
      options.skips_empty_rows = true;
      notices.push_back(fmt::format("line {} is empty, and is skipped unless --missing X fills it",
                                    empty->number));
    }
    try {
      const SheetValues values = read_values(sheet, options);
      is_numeric = true;
      numbers = values.numbers.reinterpret({values.numbers.dtype(), shape_for(values, input)});
    } catch (const BadInput& failure) {
      error = failure.what();
    }
  }

  Shape input;
  Sheet sheet;
  TableOptions options;
  Notices notices;
  bool is_numeric = false;
  /// Null if they do not fit the input, for the reason in `error`.
  Tensor numbers;
  std::string error;
};

struct Doubt {
  /// For the other way to read the text.
  TableOptions options;
  std::string question;
  /// It stands even if the plain reading fits, provided that the other does.
  bool rivals_plain_reading;
};

bool is_fraction(const Cell& cell) { return !parse_as<std::int64_t>(cell.text); }

/// How many columns have no integer below the first row.
std::size_t count_fraction_columns(const Sheet& sheet) {
  std::vector<bool> has_fractions(sheet.width, true);
  for (const Row& row : std::span(sheet.rows).subspan(1)) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), sheet.width); ++i) {
      if (!is_fraction(row.cells[i])) has_fractions[i] = false;
    }
  }
  return std::ranges::count(has_fractions, true);
}

/// A first row that counts the columns, as pandas's does from 0, or a row of years.
std::optional<Doubt> numbered_heading(const Reading& plain, TableOptions options) {
  const Sheet& sheet = plain.sheet;
  if (options.heading_lines || sheet.rows.size() < 2 || sheet.column_names() != nullptr) return {};
  const Row& row = sheet.rows[0];
  const auto first = parse_as<std::int32_t>(row.cells[0].text);
  if (!first || row.cells.size() != sheet.width || !counts_from(*first, row.cells)) return {};
  const std::size_t fractions = count_fraction_columns(sheet);
  const bool is_likely = *first == 0
                             ? sheet.delimiter != ' ' || sheet.width == 1 || fractions > 0
                             : sheet.width > 1 && sheet.rows.size() > 2 && fractions == sheet.width;
  if (!is_likely) return {};
  options.heading_lines = row.number;
  return Doubt{options,
               fmt::format("line {0} may be a heading that numbers the columns, as pandas writes; "
                           "add --heading-lines {0} if it is, and else --heading-lines {1}",
                           row.number, row.number - 1),
               !plain.input.is_static()};
}

/// In a single column, a word below the name may be a second heading or a value that is no number.
std::optional<Doubt> word_below_heading(const Reading& plain, const TableOptions& options) {
  const std::vector<Row>& headings = plain.sheet.headings;
  if (options.heading_lines || plain.input.is_static() || plain.sheet.width != 1 ||
      plain.sheet.is_nested() || headings.size() < 2 ||
      headings.back().number != headings[headings.size() - 2].number + 1) {
    return {};
  }
  return Doubt{options,
               fmt::format("line {0} may be a heading, or a value that is not a number; add "
                           "--heading-lines {0} if it is a heading",
                           headings.back().number),
               true};
}

/// A first column that counts the rows, or is called "id".
std::optional<Doubt> counting_column(const Reading& plain, TableOptions options) {
  const Sheet& sheet = plain.sheet;
  if (plain.options.index_columns || sheet.width < 2) return {};
  const std::vector<Cell> column = column_of(sheet, 0);
  const Row* names = sheet.column_names();
  const bool is_called_id = names != nullptr && lower_case(names->cells[0].text) == "id";
  const bool counts = column.size() > 1 && (counts_from(0, column) || counts_from(1, column));
  const bool is_typed = sheet.delimiter == ' ' && sheet.headings.empty() && !has_points(sheet);
  if (!is_called_id && (!counts || is_typed)) return {};
  options.index_columns = 1;
  const Shape& input = plain.input;
  return Doubt{
      options,
      "the first column may be an index; add --index-columns 1 if it is, and else "
      "--index-columns 0",
      !input.has_rank() || (input.rank() > 0 && input[input.rank() - 1] == Shape::unknown)};
}

/// Commas between digits, in a text with no decimal point.
std::optional<Doubt> decimal_commas(const Reading& plain, TableOptions options) {
  const Sheet& sheet = plain.sheet;
  if (plain.options.decimal != Decimal::unknown || !plain.is_numeric || sheet.is_nested() ||
      sheet.column_names() != nullptr || has_points(sheet)) {
    return {};
  }
  options.decimal = Decimal::comma;
  const bool has_one_name = !sheet.headings.empty() && sheet.headings.back().cells.size() == 1 &&
                            plain.input.has_rank() &&
                            std::ranges::count(plain.input, Shape::unknown) > 1;
  for (const Row& row : sheet.rows) {
    const char* comma = find_tight_comma(row.line);
    if (comma == nullptr) continue;
    return Doubt{
        options,
        place_of(row, comma) +
            ": this may be a decimal comma; add --decimal comma if it is, and else "
            "--decimal point",
        !plain.input.is_static() && (has_one_name || trimmed(row.line).find(' ') != nowhere)};
  }
  return {};
}

}  // namespace

Tensor shaped_numbers(std::string_view text, const Shape& input, const TableOptions& options,
                      Notices& notices) {
  const Reading plain(text, input, options);
  const std::optional<Doubt> heading = numbered_heading(plain, options);
  if (heading && input.is_static() && count_fraction_columns(plain.sheet) > 0) {
    // Integers above fractions are a heading if the count agrees, and in doubt even if it does not.
    if (!plain.numbers && Reading(text, input, heading->options).numbers) {
      notices.push_back(fmt::format("line {} is taken as a heading", plain.sheet.rows[0].number));
      return shaped_numbers(text, input, heading->options, notices);
    }
    const bool is_from_pandas = plain.sheet.width > 1 && plain.sheet.rows[0].cells[0].text == "0";
    check(!plain.numbers || !is_from_pandas, "{}", heading->question);
  }

  std::vector<std::string> problems;
  if (!plain.numbers) problems.push_back(plain.error);
  for (const std::optional<Doubt>& doubt :
       {heading, word_below_heading(plain, options), decimal_commas(plain, options),
        counting_column(plain, options)}) {
    if (!doubt || (plain.numbers && !doubt->rivals_plain_reading)) continue;
    if (Reading(text, input, doubt->options).numbers) problems.push_back(doubt->question);
  }
  if (problems.empty()) {
    notices.insert(notices.end(), plain.notices.begin(), plain.notices.end());
    return plain.numbers;
  }
  if (plain.is_numeric && !plain.numbers) {
    constexpr std::size_t most_shown = 5;
    const auto shown = std::span(plain.notices).last(std::min(plain.notices.size(), most_shown));
    problems.insert(problems.end(), shown.begin(), shown.end());
  }
  fail("{}", fmt::join(problems, "\n"));
}

}  // namespace junco::io
