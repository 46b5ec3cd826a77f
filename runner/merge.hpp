#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace icasweep {

// Joins results files of one seed, and any that the output already holds, into the output. Gives sentences for the
// user. Throws InputError, with every file as it was, if they cannot be joined or disagree on a result.
std::vector<std::string> merge_results(std::span<const std::filesystem::path> inputs,
                                       const std::filesystem::path& output);

}  // namespace icasweep
