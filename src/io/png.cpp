#include <array>
#include <bit>
#include <cstdio>
#include <cstring>

#include <png.h>

#include "io/codecs.hpp"

namespace junco::io {
namespace {

class PngReader {
 public:
  explicit PngReader(Bytes file)
      : unread_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_error_fn(png_, this, &on_error, [](png_structp, png_const_charp) {});
    png_set_read_fn(png_, this, &on_read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Image read(const Limits& limits) {
    attempt([&] { png_read_info(png_, info_); });
    const std::int64_t height = png_get_image_height(png_, info_);
    const std::int64_t width = png_get_image_width(png_, info_);
    constexpr std::size_t best_deflate_ratio = 1032;
    check(height * png_get_rowbytes(png_, info_) / best_deflate_ratio <= unread_.size(),
          "the PNG image is cut short: {} bytes cannot hold {}x{} pixels", unread_.size(), width,
          height);
    check_image_size(height, width, limits);

    int passes = 0;
    attempt([&] {
      png_set_expand(png_);  // palettes, depths under 8, and a transparent colour
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    const DType dtype = png_get_bit_depth(png_, info_) == 16 ? DType::u16 : DType::u8;
    const Tensor pixels = allocate_pixels(dtype, height, width, png_get_channels(png_, info_));
    auto* rows = static_cast<png_bytep>(pixels.mutable_data());
    const std::size_t row_size = pixels.bytes() / height;
    attempt([&] {
      for (std::int64_t i = 0; i < passes * height; ++i) {
        png_read_row(png_, rows + i % height * row_size, nullptr);
      }
    });
    // The pixels have passed their checksums, so damage after them costs at most an orientation.
    jumps_out(on_failure_, [&] { png_read_end(png_, info_); });
    return {pixels, "PNG", orientation()};
  }

 private:
  template <class Body>
  void attempt(const Body& body) {
    if (jumps_out(on_failure_, body)) fail("the PNG image is damaged: {}", message_.data());
  }

  int orientation() const {
    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    return png_get_eXIf_1(png_, info_, &size, &exif) != 0 ? exif_orientation({exif, size}) : 1;
  }

  static void on_read(png_structp png, png_bytep out, std::size_t size) {
    Bytes& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
    if (size > unread.size()) png_error(png, "the file is cut short");
    std::memcpy(out, unread.data(), size);
    unread = unread.subspan(size);
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    auto* reader = static_cast<PngReader*>(png_get_error_ptr(png));
    std::snprintf(reader->message_.data(), reader->message_.size(), "%s", message);
    std::longjmp(reader->on_failure_, 1);
  }

  Bytes unread_;
  png_structp png_;
  png_infop info_;
  std::jmp_buf on_failure_{};
  std::array<char, 256> message_{};
};

}  // namespace

bool is_png(Bytes file) { return as_text(file).starts_with("\x89PNG"); }

Image read_png(Bytes file, const Limits& limits) { return PngReader(file).read(limits); }

}  // namespace junco::io
