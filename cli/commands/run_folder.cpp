#include "commands/run_folder.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "commands/range_trial.hpp"
#include "io/output_file.hpp"
#include "io/row_file.hpp"
#include "io/text.hpp"
#include "junco/session.hpp"
#include "platform/platform.hpp"
#include "report/progress.hpp"
#include "report/results.hpp"

namespace junco::cli {
namespace {

namespace fs = std::filesystem;

/// What file managers leave behind.
bool is_clutter(const fs::path& path) {
  const std::string name = io::lower_case(path.filename().string());
  return name.starts_with('.') || name == "thumbs.db" || name == "desktop.ini" ||
         name == "__macosx";
}

/// A table of this run or an earlier one may lie among the inputs. This run's is still empty.
bool holds_results(const fs::path& path) {
  return platform::is_standard_output(path) || is_result_table(path);
}

/// A folder that cannot be read is listed like a file, so that it is reported as one.
void list_files(const fs::path& folder, const Paths& own, Paths& files) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) return files.push_back(folder);
  for (const fs::directory_entry& entry : entries) {
    if (is_clutter(entry) || entry.is_other(error)) continue;
    if (!entry.is_directory(error)) {
      const auto is_entry = [&](const fs::path& path) { return io::are_one_file(entry, path); };
      if (std::ranges::none_of(own, is_entry) && !holds_results(entry)) files.push_back(entry);
    } else if (!entry.is_symlink(error)) {  // a link could lead back here
      list_files(entry, own, files);
    }
  }
}

/// Tells each kind of notice once, however its numbers differ, but a loss for each file.
Teller telling_once(Progress& progress) {
  return [&progress, told = std::set<std::string>()](std::string_view subject,
                                                     std::string_view notice) mutable {
    std::string kind(notice);
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    if (!told.insert(kind).second && !io::tells_of_loss(notice)) return;
    progress.hide();
    tell(subject, notice);
  };
}

}  // namespace

Paths files_in(const fs::path& folder, const ReadFiles& read) {
  Paths paths;
  list_files(folder, read.all(), paths);
  if (paths.empty()) throw BadInput(folder.string() + ": the folder has no files");
  std::ranges::sort(paths);
  return paths;
}

void run_folder(const ModelFile& file, const RunArguments& arguments, Format format,
                std::vector<Request> requests, std::size_t folder, const Paths& paths) {
  io::RowFile output(arguments.output);
  if (!output.partial_path().empty()) {
    tell(arguments.output, fmt::format("it is replaced at the end; until then the rows go to {}",
                                       output.partial_path().string()));
  }
  const InputReader reader(file, arguments.inputs);
  const Labeller labeller(file, arguments.labels);
  Session session(file.model());
  ResultTable table(format, file.model().outputs());
  Progress progress(paths.size());
  const Teller teller = telling_once(progress);
  const auto emit = [&](const std::string& lines) {
    if (arguments.output.empty()) progress.hide();
    output.append(lines);
  };

  std::size_t failures = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    progress.show(i);
    Result result{.file = requests[folder].path = paths[i].string()};
    try {
      session.reset();
      const std::vector<Tensor> outputs =
          session.run(reader.read(requests, Missing::is_an_error, teller));
      result.rankings = labeller.rank(outputs, teller);
      result.outputs = outputs;
    } catch (const io::UnknownRange& problem) {
      progress.hide();
      tell(result.file, "the run stops at this image");
      offer_ranges(problem, file, arguments.inputs, requests, labeller);
    } catch (const Error& error) {
      ++failures;
      result.error = error.what();
      progress.hide();
      const bool names_file = result.error.find(result.file) != std::string::npos;
      tell(names_file ? "junco" : result.file, result.error);
    }
    emit(table.add(result));
  }
  emit(table.finish());
  output.finish();
  if (failures > 0) throw BadInput(fmt::format("{} of {} files failed", failures, paths.size()));
}

}  // namespace junco::cli
