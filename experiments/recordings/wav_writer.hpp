#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <string>

namespace icasweep {

// Throws InputError, with the way to enable it, if this build lacks libsndfile.
void require_audio_support();

// Writes channels × samples as 32-bit floats, with 0 for a missing value. `software` marks the file as ours.
void write_wav(const std::filesystem::path& file, const Eigen::MatrixXd& values, double sample_rate,
               const std::string& software);

// Whether write_wav() made this file with that mark.
bool is_wav_by(const std::filesystem::path& file, const std::string& software);

}  // namespace icasweep
