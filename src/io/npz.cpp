#include "io/npz.hpp"

#include <algorithm>
#include <set>

#include "io/npy.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "io/zip.hpp"

namespace junco::io {
namespace {

constexpr std::string_view suffix = ".npy";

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

}  // namespace

std::vector<NamedTensor> read_npz(Bytes file, const Limits& limits) {
  std::vector<NamedTensor> arrays;
  for_each_member(file, limits, [&](const ZipMember& member) {
    std::string key = member.name;
    if (key.ends_with(suffix)) key.resize(key.size() - suffix.size());
    arrays.push_back({std::move(key), read_npy(as_bytes(member.content))});
  });
  return arrays;
}

void write_npz(const std::filesystem::path& path, std::span<const NamedTensor> arrays) {
  std::vector<ZipMember> members;
  std::set<std::string> taken;
  for (const auto& [name, tensor] : arrays) {
    members.push_back({unique_member_name(safe_key(name), taken), to_npy(tensor)});
  }
  write_whole_file(path, to_zip(members));
}

}  // namespace junco::io
