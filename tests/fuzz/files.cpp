// Reads tensor, image, sound and label files and a model's metadata, and fits them to an input.

#include "fuzz/fuzzer.hpp"
#include "io/input_file.hpp"
#include "io/labels.hpp"
#include "io/metadata.hpp"
#include "io/preprocess.hpp"
#include "io/text.hpp"

namespace junco::test {
namespace {

constexpr io::Limits limits{.max_pixels = 1 << 14, .max_unpacked = 1 << 20};

TensorType input_type(std::size_t choice) {
  constexpr std::int64_t open = Shape::unknown;
  const Shape shapes[] = {Shape::unranked(), {},      {open},       {2, 3},
                          {open, 2},         {1, 40}, {1, 5, 4, 3}, {1, 3, open, open}};
  const Encoding encodings[] = {{DType::f32},     {DType::f16}, {DType::i64},           {DType::u8},
                                {DType::boolean}, {DType::i16}, {DType::i8, {0.5F, -3}}};
  const Encoding& encoding = encodings[choice / std::size(shapes) % std::size(encodings)];
  return {encoding.dtype, shapes[choice % std::size(shapes)], encoding.quantization};
}

struct Fitter {
  void operator()(const io::NamedTensor& array) { io::fit_array(array.tensor, input, notices); }
  void operator()(const std::vector<io::NamedTensor>& arrays) {
    for (const io::NamedTensor& array : arrays) (*this)(array);
  }
  void operator()(const io::Image& image) {
    io::fit_image(image, input, {.resize = static_cast<io::ResizeMode>(choice % 3)}, limits,
                  io::Guessing::is_harmless, notices);
  }
  void operator()(const io::Audio& audio) {
    io::fit_audio(audio, input,
                  {.rate = choice % 3 == 0 ? 0 : 8000, .cut_from = when<double>(0, 0.001)},
                  io::Guessing::is_harmless, notices);
  }
  void operator()(const io::Table& table) {
    const io::TableOptions options{
        .heading_lines = when<std::size_t>(1, choice % 3),
        .index_columns = when<std::size_t>(2, choice % 3),
        .decimal = when(3, io::Decimal::comma).value_or(io::Decimal::unknown),
        .missing = when<double>(4, 0),
        .numbers = static_cast<io::Numbers>(choice % 3)};
    io::fit_table(table, input, options, io::Guessing::misleads, notices);
  }
  void operator()(const io::Raw& raw) { io::fit_raw(raw, input, notices); }

  /// The value for a quarter of the choices, and another quarter for each `option`.
  template <class T>
  std::optional<T> when(int option, T value) const {
    return (choice >> (16 + 2 * option)) % 4 == 0 ? std::optional(value) : std::nullopt;
  }

  std::size_t choice;
  TensorType input = input_type(choice / 3);
  io::Notices notices = {};
};

void read_every_way(io::Bytes given) {
  const Tensor contents = Tensor::of<std::uint8_t>({std::ssize(given)}, given);  // aligned
  const io::Bytes file = contents.values<std::uint8_t>();
  const std::size_t choice = std::hash<std::string_view>()(io::as_text(file));
  for (const char* name : {"file", "file.pb", "file.bin"}) {
    succeeds([&] { std::visit(Fitter{choice}, io::decode_input(contents, name, limits)); });
  }
  succeeds([&] {
    io::Notices notices;
    const io::Labels labels = io::parse_labels(io::decode_text(file));
    io::fit_labels(labels, labels.entries.size() + choice % 3 - (labels.entries.empty() ? 0 : 1),
                   notices);
  });
  succeeds([&] { io::parse_metadata(file); });
}

}  // namespace
}  // namespace junco::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  junco::test::read_every_way({data, size});
  return 0;
}
