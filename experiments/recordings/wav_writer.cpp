#include "experiments/recordings/wav_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sndfile.hh>

namespace icasweep {

void require_audio_support() {}

void write_wav(const std::filesystem::path& file, const Eigen::MatrixXd& values, double sample_rate,
               const std::string& software) {
  const int container = values.size() < 1'000'000'000 ? SF_FORMAT_WAV : SF_FORMAT_RF64;  // plain WAV ends at 4 GB
  SndfileHandle sound(absolute(file).string(), SFM_WRITE, container | SF_FORMAT_FLOAT, static_cast<int>(values.rows()),
                      static_cast<int>(std::clamp(std::round(sample_rate), 1.0, 1e9)));
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), sound.strError()));
  };
  require(sound.error() == 0);
  // That chunk holds the time of day, so equal sources would give unequal files.
  sound.command(SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  sound.setString(SF_STR_SOFTWARE, software.c_str());
  const Eigen::MatrixXf floats = values.array().isNaN().select(0, values.cast<float>());
  require(sound.write(floats.data(), floats.size()) == floats.size());
  require(sf_close(sound.takeOwnership()) == 0);
}

bool is_wav_by(const std::filesystem::path& file, const std::string& software) {
  const SndfileHandle sound(absolute(file).string());
  const char* found = sound.error() == 0 ? sound.getString(SF_STR_SOFTWARE) : nullptr;
  return found != nullptr && std::string_view(found).starts_with(software);
}

}  // namespace icasweep
