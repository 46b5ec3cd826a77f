#include "experiments/storage/writer_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "icasweep/error.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

fs::path hidden_beside(const fs::path& output, const char* suffix) {
  return output.parent_path() / fmt::format(".{}.{}", output.filename().string(), suffix);
}

struct flock exclusive_lock() {
  struct flock request{};
  request.l_type = F_WRLCK;
  request.l_whence = SEEK_SET;
  return request;
}

// The first line of a lock file whose process may be alive, or else the last line.
struct LockSignature {
  pid_t process = 0;
  std::string host;
  off_t end = 0;  // of the line

  explicit LockSignature(const fs::path& lock_path) {
    std::ifstream lines(lock_path);
    while (!may_be_alive() && lines >> process >> host && lines.ignore()) end = lines.tellg();
  }

  std::string description() const {
    return host.empty() ? "another process" : fmt::format("process {} on {}", process, host);
  }
  // All that can be known on a file system without locks, as Lustre may be.
  bool may_be_alive() const {
    return !host.empty() && (host != this_host() || ::kill(process, 0) == 0 || errno == EPERM);
  }
};

bool sign(const RawFile& lock) { return ::dprintf(lock.descriptor(), "%d %s\n", ::getpid(), this_host().c_str()) > 0; }

void take_lock(const RawFile& lock, const fs::path& lock_path, const fs::path& output) {
  struct flock request = exclusive_lock();
  if (::fcntl(lock.descriptor(), F_OFD_SETLK, &request) == 0) {
    // The signature is only for messages here, so a full disk need not be reported.
    if (::ftruncate(lock.descriptor(), 0) == 0) sign(lock);
    return;
  }
  if (errno == EAGAIN || errno == EACCES) {
    throw InputError(fmt::format("{} is locked: another run is writing it ({}); let that end, or choose another output",
                                 output.string(), LockSignature(lock_path).description()));
  }
  // Without locks, each contender appends its signature before it looks, and the first that is alive wins.
  if (!sign(lock)) throw std::system_error(errno, std::generic_category(), lock_path.string());
  const LockSignature first(lock_path);
  if (first.end != ::lseek(lock.descriptor(), 0, SEEK_CUR) && lock.still_named()) {
    throw InputError(
        fmt::format("{} is locked by {}. This file system cannot tell whether that run has ended; if it has, delete {}",
                    output.string(), first.description(), lock_path.string()));
  }
}

// Some mounts' locks hold only within a host, so drafts from other hosts are left to the next writer of their output.
void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.extension() != ".draft" || !entry.filename().string().starts_with('.')) continue;
    const fs::path output = folder / entry.stem().string().substr(1);
    const LockSignature signature(hidden_beside(output, "lock"));
    if (signature.host != this_host() || signature.may_be_alive()) continue;
    try {
      const WriterLock clears_up(output);
    } catch (const InputError&) {  // its own command has started again
    }
  }
}

}  // namespace

WriterLock::WriterLock(const fs::path& output) {
  require_writable_place(output);
  draft_folder_ = hidden_beside(follow_links(output), "draft");
  lock_path_ = hidden_beside(follow_links(output), "lock");
  try {
    // The last holder removes the lock file as it ends, so the one that was opened may no longer be the lock.
    do {
      lock_.emplace(lock_path_, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW);
      take_lock(*lock_, lock_path_, output);
    } while (!lock_->still_named());
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write {}: {}", output.string(), error.what()));
  }
  std::error_code ignored;
  fs::remove_all(draft_folder_, ignored);
}

WriterLock::~WriterLock() {
  // If the lock file was deleted, the names may be another holder's by now.
  if (!lock_ || !lock_->still_named()) return;
  std::error_code ignored;
  fs::remove_all(draft_folder_, ignored);
  fs::remove(lock_path_, ignored);
}

const fs::path& WriterLock::draft_folder() const {
  if (::mkdir(draft_folder_.c_str(), S_IRWXU) == 0) {
    remove_abandoned_drafts(draft_folder_.parent_path());
  } else if (const int code = errno; code != EEXIST || fs::is_symlink(draft_folder_)) {
    throw InputError(fmt::format("cannot write {}: {}", draft_folder_.string(), std::strerror(code)));
  }
  return draft_folder_;
}

std::optional<std::string> WriterLock::holder(const fs::path& output) {
  const fs::path lock_path = hidden_beside(follow_links(output), "lock");
  try {
    const RawFile lock(lock_path, O_RDONLY);
    const LockSignature signature(lock_path);
    struct flock request = exclusive_lock();
    const bool has_locks = ::fcntl(lock.descriptor(), F_OFD_GETLK, &request) == 0;
    if (has_locks ? request.l_type != F_UNLCK : signature.may_be_alive()) return signature.description();
  } catch (const std::system_error&) {  // no lock file, so no holder
  }
  return std::nullopt;
}

void require_writable_place(const fs::path& output) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot write {}: {}", output.string(), reason));
  };
  if (output.empty()) throw InputError("the output's name is empty; give a file name");
  std::error_code ignored;
  const fs::path target = follow_links(output);
  if (!target.has_filename() || fs::is_directory(target, ignored)) refuse("it is a folder; give a file name");
  if (fs::is_other(target, ignored)) refuse("it is not an ordinary file");
  const fs::path folder = target.parent_path();
  if (!fs::is_directory(folder, ignored)) refuse(fmt::format("there is no folder {}", folder.string()));
  if (::access(folder.c_str(), W_OK | X_OK) != 0) refuse(fmt::format("{}: {}", folder.string(), std::strerror(errno)));
}

fs::path follow_links(const fs::path& file) {
  try {
    // weakly_canonical() stops at a link to a file that is still to be made.
    fs::path target = fs::weakly_canonical(fs::absolute(file));
    for (int hop = 0; hop < 40 && fs::is_symlink(target); ++hop) {
      target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
    }
    return target;
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot reach {}: {}", file.string(), error.code().message()));
  }
}

std::string this_host() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace icasweep
