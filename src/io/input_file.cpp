#include "io/input_file.hpp"

#include <algorithm>

#include "core/file.hpp"
#include "io/codecs.hpp"
#include "io/npy.hpp"
#include "io/tensor_proto.hpp"
#include "io/text.hpp"
#include "io/zip.hpp"

namespace junco::io {
namespace {

bool is_text(Bytes file) {
  const auto is_control = [](std::uint8_t byte) {
    return byte < '\t' || (byte > '\r' && byte < ' ');
  };
  return is_utf16(file) || std::ranges::none_of(file, is_control);
}

}  // namespace

InputFile decode_input(const Tensor& contents, const std::filesystem::path& path,
                       const Limits& limits) {
  const Bytes file = contents.values<std::uint8_t>();
  if (is_npy(file)) return NamedTensor{{}, read_npy(file)};
  if (is_zip(file)) return read_npz(file, limits);
  if (is_png(file)) return read_png(file, limits);
  if (is_wav(file)) return read_wav(file);

  // The marks below are so short that any bytes may start with one.
  const std::string extension = extension_of(path);
  if (extension == ".bin" || extension == ".raw") return Raw{contents};
  if (extension == ".pb") return read_tensor_proto(file, path);
  if (is_jpeg(file)) return read_jpeg(file, limits);
  if (is_text(file)) return Table{decode_text(file)};
  if (is_bmp(file)) return read_bmp(file, limits);
  fail(
      "expected a .npy, .npz, PNG, JPEG, BMP, WAV or text file, or a name that ends in .pb or "
      ".bin; found one that starts with \"{}\"",
      printable(as_text(file).substr(0, 12)));
}

InputFile read_input_file(const std::filesystem::path& path, const Limits& limits) {
  const Tensor file = read_file(path);
  return with_context([&] { return path.string(); },
                      [&] { return decode_input(file, path, limits); });
}

Tensor read_whole_file(const std::filesystem::path& path) { return MappedFile(path).bytes(); }

}  // namespace junco::io
