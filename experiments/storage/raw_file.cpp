#include "experiments/storage/raw_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "icasweep/error.hpp"

namespace icasweep {

RawFile::RawFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("open");
}

RawFile::RawFile(int descriptor, std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
  if (descriptor_ < 0) fail("open");
}

RawFile::~RawFile() { ::close(descriptor_); }

bool RawFile::still_named() const {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor_, &opened) == 0 && ::stat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

void RawFile::read(std::span<std::byte> bytes, std::int64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t done = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (done == 0) throw InputError(fmt::format("{} is cut short", path_.string()));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail("read");
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void RawFile::write(std::span<const std::byte> bytes, std::int64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t done = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail("write");
    bytes = bytes.subspan(done);
    offset += done;
  }
}

// EINVAL means that the file system has no way to sync this kind of file, as some have not for folders.
void RawFile::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("sync");
}

void RawFile::sync_data() const {
  if (::fdatasync(descriptor_) != 0) fail("sync");
}

void RawFile::fail(const char* action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), fmt::format("cannot {} {}", action, path_.string()));
}

}  // namespace icasweep
