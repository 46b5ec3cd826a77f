// In place of audio.cpp and wav_writer.cpp, in a build without libsndfile.

#include "experiments/recordings/formats.hpp"
#include "experiments/recordings/wav_writer.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

constexpr const char* no_audio = "this build has no audio support: install libsndfile and build again";

std::string recording_formats() { return "text, HDF5, EDF, BDF"; }
Signals recordings::read_audio(const std::filesystem::path&, const SignalChoice&) { throw InputError(no_audio); }
void require_audio_support() { throw InputError(no_audio); }
void write_wav(const std::filesystem::path&, const Eigen::MatrixXd&, double, const std::string&) {
  throw InputError(no_audio);
}
bool is_wav_by(const std::filesystem::path&, const std::string&) { return false; }

}  // namespace icasweep
