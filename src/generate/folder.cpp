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

Paths model_files_in(const fs::path& folder) {
  Paths files;
  for (const fs::path& place : {folder, folder / "onnx"}) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(place, missing)) {
      const fs::path extension = entry.path().extension();
      if (extension == ".onnx" || extension == ".tflite") files.push_back(entry.path());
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

fs::path choose_decoder(const fs::path& folder, const std::string& variant) {
  const Paths files = model_files_in(folder);
  check<InvalidModel>(!files.empty(), "{}: not a decoder: the folder has no .onnx or .tflite file",
                      folder.string());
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
    names.push_back(file.lexically_relative(folder).string());
  }
  check<InvalidModel>(!matches.empty(), "{}: there is no variant \"{}\"; the folder has {}",
                      folder.string(), variant, fmt::join(names, ", "));
  check<InvalidModel>(matches.size() == 1, "{}: name the decoder's file; the folder has {}",
                      folder.string(), fmt::join(names, ", "));
  return matches[0];
}

/// Finds the other parts of the decoder's variant, which lie beside it.
void add_companions(Folder& found) {
  const std::string name = found.decoder.stem().string();
  const Paths files = model_files_in(found.decoder.parent_path());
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
    found.decoder = is_named ? path / found.config.file_name : choose_decoder(path, variant);
  } else {
    check(variant.empty(), "a variant chooses among a folder's files, and {} is a file",
          path.string());
    found.decoder = path.has_parent_path() ? path : "." / path;
    const fs::path beside = fs::absolute(path).lexically_normal().parent_path();
    const bool is_nested = beside.filename() == "onnx" &&
                           !fs::exists(beside / "config.json", error) &&
                           !fs::exists(beside / "genai_config.json", error);
    found.config = read_config(is_nested ? beside.parent_path() : beside);
  }
  add_companions(found);
  return found;
}

}  // namespace junco::generate
