#include "experiments/storage/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "icasweep/error.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

mode_t without_group_privileges(mode_t mode) { return mode & (S_IRWXU | (mode & S_IRWXO) << 3 | S_IRWXO); }

// Changes when the file is made, replaced or written to.
std::string version_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

Permissions Permissions::no_wider_than(const fs::path& file) const {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return *this;
  Permissions narrower = *this;
  narrower.widest_ &= status.st_mode | S_IRWXU;
  if (without_group_privileges(status.st_mode) == (status.st_mode & ACCESSPERMS)) return narrower;
  if (group_ && group_ != status.st_gid) narrower.widest_ = without_group_privileges(narrower.widest_);
  narrower.group_ = status.st_gid;
  return narrower;
}

void Permissions::apply(const fs::path& file, mode_t mode) const {
  mode &= widest_;
  if (group_ && ::chown(file.c_str(), -1, *group_) != 0) mode = without_group_privileges(mode);
  ::chmod(file.c_str(), mode);  // fails only on a file system that has no permissions
}

OutputFile::OutputFile(const fs::path& file, const Permissions& permissions, const Objection& objection,
                       std::shared_ptr<WriterLock> lock)
    : lock_(std::move(lock)), permissions_(permissions) {
  require_writable_place(file);
  if (!lock_) lock_ = std::make_shared<WriterLock>(file);
  path_ = follow_links(file);
  judged_version_ = version_of(path_);
  if (fs::exists(path_)) require_writable_file(file);
  if (const std::string reason = holds_data(path_) ? objection(path_) : ""; !reason.empty()) {
    refuse_to_replace(file, reason);
  }
  draft_ = lock_->draft_folder() / file.filename();
}

void OutputFile::publish() {
  RawFile(draft_, O_RDONLY).sync();
  const bool replaces = fs::exists(path_);
  if (replaces && version_of(path_) != judged_version_) {
    throw std::runtime_error(fmt::format("{} was written by another program meanwhile, and is kept", path_.string()));
  }
  const fs::perms mode = fs::status(replaces ? path_ : draft_).permissions();
  permissions_.no_wider_than(path_).apply(draft_, static_cast<mode_t>(mode));
  fs::rename(draft_, path_);
  RawFile(path_.parent_path(), O_RDONLY).sync();
  std::error_code has_other_drafts;
  fs::remove(draft_.parent_path(), has_other_drafts);
}

void OutputFile::publish(std::string_view contents) {
  try {
    RawFile(draft_, O_WRONLY | O_CREAT).write(std::as_bytes(std::span(contents)), 0);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path_.string());
  }
  publish();
}

void OutputFile::remove() {
  if (version_of(path_) == judged_version_) fs::remove(path_);
}

bool holds_data(const fs::path& file) {
  std::error_code none;
  return fs::file_size(file, none) > 0 && !none;
}

std::optional<std::uintmax_t> free_bytes(const fs::path& file) {
  std::error_code unknown;
  const fs::space_info space = fs::space(follow_links(file).parent_path(), unknown);
  return unknown || space.capacity == 0 ? std::nullopt : std::optional(space.available);
}

void require_writable_file(const fs::path& file) {
  const bool marked = (static_cast<mode_t>(fs::status(file).permissions()) & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
  if (marked || ::access(file.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{} is read-only; make it writable, or choose another output", file.string()));
  }
}

void refuse_to_replace(const fs::path& file, const std::string& objection) {
  throw InputError(fmt::format("{} exists and {}; move it away, or choose another output", file.string(), objection));
}

void save_copy(const fs::path& original, const fs::path& copy) {
  OutputFile output(copy, Permissions().no_wider_than(original), [](const fs::path&) { return "is another file"; });
  fs::copy_file(original, output.draft());
  output.publish();
}

}  // namespace icasweep
