#include "generate/folder.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "core/check.hpp"

namespace junco::generate {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view with_past_stem = "decoder_with_past_model";
constexpr std::string_view decoder_stems[] = {"decoder_model_merged", "model", with_past_stem};
/// In the order in which they are taken when none is asked for.
constexpr std::string_view usual_endings[] = {"",       "_q4",   "_quantized", "_int8",
                                              "_uint8", "_fp16", "_q4f16"};

bool is_model_file(const fs::path& file) {
  return file.extension() == ".onnx" || file.extension() == ".tflite";
}

/// From the folder.
Paths model_files_in(const fs::path& folder) {
  Paths files;
  for (const fs::path place : {"", "onnx"}) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / place, missing)) {
      if (is_model_file(entry.path())) files.push_back(place / entry.path().filename());
    }
  }
  std::ranges::sort(files);
  return files;
}

/// Empty if there is none.
fs::path onnx_named(const Paths& files, std::string_view stem, std::string_view ending) {
  const fs::path name = fmt::format("{}{}.onnx", stem, ending);
  const auto found = std::ranges::find(files, name, &fs::path::filename);
  return found != files.end() ? *found : fs::path();
}

fs::path usual_decoder(const Paths& files, std::string_view ending) {
  for (const std::string_view stem : decoder_stems) {
    if (fs::path file = onnx_named(files, stem, ending); !file.empty()) return file;
  }
  return {};
}

fs::path choose_decoder(const Paths& files, const std::string& variant) {
  check<InvalidModel>(!files.empty(), "not a decoder: the folder has no .onnx or .tflite file");
  if (variant.empty()) {
    for (const std::string_view ending : usual_endings) {
      if (fs::path file = usual_decoder(files, ending); !file.empty()) return file;
    }
  } else if (fs::path file = usual_decoder(files, variant == "fp32" ? "" : "_" + variant);
             !file.empty()) {
    return file;
  }
  // Files with other names, as LiteRT's have, must leave no choice.
  Paths matches;
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    const std::string words = "_" + file.stem().string() + "_";
    if (variant.empty() || words.find("_" + variant + "_") != std::string::npos) {
      matches.push_back(file);
    }
    names.push_back(file.string());
  }
  check<InvalidModel>(!matches.empty(), "there is no variant \"{}\"; the folder has {}", variant,
                      fmt::join(names, ", "));
  check<InvalidModel>(matches.size() == 1, "name the decoder's file or variant; the folder has {}",
                      fmt::join(names, ", "));
  return matches[0];
}

/// Finds the other parts of the decoder's variant among the files beside it.
void add_companions(Folder& found, Paths files) {
  std::erase_if(files, [&](const fs::path& file) {
    return file.parent_path() != found.decoder.parent_path();
  });
  const std::string name = found.decoder.stem().string();
  for (const std::string_view stem : decoder_stems) {
    if (!name.starts_with(stem)) continue;
    const std::string ending = name.substr(stem.size());
    found.encoder = onnx_named(files, "encoder_model", ending);
    if (stem == with_past_stem) found.first_decoder = onnx_named(files, "decoder_model", ending);
  }
  if (found.encoder.empty()) found.encoder = onnx_named(files, "encoder_model", "");
}

}  // namespace

Folder find_files(const fs::path& path, const std::string& variant) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  check<FileError>(!error, "{}: cannot open the decoder: {}", path.string(), error.message());
  Folder found;
  if (fs::is_directory(status)) {
    found.config = read_config(path);
    const bool is_named = variant.empty() && !found.config.file_name.empty();
    const auto choose = [&] { return choose_decoder(model_files_in(path), variant); };
    found.decoder = path / (is_named ? fs::path(found.config.file_name)
                                     : with_context([&] { return path.string(); }, choose));
  } else {
    check(variant.empty(), "a variant chooses among a folder's files, and {} is a file",
          path.string());
    found.decoder = path.has_parent_path() ? path : "." / path;
    const fs::path own = fs::absolute(path).lexically_normal().parent_path();
    const bool is_nested = own.filename() == "onnx" && !fs::exists(own / "config.json", error) &&
                           !fs::exists(own / "genai_config.json", error);
    found.config = read_config(is_nested ? own.parent_path() : own);
  }
  Paths beside = model_files_in(found.decoder.parent_path());
  for (fs::path& file : beside) file = found.decoder.parent_path() / file;
  add_companions(found, std::move(beside));
  return found;
}

std::vector<std::string> select_files(std::span<const std::string> paths,
                                      const std::string& variant) {
  Paths files;
  for (const fs::path file : paths) {
    const bool is_searched = !file.has_parent_path() || file.parent_path() == "onnx";
    if (is_searched && is_model_file(file)) files.push_back(file);
  }
  std::ranges::sort(files);
  Folder found{{}, choose_decoder(files, variant)};
  add_companions(found, files);
  // Data lies in such as `model.onnx.data` and `model.onnx_data_1`.
  std::vector<std::string> selected;
  for (const fs::path& model : {found.decoder, found.first_decoder, found.encoder}) {
    for (const std::string& path : paths) {
      if (!model.empty() && path.starts_with(model.generic_string())) selected.push_back(path);
    }
  }
  return selected;
}

}  // namespace junco::generate
