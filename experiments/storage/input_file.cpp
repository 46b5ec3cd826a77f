#include "experiments/storage/input_file.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "icasweep/error.hpp"

namespace icasweep {

void require_readable_file(const std::filesystem::path& file) {
  const auto refuse = [&](const std::string& reason) { throw InputError(file.string() + " " + reason); };
  if (::access(file.c_str(), R_OK) != 0)
    refuse(errno == ENOENT ? "does not exist" : std::string("cannot be read: ") + std::strerror(errno));
  if (!is_regular_file(file)) refuse(is_directory(file) ? "is a folder" : "is not an ordinary file");
  if (file_size(file) == 0) refuse("is empty");
}

std::string first_bytes(const std::filesystem::path& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace icasweep
