#include "run_folder.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/core.h>

#include "io/output_file.hpp"
#include "io/text.hpp"
#include "junco/session.hpp"
#include "progress.hpp"
#include "results.hpp"

namespace junco::cli {
namespace {

namespace fs = std::filesystem;

/// What file managers leave behind.
bool is_clutter(const fs::path& path) {
  const std::string name = io::lower_case(path.filename().string());
  return name.starts_with('.') || name == "thumbs.db" || name == "desktop.ini" ||
         name == "__macosx";
}

/// Without the command's own files, which may lie among the inputs. A folder that cannot be read
/// is listed like a file, so that it is reported as one.
void list_files(const fs::path& folder, const RunArguments& arguments,
                std::vector<fs::path>& files) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) return files.push_back(folder);
  for (const fs::directory_entry& entry : entries) {
    const auto is_entry = [&](const std::string& path) {
      return fs::equivalent(entry, path, error);
    };
    if (is_clutter(entry) || entry.is_other(error) || is_entry(arguments.output) ||
        is_entry(arguments.labels) || is_entry(arguments.model.path)) {
      continue;
    }
    if (!entry.is_directory(error)) {
      files.push_back(entry);
    } else if (!entry.is_symlink(error)) {  // a link could lead back here
      list_files(entry, arguments, files);
    }
  }
}

/// Tells each kind of notice once, however its numbers differ.
Teller telling_once(Progress& progress) {
  return [&progress, told = std::set<std::string>()](std::string_view subject,
                                                     std::string_view notice) mutable {
    std::string kind(notice);
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    if (!told.insert(kind).second) return;
    progress.hide();
    tell(subject, notice);
  };
}

}  // namespace

void run_folder(const ModelFile& file, const RunArguments& arguments, Format format,
                std::vector<Request> requests, std::size_t folder) {
  const std::string root = requests[folder].path;
  std::vector<fs::path> paths;
  list_files(root, arguments, paths);
  if (paths.empty()) throw BadInput(root + ": the folder has no files");
  std::ranges::sort(paths);

  const InputReader reader(file, arguments.inputs);
  const Labeller labeller(file, arguments.labels);
  Session session(file.model());
  ResultTable table(format, file.model().outputs());
  Progress progress(paths.size());
  const Teller teller = telling_once(progress);
  std::string kept;
  const auto emit = [&](const std::string& lines) {
    if (!arguments.output.empty()) return static_cast<void>(kept += lines);
    progress.hide();
    fmt::print("{}", lines);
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
  if (!arguments.output.empty()) io::write_whole_file(arguments.output, kept);
  if (failures > 0) throw BadInput(fmt::format("{} of {} files failed", failures, paths.size()));
}

}  // namespace junco::cli
