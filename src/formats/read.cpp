#include "formats/read.hpp"

#include <algorithm>
#include <string_view>

#include "core/check.hpp"
#include "formats/tflite/read.hpp"

namespace junco::formats {
namespace {

struct Signature {
  std::string_view start;
  std::string_view description;
};

// What people most often have in place of a model.
constexpr Signature foreign_files[] = {
    {"version https://git-lfs", "a Git LFS pointer (`git lfs pull` fetches the model)"},
    {"<!DOCTYPE", "a web page (download the raw file)"},
    {"<!doctype", "a web page (download the raw file)"},
    {"<html", "a web page (download the raw file)"},
    {"PK\x03\x04", "a zip archive"},
    {"\x1f\x8b", "a gzip archive"},
    {"\x89HDF", "an HDF5 file"},
    {"\x89PNG", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"\x93NUMPY", "a NumPy array"},
};

std::string printable(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return text;
}

[[noreturn]] void refuse(std::string_view bytes) {
  check<InvalidModel>(!bytes.empty(), "expected a TFLite model, but the file is empty");
  const std::string_view text =
      bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  for (const auto& [start, description] : foreign_files) {
    check<InvalidModel>(!text.starts_with(start), "expected a TFLite model, but found {}",
                        description);
  }
  check<InvalidModel>(bytes.size() >= tflite::header_size,
                      "the file is truncated: a TFLite header has {} bytes, and the file has {}",
                      tflite::header_size, bytes.size());
  fail<InvalidModel>(R"(not a TFLite model: expected "{}" at byte {}, but found "{}")",
                     tflite::identifier, tflite::identifier_offset,
                     printable(tflite::identifier_of(bytes)));
}

}  // namespace

ir::Graph read_model(const Tensor& file, std::span<const Custom>) {
  const std::string_view bytes(static_cast<const char*>(file.data()), file.bytes());
  if (tflite::identifier_of(bytes) != tflite::identifier) refuse(bytes);
  return tflite::read(file);
}

}  // namespace junco::formats
