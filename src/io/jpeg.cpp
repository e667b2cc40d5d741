#include <array>
#include <cstdio>

#include <jpeglib.h>
// The list of message codes depends on the configuration that jpeglib.h brings.
#include <jerror.h>

#include "io/codecs.hpp"

namespace junco::io {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

// A warning means that pixels are being made up, unless it is one of these.
bool is_harmless(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
         warning == JWRN_ADOBE_XFORM || warning == JWRN_NOT_SEQUENTIAL;
}

// Adobe's programs set the convention that 255 means no ink.
Tensor cmyk_to_rgb(const Tensor& cmyk) {
  Tensor rgb = allocate_pixels(DType::u8, cmyk.shape()[0], cmyk.shape()[1], 3);
  const Bytes in = cmyk.values<std::uint8_t>();
  auto out = rgb.mutable_values<std::uint8_t>().begin();
  for (std::size_t at = 0; at < in.size(); at += 4) {
    for (const std::uint8_t ink : in.subspan(at, 3)) *out++ = (ink * in[at + 3] + 127) / 255;
  }
  return rgb;
}

class JpegReader {
 public:
  JpegReader() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = &on_error;
    errors_.emit_message = &on_message;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  Image read(Bytes file, const Limits& limits) {
    attempt([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, file.data(), file.size());
      jpeg_save_markers(&jpeg_, exif_marker, 0xffff);
      jpeg_read_header(&jpeg_, TRUE);
      jpeg_calc_output_dimensions(&jpeg_);
    });
    check<Unsupported>(jpeg_.out_color_space != JCS_UNKNOWN,
                       "expected a grey, RGB or CMYK JPEG image, found one with {} components",
                       jpeg_.num_components);
    check_image_size(jpeg_.output_height, jpeg_.output_width, limits);
    const Tensor pixels = allocate_pixels(DType::u8, jpeg_.output_height, jpeg_.output_width,
                                          jpeg_.output_components);
    auto* rows = static_cast<JSAMPLE*>(pixels.mutable_data());
    const std::size_t row_size = pixels.bytes() / jpeg_.output_height;
    attempt([&] {
      jpeg_start_decompress(&jpeg_);
      while (jpeg_.output_scanline < jpeg_.output_height) {
        JSAMPROW row = rows + jpeg_.output_scanline * row_size;
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
    });
    const bool is_cmyk = jpeg_.out_color_space == JCS_CMYK;
    return {is_cmyk ? cmyk_to_rgb(pixels) : pixels, "JPEG", orientation()};
  }

 private:
  template <class Body>
  void attempt(const Body& body) {
    if (jumps_out(on_failure_, body)) fail("cannot decode the JPEG image: {}", message_.data());
  }

  int orientation() const {
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const Bytes block(marker->data, marker->data_length);
      if (as_text(block).starts_with(exif_prefix)) {
        return exif_orientation(block.subspan(exif_prefix.size()));
      }
    }
    return 1;
  }

  [[noreturn]] static void on_error(j_common_ptr jpeg) {
    auto* reader = static_cast<JpegReader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, reader->message_.data());
    std::longjmp(reader->on_failure_, 1);
  }

  static void on_message(j_common_ptr jpeg, int level) {
    const bool is_warning = level < 0;
    if (is_warning && !is_harmless(jpeg->err->msg_code)) on_error(jpeg);
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf on_failure_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

}  // namespace

bool is_jpeg(Bytes file) { return as_text(file).starts_with("\xff\xd8\xff"); }

Image read_jpeg(Bytes file, const Limits& limits) { return JpegReader().read(file, limits); }

}  // namespace junco::io
