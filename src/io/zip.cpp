#include "io/zip.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>
#include <vector>

#include <zip.h>

namespace junco::io {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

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
  check(archive != nullptr, "the archive is damaged or cut short: {}", reason);
  zip_source_keep(source.get());  // the archive took the one reference
  return archive;
}

// Memory grows with what `read` delivers, since the sizes that an archive declares may be false.
template <class Stream>
bool read_to_end(zip_int64_t (*read)(Stream*, void*, zip_uint64_t), Stream* stream,
                 std::string& bytes, std::size_t most = SIZE_MAX) {
  std::array<char, 1 << 16> chunk{};
  zip_int64_t size = 0;
  while ((size = read(stream, chunk.data(), chunk.size())) > 0) {
    check(bytes.append(chunk.data(), size).size() <= most,
          "it unpacks to more than the {} bytes that it declares", most);
  }
  return size == 0;
}

std::vector<std::size_t> declared_sizes(zip_t* archive, std::size_t packed, const Limits& limits) {
  std::vector<std::size_t> sizes(zip_get_num_entries(archive, 0));
  std::size_t left = std::max(limits.max_unpacked, limits.max_unpacked + packed);  // it may wrap
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    zip_stat_t member;
    check(zip_stat_index(archive, i, 0, &member) == 0, "cannot read the size of member {}", i);
    check<Unsupported>(member.size <= left,
                       "unpacking the archive adds more than the limit of {} bytes; raise it with "
                       "--max-unpacked",
                       limits.max_unpacked);
    left -= sizes[i] = member.size;
  }
  return sizes;
}

std::string read_member(zip_t* archive, zip_uint64_t index, std::size_t declared) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive, index, 0), &zip_fclose);
  if (!member) fail("cannot unpack it: {}", zip_strerror(archive));
  std::string bytes;
  if (!read_to_end(&zip_fread, member.get(), bytes, declared)) {
    fail("cannot unpack it: {}", zip_file_strerror(member.get()));
  }
  return bytes;
}

// Folders, and what macOS adds to an archive that is packed by hand.
bool is_clutter(std::string_view name) {
  return name.ends_with('/') || name.starts_with("__MACOSX/");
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

}  // namespace

bool is_zip(Bytes file) {
  return as_text(file).starts_with("PK\x03\x04") || as_text(file).starts_with(end_record_magic);
}

void for_each_member(Bytes file, const Limits& limits,
                     const std::function<void(const ZipMember&)>& take) {
  const Archive archive = open_archive(memory_source(file), ZIP_RDONLY);
  const std::vector<std::size_t> sizes = declared_sizes(archive.get(), file.size(), limits);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* name = zip_get_name(archive.get(), i, 0);
    check(name != nullptr, "cannot read the name of member {}", i);
    if (is_clutter(name)) continue;
    with_context([&] { return fmt::format("member \"{}\"", name); },
                 [&] {
                   take({name, read_member(archive.get(), i, sizes[i])});
                 });
  }
}

std::string to_zip(std::span<const ZipMember> members) {
  // libzip writes nothing for an archive without members.
  if (members.empty()) return std::string(end_record_magic).append(end_record_fields_size, '\0');

  const Source memory = memory_source({});
  Archive archive = open_archive(memory, ZIP_TRUNCATE);
  for (const auto& [name, content] : members) add_member(archive.get(), name, content);
  if (zip_close(archive.get()) != 0) {
    fail<FileError>("cannot pack the arrays: {}", zip_strerror(archive.get()));
  }
  std::ignore = archive.release();  // closing freed it

  std::string bytes;
  check<FileError>(
      zip_source_open(memory.get()) == 0 && read_to_end(&zip_source_read, memory.get(), bytes),
      "cannot read back the packed arrays");
  return bytes;
}

}  // namespace junco::io
