#include <fmt/format.h>

#include <sndfile.hh>

#include "experiments/recordings/formats.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

constexpr sf_count_t audio_block = 4096;

// libsndfile reads a WAV file that was cut short as if it were whole. Programs that write to a pipe declare some 2 GB
// or more for a size that they do not know.
void require_whole_wav(SNDFILE* sound, std::uintmax_t file_bytes) {
  SF_CHUNK_INFO chunk{"data", 4, 0, nullptr};
  const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
  if (found == nullptr || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR) return;
  if (chunk.datalen < file_bytes || chunk.datalen >= 0x7FFF0000) return;
  throw InputError(fmt::format("it is truncated: its header declares {} bytes of samples, and the whole file has {}",
                               chunk.datalen, file_bytes));
}

// A FLAC file that was written to a pipe does not state it.
sf_count_t count_frames(SndfileHandle sound) {
  std::vector<float> frames(audio_block * sound.channels());
  sf_count_t count = 0;
  while (const sf_count_t read = sound.readf(frames.data(), audio_block)) count += read;
  return count;
}

}  // namespace

std::string recording_formats() { return "text, HDF5, EDF, BDF, WAV, FLAC"; }

Signals recordings::read_audio(const std::filesystem::path& file, const SignalChoice& choice) {
  const std::string path = absolute(file);  // to libsndfile, "-" is standard input
  SndfileHandle sound(path);
  if (sound.error() != 0)
    throw InputError(fmt::format("it begins as audio does, but cannot be read: {}", sound.strError()));
  require_whole_wav(sound.rawHandle(), file_size(file));
  const sf_count_t samples = sound.frames() == SF_COUNT_MAX ? count_frames(SndfileHandle(path)) : sound.frames();
  Signals signals;
  signals.sample_rate = sound.samplerate();
  const std::vector<int> chosen = choose_channels(std::vector<Channel>(sound.channels()), choice, signals);
  Eigen::MatrixXd frames;
  read_blocks(samples, audio_block, choice, signals, [&](std::int64_t first, SampleBlock& block) {
    frames.resize(sound.channels(), block.cols());
    if (const sf_count_t read = sound.readf(frames.data(), frames.cols()); read != frames.cols())
      throw InputError(fmt::format("it is damaged or truncated after {} of its {} samples", first + read, samples));
    block = frames(chosen, Eigen::indexing::all);
  });
  return signals;
}

}  // namespace icasweep
