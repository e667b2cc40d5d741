#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// All that Junco asks of the operating system beyond the C++ library. Each system implements it in
// a folder of its own, and no other code includes a system's headers. What to do with the answers
// is decided by the callers, so it is the same on every system.
//
// A system that lacks something gives the "unknown" answer that the function names, or ignores a
// hint. Unless it says otherwise, a function that fails throws std::system_error.

namespace junco::platform {

// Pages

/// Readable and writable memory that is no part of the heap. A page costs nothing until it is used.
struct Pages {
  std::byte* start = nullptr;
  std::size_t bytes = 0;
};

/// The size of the large pages that `prefer_huge_pages` asks for.
constexpr std::size_t huge_page_bytes = 2 << 20;

std::size_t page_bytes();

/// At least so many bytes. If that is a huge page or more, they start on one. Null on failure.
Pages map_pages(std::size_t bytes) noexcept;
/// Gives back the whole pages after the first `bytes`.
void shrink_pages(Pages& pages, std::size_t bytes) noexcept;
void unmap_pages(const Pages& pages) noexcept;

/// A hint for the first `bytes`, before they are used.
void prefer_huge_pages(const Pages& pages, std::size_t bytes) noexcept;
/// A hint that any memory is about to be written, which spares it a fault for each page.
void populate(std::byte* start, std::size_t bytes) noexcept;

/// A hint that the whole pages among these bytes are of no more use. They may then read as zeros.
void discard(std::span<const std::byte> bytes) noexcept;

/// The least of the machine's memory and the limits on this process. INT64_MAX is unknown.
std::int64_t memory_limit();

// Files

/// An open file, pipe or device, with no buffer. Programs that the process starts do not inherit
/// it. A signal ends a wait for a pipe, as a failure.
class File {
 public:
  static File for_reading(const std::filesystem::path& path);
  /// One that exists. It is not emptied.
  static File for_writing(const std::filesystem::path& path);
  /// One that does not exist. It gets at most `permissions`, or else those of any new file.
  static File create(const std::filesystem::path& path,
                     std::optional<std::filesystem::perms> permissions = {});
  /// The process's own stream stays open when this is destroyed.
  static File standard_output();

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  void seek(std::uint64_t offset) const;
  /// Gives the count, which falls short only at the end.
  std::size_t read(void* bytes, std::size_t count) const;
  /// All of them. On failure the file is cut back to where they began, which a pipe cannot be.
  void write(std::string_view bytes) const;
  /// Waits until what was written would outlast a crash of the system.
  void sync() const;

 private:
  friend class FileMapping;
  explicit File(std::intptr_t handle);

  std::intptr_t handle_;
};

/// A file's bytes in memory, without a copy. Writers are kept out while it lasts, so that the bytes
/// cannot change or vanish under a reader.
class FileMapping {
 public:
  /// For a regular file. Null if it cannot be mapped, or if writers cannot be kept out.
  static std::unique_ptr<FileMapping> open(const std::filesystem::path& path);

  FileMapping(const FileMapping&) = delete;
  FileMapping& operator=(const FileMapping&) = delete;
  ~FileMapping();

  std::span<const std::byte> bytes() const { return {pages_.start, pages_.bytes}; }
  /// As `platform::discard`. Until it is detached, this may also take the pages around them.
  void discard(std::span<const std::byte> part) const noexcept;
  /// Puts a copy at the same address, and lets the file go. Throws std::bad_alloc.
  void detach();

 private:
  explicit FileMapping(File file);
  void release_file();

  std::optional<File> file_;
  Pages pages_;
};

/// Throws unless the process may write to the file, or make files in the folder.
void require_writable(const std::filesystem::path& path);

/// Whether it is the regular file that standard output was redirected to.
bool is_standard_output(const std::filesystem::path& path);
bool is_standard_error_a_terminal();

/// Where the user's programs keep files that only save time. Empty is unknown.
std::filesystem::path cache_folder();

// The processor

/// For people to read. Empty is unknown.
std::string processor_name();

/// The numbers of the CPUs that the calling thread may run on. Never empty.
std::vector<int> allowed_cpus();
/// How many cores' worth of time the process may use, rounded up. INT64_MAX is no limit.
std::int64_t cpu_quota();
/// By CPU number, in any one unit. 0, or a CPU past the end, is unknown.
std::vector<std::int64_t> core_speeds();

/// One core's share of each data cache. 0 is unknown.
struct CacheSizes {
  std::int64_t level1_bytes = 0;
  std::int64_t level2_bytes = 0;
};

/// Of the fastest core.
CacheSizes cache_sizes();

/// Only the system knows these. An x86 processor tells its features itself.
enum class ArmFeature { dotprod, i8mm, float16, bfloat16 };

/// Whether every core has it.
bool has_feature(ArmFeature feature);

// Shared libraries

/// The files in which a library such as "OpenCL" may be, the likeliest first.
std::vector<std::string> library_files(const std::string& name, int major_version);

/// A library that stays loaded until the process ends, unless it is closed.
class Library {
 public:
  /// Takes a path, or a name for the system to search. Throws std::runtime_error.
  explicit Library(const std::string& file);

  /// Null if it lacks the symbol.
  void* find(const char* symbol) const;
  /// Nothing that was found may be used afterwards.
  void close() const;

 private:
  void* handle_;
};

// Fork and signals

using Handler = void (*)();

/// What each later `fork` calls. Any may be null.
void on_fork(Handler before, Handler in_parent, Handler in_child) noexcept;

/// Threads that `start` starts leave the process's signals to the program's own threads.
void start_without_signals(const std::function<void()>& start);

/// Holds back the signals that end a program, such as Ctrl-C's, until `body` is over. They still
/// interrupt a wait for a pipe. For one thread at a time.
void without_interruption(const std::function<void()>& body);

/// Has Ctrl-C call `listener` after the program's own handler, if the program has one. It lasts
/// until the program sets a handler again. Handlers that pass Ctrl-C on may then form a ring that
/// misses the program's, and `on_ring` is called in its place. Both run in a signal handler.
void listen_to_interrupts(Handler listener, Handler on_ring);
/// Returns once no thread is in that listener.
void wait_for_interrupt_listener();

}  // namespace junco::platform
