#include "formats/read.hpp"

#include <algorithm>
#include <string_view>

#include "core/check.hpp"
#include "formats/onnx/read.hpp"
#include "formats/onnx/saved/read.hpp"
#include "formats/tflite/read.hpp"
#include "passes/passes.hpp"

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
    {"<HTML", "a web page (download the raw file)"},
    {"<?xml", "an XML document, such as a server's error message"},
    {"PK\x03\x04", "a zip archive"},
    {"\x1f\x8b", "a gzip archive"},
    {"\x89HDF", "an HDF5 file"},
    {"\x89PNG", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"\x93NUMPY", "a NumPy array"},
};

/// A FlatBuffer has its identifier after the offset of its root.
bool is_ort_format(std::string_view bytes) {
  return bytes.size() >= 8 && bytes.substr(4, 4) == "ORTM";
}

std::string printable(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return text;
}

[[noreturn]] void refuse(std::string_view bytes) {
  check<InvalidModel>(!bytes.empty(), "expected a TFLite or ONNX model, but the file is empty");
  const std::string_view text =
      bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  for (const auto& [start, description] : foreign_files) {
    check<InvalidModel>(!text.starts_with(start), "expected a TFLite or ONNX model, but found {}",
                        description);
  }
  constexpr std::size_t shown = 16;
  fail<InvalidModel>(R"(expected a TFLite or ONNX model, but found {} bytes that start with "{}")",
                     bytes.size(), printable(bytes.substr(0, shown)));
}

/// Takes out the nominal casts of the readers' formulas, which no user sees and no file can hold.
std::vector<ir::Graph> widened(std::vector<ir::Graph> graphs) {
  std::ranges::for_each(graphs, passes::widen_halves);
  return graphs;
}

}  // namespace

std::vector<ir::Graph> read_model(const Source& source) {
  const Tensor& file = source.file;
  const std::string_view bytes(static_cast<const char*>(file.data()), file.bytes());
  if (tflite::is_identified(bytes)) {
    std::vector<ir::Graph> graphs = widened(tflite::read(source));
    std::ranges::for_each(graphs, passes::add_float_barriers);  // the format has no QDQ pairs
    return graphs;
  }
  check<InvalidModel>(!is_ort_format(bytes),
                      "expected a TFLite or ONNX model, but found ONNX Runtime's own .ort format "
                      "(use the .onnx file that it was converted from)");
  if (!onnx::is_likely(bytes)) refuse(bytes);
  if (onnx::saved::is_identified(bytes)) return {onnx::saved::read(source)};
  return widened({onnx::read(source)});
}

}  // namespace junco::formats
