#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "experiments/recordings/formats.hpp"
#include "experiments/recordings/signals.hpp"
#include "icasweep/error.hpp"

#ifdef ICASWEEP_HAS_SNDFILE
#include <sndfile.h>
#endif

namespace icasweep {

void require_audio_support() {
  if (!has_audio_support()) throw InputError("this build has no audio support: install libsndfile and build again");
}

#ifdef ICASWEEP_HAS_SNDFILE

namespace {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

SoundFile open_sound(const std::filesystem::path& file, int mode, SF_INFO& info) {
  return {sf_open(std::filesystem::absolute(file).c_str(), mode, &info), sf_close};
}

// libsndfile reads a WAV file that was cut short as if it were whole. Programs that write to a pipe declare some 2 GB
// or more for a size that they do not know.
void require_whole_wav(SNDFILE* sound, const std::filesystem::path& file) {
  SF_CHUNK_INFO chunk{"data", 4, 0, nullptr};
  const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
  if (found == nullptr || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR) return;
  if (chunk.datalen < std::filesystem::file_size(file) || chunk.datalen >= 0x7FFF0000) return;
  throw InputError(fmt::format("it is truncated: its header declares {} bytes of samples, and the whole file has {}",
                               chunk.datalen, std::filesystem::file_size(file)));
}

// For a file that does not state it, as a FLAC file that was written to a pipe.
sf_count_t count_frames(const std::filesystem::path& file) {
  SF_INFO info{};
  const SoundFile sound = open_sound(file, SFM_READ, info);
  constexpr sf_count_t block = 4096;
  std::vector<float> frames(block * info.channels);
  sf_count_t count = 0;
  while (const sf_count_t read = sf_readf_float(sound.get(), frames.data(), block)) count += read;
  return count;
}

}  // namespace

bool has_audio_support() { return true; }

Signals recordings::read_audio(const std::filesystem::path& file, const SignalChoice& choice) {
  SF_INFO info{};
  const SoundFile sound = open_sound(file, SFM_READ, info);
  if (!sound) throw InputError(fmt::format("it begins as audio does, but cannot be read: {}", sf_strerror(nullptr)));
  require_whole_wav(sound.get(), file);
  if (info.frames == SF_COUNT_MAX) info.frames = count_frames(file);
  Signals signals;
  signals.sample_rate = info.samplerate;
  const std::vector<int> chosen = choose_channels(std::vector<Channel>(info.channels), choice, signals);
  const auto source = [&](std::int64_t first, std::int64_t count, double* frames) {
    const sf_count_t read = sf_readf_double(sound.get(), frames, count);
    if (read == count) return;
    throw InputError(fmt::format("it is damaged or truncated after {} of its {} samples", first + read, info.frames));
  };
  read_frames(info.channels, info.frames, source, chosen, choice, signals);
  return signals;
}

void write_wav(const std::filesystem::path& file, const Eigen::MatrixXd& values, double sample_rate,
               const std::string& software) {
  SF_INFO info{};
  info.samplerate = static_cast<int>(std::clamp(std::round(sample_rate), 1.0, 1e9));
  info.channels = static_cast<int>(values.rows());
  // Plain WAV ends at 4 GB.
  info.format = (values.size() < 1'000'000'000 ? SF_FORMAT_WAV : SF_FORMAT_RF64) | SF_FORMAT_FLOAT;
  SoundFile sound = open_sound(file, SFM_WRITE, info);
  const auto failure = [&] {
    return std::runtime_error(fmt::format("cannot write {}: {}", file.string(), sf_strerror(sound.get())));
  };
  if (!sound) throw failure();
  // That chunk holds the time of day, so equal sources would give unequal files.
  sf_command(sound.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  sf_set_string(sound.get(), SF_STR_SOFTWARE, software.c_str());
  const Eigen::MatrixXf floats = values.array().isNaN().select(0, values.cast<float>());
  if (sf_write_float(sound.get(), floats.data(), floats.size()) != floats.size()) throw failure();
  if (sf_close(sound.release()) != 0) throw failure();
}

bool is_wav_by(const std::filesystem::path& file, const std::string& software) {
  SF_INFO info{};
  const SoundFile sound = open_sound(file, SFM_READ, info);
  const char* found = sound ? sf_get_string(sound.get(), SF_STR_SOFTWARE) : nullptr;
  return found != nullptr && std::string_view(found).starts_with(software);
}

#else

bool has_audio_support() { return false; }

Signals recordings::read_audio(const std::filesystem::path&, const SignalChoice&) {
  require_audio_support();
  return {};
}

void write_wav(const std::filesystem::path&, const Eigen::MatrixXd&, double, const std::string&) {
  require_audio_support();
}

bool is_wav_by(const std::filesystem::path&, const std::string&) { return false; }

#endif

}  // namespace icasweep
