#include "io/input_file.hpp"

#include <algorithm>
#include <array>

#include "core/file.hpp"
#include "io/codecs.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(Bytes);
  InputFile (*read)(Bytes);
};

template <auto read>
InputFile read_as_input(Bytes file) {
  return read(file);
}

// A new format is a row here.
constexpr std::array formats = {
    Format{".npy", is_npy, read_as_input<read_npy>},
    Format{".npz", is_npz, read_as_input<read_npz>},
    Format{"PNG", is_png, read_as_input<read_png>},
    Format{"JPEG", is_jpeg, read_as_input<read_jpeg>},
    Format{"BMP", is_bmp, read_as_input<read_bmp>},
};

InputFile decode(Bytes file) {
  std::string names;
  for (const Format& format : formats) {
    if (format.recognises(file)) return format.read(file);
    if (!names.empty()) names += &format == &formats.back() ? " or " : ", ";
    names += format.name;
  }
  check(!file.empty(), "expected a {} file, found an empty one", names);
  fail("expected a {} file, found one that starts with \"{}\"", names,
       printable(as_text(file).substr(0, 12)));
}

}  // namespace

bool has_known_format(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  const Tensor file = read_file(path);
  return std::ranges::any_of(formats, [&](const Format& format) {
    return format.recognises(file.values<std::uint8_t>());
  });
}

InputFile read_input_file(const std::filesystem::path& path) {
  const Tensor file = read_file(path);
  return with_context([&] { return path.string(); },
                      [&] { return decode(file.values<std::uint8_t>()); });
}

}  // namespace junco::io
