#include "formats/onnx/file/external_data.hpp"

#include <algorithm>
#include <charconv>
#include <system_error>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/tensor.hpp"
#include "platform/platform.hpp"

namespace junco::formats::onnx {
namespace {

namespace fs = std::filesystem;

/// Zero if the tensor does not give it.
std::uint64_t number_named(const proto::Tensor& tensor, std::string_view key) {
  const std::string_view text = proto::find_property(tensor.external_data, key).value_or("0");
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  check(error == std::errc() && end == text.data() + text.size(),
        "the {} of its external data is \"{}\", which is not a number of bytes", key, text);
  return number;
}

bool is_under(const fs::path& real_file, const fs::path& folder) {
  const fs::path real_folder = fs::canonical(folder);
  return std::ranges::mismatch(real_folder, real_file).in1 == real_folder.end();
}

Tensor read_range(const fs::path& path, std::uint64_t offset, std::uint64_t size) {
  if (Budget* budget = Budget::current()) budget->add_file(size);
  Tensor bytes = uninitialized_tensor({DType::u8, {static_cast<std::int64_t>(size)}});
  try {
    const auto file = platform::File::for_reading(path);
    file.seek(offset);
    if (file.read(bytes.mutable_data(), size) == size) return bytes;
    throw std::system_error(make_error_code(std::errc::io_error));  // it has just shrunk
  } catch (const std::system_error& error) {
    throw fs::filesystem_error("", path, error.code());
  }
}

bool is_lfs_pointer(const fs::path& path) {
  constexpr std::string_view start = "version https://git-lfs";
  return fs::file_size(path) >= start.size() &&
         std::ranges::equal(read_range(path, 0, start.size()).values<std::uint8_t>(), start);
}

}  // namespace

fs::path ExternalData::find(std::string_view location) const {
  check(!location.empty() && location.find('\0') == std::string_view::npos,
        "its data is external, but it names no file");
  const fs::path relative = location;
  check(
      relative.is_relative() && std::find(relative.begin(), relative.end(), "..") == relative.end(),
      "the path of its external data, \"{}\", leaves the model's folder", location);

  // In a download cache, the model and its data are both links into one folder of blobs.
  std::vector<fs::path> folders;
  if (!folder_.empty()) folders.push_back(folder_);
  if (fs::is_regular_file(model_)) {
    if (folder_.empty()) folders.push_back(fs::absolute(model_).parent_path());
    folders.push_back(fs::canonical(model_).parent_path());
  }
  check<FileError>(!folders.empty(),
                   "the model keeps tensors in the file \"{}\", but did not come from a folder: "
                   "give one as Options::data_folder",
                   location);

  fs::path path = folders.front() / relative;
  if (folder_.empty() && !fs::exists(path)) path = folders.back() / relative;
  check<FileError>(fs::exists(path), "{}: the model's external data file is missing",
                   (folders.front() / relative).string());
  path = fs::canonical(path);
  check(
      std::ranges::any_of(folders, [&](const fs::path& folder) { return is_under(path, folder); }),
      "the path of its external data, \"{}\", leaves the model's folder: it is a link to {}",
      location, path.string());
  check(fs::is_regular_file(path), "its external data, \"{}\", is not a regular file", location);
  return path;
}

Tensor ExternalData::read(const proto::Tensor& tensor, std::uint64_t size) {
  const std::string_view location =
      proto::find_property(tensor.external_data, "location").value_or("");
  const std::uint64_t offset = number_named(tensor, "offset");
  const std::uint64_t length = number_named(tensor, "length");
  check(length == 0 || length == size,
        "it needs {} bytes, but its external data has a length of {}", size, length);
  try {
    const fs::path path = find(location);
    const std::uint64_t held = fs::file_size(path);
    if (offset > held || size > held - offset) {
      check(!is_lfs_pointer(path),
            "its external data file \"{}\" is a Git LFS pointer (`git lfs pull` fetches the data)",
            location);
      fail(
          "its external data file \"{}\" is too short: it has {} bytes, and the tensor needs {} "
          "at offset {}",
          location, held, size, offset);
    }
    // Overlapping tensors would let a small model fill the memory with copies of one file.
    File& file = files_.try_emplace(path, File{2 * held}).first->second;
    Tensor& bytes = file.ranges[{offset, size}];
    if (!bytes) {
      check<Unsupported>(size <= file.unread, "too many tensors overlap in \"{}\"", location);
      file.unread -= size;
      bytes = read_range(path, offset, size);
    }
    return bytes;
  } catch (const fs::filesystem_error& error) {
    fail<FileError>("{}: cannot read the model's external data: {}", error.path1().string(),
                    error.code().message());
  }
}

}  // namespace junco::formats::onnx
