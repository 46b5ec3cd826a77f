#include "experiments/recordings/signals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "experiments/recordings/edf_header.hpp"
#include "experiments/storage/input_file.hpp"
#include "experiments/storage/labelled_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

using namespace std::string_view_literals;

// libsndfile would also open MATLAB files, and guess at raw samples. The last ones are MP3.
constexpr std::array audio_signatures{"RIFF", "RIFX", "RF64",    "riff",  "fLaC",  "FORM",     "OggS",     ".snd",
                                      "dns.", "caff", "NIST_1A", "ID3\3", "ID3\4", "\xFF\xFB", "\xFF\xF3", "\xFF\xE3"};

// A file is of this format if it has the signature and one of the endings, where those are given.
struct ForeignFormat {
  std::string_view name, signature, endings;
  std::string advice;  // {0} is the file, and {1} the same without its ending
};

std::string by_mne(const std::string& file) {
  return "in Python, use icasweep.mne.fit(mne.io.read_raw(\"" + file + "\"))";
}
std::string by_array(const std::string& loader, const std::string& file = "{0}") {
  return "in Python, load the samples with " + loader + "(\"" + file +
         "\"), and use icasweep.ICA().fit_transform(samples)";
}

const ForeignFormat foreign_formats[]{
    {"an EEGLAB dataset", "MATLAB 5.0 MAT", ".set ", by_mne("{0}")},
    {"a MATLAB 5 file", "MATLAB 5.0 MAT", "", "save it with -v7.3, or " + by_array("scipy.io.loadmat")},
    {"a BrainVision file", "Brain Vision Data Exchange", "", by_mne("{1}.vhdr")},
    {"a FIF file", "\0\0\0\x64\0\0\0\x1F"sv, "", by_mne("{0}")},
    {"a GDF file", "GDF ", ".gdf ", by_mne("{0}")},
    {"a NumPy array", "\x93NUMPY", "", by_array("numpy.load")},
    {"a NumPy archive", "PK\3\4", ".npz ", by_array("numpy.load")},
    {"a netCDF 3 file", "CDF", ".nc .cdf ", by_array("xarray.open_dataset")},
    {"a workbook", "PK\3\4", ".xlsx .xlsm .ods ", "save the sheet as CSV, or " + by_array("pandas.read_excel")},
    {"a workbook", "\xD0\xCF\x11\xE0", "", "save the sheet as CSV, or " + by_array("pandas.read_excel")},
    {"a zip archive", "PK\3\4", "", "unpack it first"},
    {"a gzip archive", "\x1F\x8B\x08", "", "unpack it first"},
    {"UTF-16 text", "\xFF\xFE", ".csv .tsv .txt ", "save it as UTF-8"},
    {"an EEGLAB dataset", "", ".fdt ", by_mne("{1}.set")},
    {"a BrainVision file", "", ".vhdr .vmrk .eeg ", by_mne("{1}.vhdr")},
    {"a WFDB record", "", ".hea .dat ", by_array("wfdb.rdsamp", "{1}")}};

void refuse_foreign_format(const std::filesystem::path& file, std::string_view start, bool is_text) {
  const std::string ending = boost::to_lower_copy(file.extension().string()) + " ";
  const std::string stem = std::filesystem::path(file).replace_extension().string();
  // These two endings are given to tables and to other raw samples too.
  if ((ending == ".dat " && (is_text || !std::filesystem::exists(stem + ".hea"))) || (ending == ".eeg " && is_text))
    return;
  for (const ForeignFormat& format : foreign_formats) {
    if (!start.starts_with(format.signature)) continue;
    if (!format.endings.empty() && (ending == " " || !format.endings.contains(ending))) continue;
    throw InputError(fmt::format("it is {}, which this command does not read; {}", format.name,
                                 fmt::format(fmt::runtime(format.advice), file.string(), stem)));
  }
}

Signals read_any_format(const std::filesystem::path& file, const SignalChoice& choice) {
  require_readable_file(file);
  const std::string start = first_bytes(file, 1024);
  if (is_hdf5_file(file)) return recordings::read_hdf5(file, choice);
  if (!choice.dataset.empty()) throw InputError("it is not an HDF5 file, so it has no dataset to choose");
  if (recordings::EdfHeader::begins(start)) return recordings::read_edf(file, choice);
  const bool is_text = std::ranges::none_of(start, [](unsigned char byte) { return byte < '\t'; });
  if (!is_text && std::ranges::any_of(audio_signatures, [&](const char* first) { return start.starts_with(first); }))
    return recordings::read_audio(file, choice);
  refuse_foreign_format(file, start, is_text);
  if (is_text) return recordings::read_text(file, choice);
  throw InputError("its format is not recognised; use UTF-8 text, WAV, FLAC, EDF, BDF or HDF5");
}

}  // namespace

void keep_rows(Eigen::MatrixXd& values, const std::vector<int>& rows) {
  const Eigen::Index kept = std::ssize(rows), samples = values.cols();
  if (kept == values.rows() && std::ranges::is_sorted(rows)) return;
  Eigen::VectorXd sample(kept);
  for (Eigen::Index i = 0; i < samples; ++i) {
    for (Eigen::Index row = 0; row < kept; ++row) sample[row] = values(rows[row], i);
    Eigen::VectorXd::Map(values.data() + i * kept, kept) = sample;
  }
  // Eigen keeps the storage when only the shape changes, and shortens a single row in place.
  values.resize(1, values.size());
  values.conservativeResize(1, kept * samples);
  values.resize(kept, samples);
}

Signals read_signals(const std::filesystem::path& file, const SignalChoice& choice) {
  try {
    Signals signals = read_any_format(file, choice);
    auto values = signals.values.array();
    // x × 0 is NaN unless x is finite, and a sum is much quicker than a search.
    if ((values * 0).sum() != 0) values = values.isFinite().select(values, NAN);
    return signals;
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(file.string())) throw;
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: it does not fit in memory; cut it, or choose fewer channels", file.string()));
  }
}

}  // namespace icasweep
