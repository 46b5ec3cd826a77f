#pragma once

#include <filesystem>
#include <string>

namespace icasweep {

// Throws InputError, which starts with the file's name, unless it is an ordinary file with something to read.
void require_readable_file(const std::filesystem::path& file);

// Fewer if the file is shorter, and none if it cannot be read.
std::string first_bytes(const std::filesystem::path& file, std::size_t count);

}  // namespace icasweep
