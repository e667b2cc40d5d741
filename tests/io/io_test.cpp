#include <algorithm>

#include "io/audio.hpp"
#include "io/codecs.hpp"
#include "io/labels.hpp"
#include "io/npy.hpp"
#include "io/resample.hpp"
#include "io/tensor_proto.hpp"
#include "io/text.hpp"
#include "support/tensors.hpp"

// What other programs write is tested through the command, in tests/cli.

namespace junco::io {
namespace {

using Names = std::vector<std::string>;
using test::throws;

std::string npy_with(const std::string& header, const std::string& data = "") {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, ReadsWhatItWrites) {
  test::Random random(1);
  for (const DType dtype : {DType::f16, DType::f64, DType::i8, DType::u64, DType::boolean}) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{0, 2}, Shape{2, 1, 3, 1, 1, 2, 1, 2}}) {
      const Tensor tensor = test::random_tensor(random, {dtype, shape});
      const std::string file = to_npy(tensor);
      EXPECT_EQ((file.size() - tensor.bytes()) % 64, 0U);
      EXPECT_TRUE(test::same(read_npy(as_bytes(file)), tensor));
    }
  }
}

TEST(Npy, WritesBFloat16AsFloat32) {
  const std::string file = to_npy(Tensor::of<BFloat16>({1}, {BFloat16{0x3fc0}}));
  EXPECT_TRUE(test::same(read_npy(as_bytes(file)), Tensor::of<float>({1}, {1.5F})));
}

TEST(Npy, ReadsOtherWritersHeaders) {
  const std::string file =
      npy_with(R"({"shape":(2L, 2L),"fortran_order" : True,"descr":"u1"})", "\1\2\3\4");
  EXPECT_TRUE(test::same(read_npy(as_bytes(file)), Tensor::of<std::uint8_t>({2, 2}, {1, 3, 2, 4})));
}

TEST(Npy, RefusesBadHeaders) {
  const std::string start = "{'descr': '<f4', 'fortran_order': False";
  const std::pair<std::string, std::string> cases[] = {
      {"}", "lacks the key \"shape\""},
      {", 'descr': '<f8'}", "unexpected key \"descr\""},
      {", 'shape': (-1,)}", "expected an extent"},
      {", 'shape': (99999999999999999999,)}", "expected an extent"},
      {", 'shape': (1000000000000,)}", "expected 4000000000000 bytes"},
      {", 'shape': (4611686018427387904,)}", "too large"},
      {", 'shape", "a closing quote"},
  };
  for (const auto& [end, message] : cases) {
    const std::string file = npy_with(start + end);
    EXPECT_THAT([&] { read_npy(as_bytes(file)); }, throws<BadInput>(message)) << end;
  }
}

// Every truncation is refused. A changed byte is refused or read, and does nothing worse.
template <class Read>
void expect_robust(const std::string& file, const Read& read) {
  read(as_bytes(file));
  for (std::size_t at = 0; at < file.size(); ++at) {
    const std::vector<std::uint8_t> cut(file.data(), file.data() + at);
    EXPECT_THROW(read(cut), Error) << at;
    for (const int value : {0x00, 0x01, 0x39, 0x7f, 0x80, 0xff}) {
      std::vector<std::uint8_t> changed(file.begin(), file.end());
      changed[at] = value;
      try {
        read(changed);
      } catch (const Error& error) {
        EXPECT_STRNE(error.what(), "");
      }
    }
  }
}

TEST(Damage, Npy) { expect_robust(to_npy(Tensor({DType::i16, {2, 3}})), read_npy); }

TEST(Damage, Wav) {
  using std::string_literals::operator""s;
  const std::string format = "fmt \x10\0\0\0\1\0\2\0\x40\x1f\0\0\0\0\0\0\4\0\x10\0"s;
  expect_robust("RIFF\0\0\0\0WAVE"s + format + "data\x08\0\0\0ABCDEFGH"s, [](Bytes file) {
    Notices notices;
    fit_audio(read_wav(file), {DType::f32, {1, Shape::unknown}}, {.rate = 16000},
              Guessing::misleads, notices);
  });
}

TEST(Damage, TensorProto) {
  // Its extent is 2, its type int16, and then comes its raw data.
  expect_robust("\x08\x02\x10\x05\x4a\x04wxyz",
                [](Bytes file) { read_tensor_proto(file, "x.pb"); });
}

TEST(Damage, Bmp) {
  std::string file = "BM" + std::string(68, '\0');
  // The pixels' offset, the header's size, width, height, depth and the palette's size.
  for (const auto& [at, value] :
       {std::pair{10, 62}, {14, 40}, {18, 3}, {22, 2}, {28, 8}, {46, 2}}) {
    file[at] = static_cast<char>(value);
  }
  expect_robust(file, [](Bytes bytes) { return read_bmp(bytes, {}); });
}

