#include "io/npz.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <tuple>

#include <zip.h>

#include "core/write_file.hpp"
#include "io/bytes.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::string_view suffix = ".npy";
constexpr std::string_view end_record_magic = "PK\x05\x06";  // all there is to an empty archive
constexpr std::size_t end_record_fields_size = 18;

Source memory_source(Bytes bytes) {
  Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), &zip_source_free);
  if (!source) throw std::bad_alloc();
  return source;
}

Archive open_archive(const Source& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  Archive archive(zip_open_from_source(source.get(), flags, &error), &zip_discard);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  check(archive != nullptr, "the .npz archive is damaged or cut short: {}", reason);
  zip_source_keep(source.get());  // the archive took the one reference
  return archive;
}

// Memory grows with what `read` delivers, since the sizes that an archive declares may be false.
template <class Stream>
bool read_to_end(zip_int64_t (*read)(Stream*, void*, zip_uint64_t), Stream* stream,
                 std::string& bytes) {
  std::array<char, 1 << 16> chunk{};
  zip_int64_t size = 0;
  while ((size = read(stream, chunk.data(), chunk.size())) > 0) bytes.append(chunk.data(), size);
  return size == 0;
}

Tensor read_member(zip_t* archive, zip_uint64_t index) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive, index, 0), &zip_fclose);
  if (!member) fail("cannot unpack it: {}", zip_strerror(archive));
  std::string bytes;
  if (!read_to_end(&zip_fread, member.get(), bytes)) {
    fail("cannot unpack it: {}", zip_file_strerror(member.get()));
  }
  return read_npy(as_bytes(bytes));
}

// Folders, and what macOS adds to an archive that is packed by hand.
bool is_clutter(std::string_view name) {
  return name.ends_with('/') || name.starts_with("__MACOSX/");
}

// Tensor names keep their slashes, unless unpacking could then leave the current folder.
std::string safe_key(std::string_view name) {
  constexpr std::size_t longest = 200;  // file systems stop at 255 bytes
  std::string key = printable(printable(name).substr(0, longest));
  std::ranges::replace(key, '\\', '_');
  const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
  if (key.starts_with('/') || has("./") || has("//") || has(":/")) {
    std::ranges::replace(key, '/', '_');
  }
  return key.empty() ? "output" : key;
}

// NumPy finds a member with or without its suffix, so a key takes both spellings.
std::string unique_member_name(const std::string& key, std::set<std::string>& taken) {
  for (int count = 1;; ++count) {
    const std::string candidate = count == 1 ? key : fmt::format("{}_{}", key, count);
    std::string member = candidate + std::string(suffix);
    if (taken.contains(candidate) || taken.contains(member)) continue;
    taken.insert({candidate, member});
    return member;
  }
}

// `bytes` must live until the archive is closed.
void add_member(zip_t* archive, const std::string& name, const std::string& bytes) {
  const Source source = memory_source(as_bytes(bytes));
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
  if (index < 0) fail<FileError>("cannot pack \"{}\": {}", name, zip_strerror(archive));
  zip_source_keep(source.get());
  zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  // A fixed date, 1 January 1980, gives equal arrays equal files.
  zip_file_set_dostime(archive, index, 0, 1 << 5 | 1, 0);
}

std::string to_npz(std::span<const NamedTensor> arrays) {
  // libzip writes nothing for an archive without members.
  if (arrays.empty()) return std::string(end_record_magic).append(end_record_fields_size, '\0');

  std::vector<std::string> members(arrays.size());
  const Source memory = memory_source({});
  Archive archive = open_archive(memory, ZIP_TRUNCATE);
  std::set<std::string> taken;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    members[i] = to_npy(arrays[i].tensor);
    add_member(archive.get(), unique_member_name(safe_key(arrays[i].name), taken), members[i]);
  }
  if (zip_close(archive.get()) != 0) {
    fail<FileError>("cannot pack the arrays: {}", zip_strerror(archive.get()));
  }
  std::ignore = archive.release();  // closing freed it
  members.clear();

  std::string bytes;
  check<FileError>(
      zip_source_open(memory.get()) == 0 && read_to_end(&zip_source_read, memory.get(), bytes),
      "cannot read back the packed arrays");
  return bytes;
}

}  // namespace

bool is_npz(Bytes file) {
  return as_text(file).starts_with("PK\x03\x04") || as_text(file).starts_with(end_record_magic);
}

std::vector<NamedTensor> read_npz(Bytes file) {
  const Archive archive = open_archive(memory_source(file), ZIP_RDONLY);
  std::vector<NamedTensor> arrays;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* member = zip_get_name(archive.get(), i, 0);
    check(member != nullptr, "cannot read the name of member {}", i);
    std::string name = member;
    if (is_clutter(name)) continue;
    Tensor tensor = with_context([&] { return fmt::format("member \"{}\"", member); },
                                 [&] { return read_member(archive.get(), i); });
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
    arrays.push_back({std::move(name), std::move(tensor)});
  }
  return arrays;
}

void write_npz(const std::filesystem::path& path, std::span<const NamedTensor> arrays) {
  write_file(path, {to_npz(arrays)});
}

}  // namespace junco::io
