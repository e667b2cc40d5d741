#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "report/classes.hpp"

// The results of runs, as the lines of a CSV or JSON Lines file.

namespace junco::cli {

struct Result {
  std::string file;
  /// If there are any, they stand for the outputs.
  Rankings rankings = {};
  std::vector<Tensor> outputs = {};
  /// Not empty if the run failed.
  std::string error = {};
};

class ResultTable {
 public:
  /// `outputs` outlives the table.
  ResultTable(Format format, std::span<const Port> outputs) : format_(format), outputs_(outputs) {}

  /// The lines that are now complete. CSV's heading depends on the first result that is no error,
  /// so errors wait for that.
  std::string add(const Result& result);
  /// Those that are left.
  std::string finish();

 private:
  std::string csv_lines(const Result& result) const;
  std::string start_csv(bool has_rankings);

  Format format_;
  std::span<const Port> outputs_;
  std::size_t columns_ = 0;  // between the file and the error
  bool has_heading_ = false;
  std::vector<Result> waiting_;
};

/// Whether the file starts as one of these tables does.
bool is_result_table(const std::filesystem::path& path);

/// A JSON string.
std::string quote_for_json(const std::string& text);

}  // namespace junco::cli