TEST(Resample, KeepsAFlatImageFlatAtAnySize) {
  test::Random random(2);
  const auto extent = [&] { return test::pick(random, 1, 40); };
  for (int trial = 0; trial < 300; ++trial) {
    const Image image{Tensor({DType::u8, {extent(), extent(), 1}}), "flat"};
    std::ranges::fill(image.pixels.mutable_values<std::uint8_t>(), 200);
    const ResizeMode mode = test::pick(random, {ResizeMode::stretch, ResizeMode::crop});
    const auto [min, max] = std::ranges::minmax(resample(image, extent(), extent(), mode));
    EXPECT_NEAR(min, 200, 1e-3);
    EXPECT_NEAR(max, 200, 1e-3);
  }
}

TEST(Text, EscapesWhatATerminalWouldObey) {
  const std::pair<std::string, std::string> cases[] = {
      {"café 猫 🐦", "café 猫 🐦"},        {"a\x1b\n\x7f", R"(a\x1b\x0a\x7f)"},
      {"\xc2\x9b", R"(\xc2\x9b)"},          // a C1 control
      {"\xe2\x80\xa8", R"(\xe2\x80\xa8)"},  // the line separator
      {"\xc0\xaf", R"(\xc0\xaf)"},          // overlong
      {"\xed\xa0\x80", R"(\xed\xa0\x80)"},  // a surrogate
      {"\xe7\x8c", R"(\xe7\x8c)"},          // cut short
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(printable(text), expected);
}

TEST(Text, DecodesUtf16AndSaysWhereItIsDamaged) {
  using std::string_literals::operator""s;
  EXPECT_EQ(decode_text(as_bytes("\xff\xfe\xe9\0\x3d\xd8\x26\xdc"s)), "é🐦");
  EXPECT_EQ(decode_text(as_bytes("\xfe\xff\0\xe9\xd8\x3d\xdc\x26"s)), "é🐦");
  for (const std::string& end : {"\x3d\xd8"s, "\x3d\xd8x\0"s, "\x26\xdc"s, "x"s}) {
    const std::string file = "\xff\xfe\x3d\xd8\x26\xdc" + end;
    EXPECT_THAT([&] { decode_text(as_bytes(file)); }, throws<BadInput>("UTF-16 at byte 6"));
  }
}

TEST(Labels, FitTheClasses) {
  const std::pair<Names, Names> cases[] = {
      {{"a", "b", "", ""}, {"a", "b"}},
      {{"a", "", "c"}, {"a", "", "c"}},
      {{"", "a", "", "b"}, {"a", "b"}},
      {{"0 a", "1: b", "2\tc d", "3,e"}, {"a", "b", "c d", "e"}},
      {{"3 d", "", "0 a"}, {"a", "", "", "d"}},
      {{"1 star", "2 stars"}, {"1 star", "2 stars"}},
      {{"1", "0"}, {"1", "0"}},
      {{"0.5", "1.5"}, {"0.5", "1.5"}},
      {{"0-9", "10-19"}, {"0-9", "10-19"}},
      {{"0 km/h", "50 km/h"}, {"0 km/h", "50 km/h"}},
      {{"0,a, b", "1,c, d"}, {"a, b", "c, d"}},
      {{"0,name", "1,date"}, {"name", "date"}},
      {{"name", "date"}, {"name", "date"}},
      {{"1,000", "2,000"}, {"1,000", "2,000"}},
      {{R"("12"" disc")", R"("")", R"(7" disc)"}, {R"(12" disc)", "", R"(7" disc)"}},
  };
  for (const auto& [lines, expected] : cases) {
    Notices notices;
    EXPECT_EQ(fit_labels({lines}, expected.size(), notices), expected);
  }
}

TEST(Labels, MatchImageNetsBackgroundClass) {
  Names without(1000, "other");
  without[0] = "tench";
  Names with = without;
  with.insert(with.begin(), "background");
  Notices notices;
  EXPECT_EQ(fit_labels({without}, 1001, notices), with);
  EXPECT_EQ(fit_labels({with}, 1000, notices), without);
  EXPECT_EQ(notices.size(), 2U);

  with.pop_back();
  EXPECT_THAT([&] { fit_labels({with}, 1001, notices); }, throws<BadInput>("found 1000"));
}

TEST(Labels, RefuseAnotherCount) {
  Notices notices;
  const auto fitting = [&](const Names& lines) {
    return [&, lines] { fit_labels({lines}, 3, notices); };
  };
  EXPECT_THAT(fitting({}), throws<BadInput>("expected 3 labels"));
  EXPECT_THAT(fitting({"title", "a", "b", "c"}), throws<BadInput>("found 4"));
  EXPECT_THAT(fitting({"0 a", "99999999999 b"}), throws<BadInput>("indices 0 to 99999999999"));
}

}  // namespace
}  // namespace junco::io
