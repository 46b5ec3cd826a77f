#include "experiments/results/results_writer.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "experiments/build_info.hpp"
#include "experiments/results/preparation.hpp"
#include "experiments/results/result_buffer.hpp"
#include "experiments/results/writer_table.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// A finished file is only read, so its folder need not take a lock.
std::shared_ptr<WriterLock> lock_results(const std::filesystem::path& file, const Sweep& sweep,
                                         const Fingerprints& fingerprints) {
  try {
    return std::make_shared<WriterLock>(file);
  } catch (const InputError&) {
    if (WriterLock::holder(file) || !preview_results(file, sweep, fingerprints).finished()) throw;
    return nullptr;
  }
}

// The output's own folder may have gone with it.
std::filesystem::path rescue(const RawFile& file, const std::filesystem::path& output) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::path& folder : {output.parent_path(), fs::current_path(ignored), fs::temp_directory_path(ignored)}) {
    try {
      fs::path copy = name_beside(folder / output.filename(), "rescued");
      save_copy(fmt::format("/proc/self/fd/{}", file.descriptor()), copy);
      return copy;
    } catch (const std::exception&) {  // the next folder may do
    }
  }
  throw std::runtime_error(
      fmt::format("{} was replaced or deleted during the run, and no copy could be saved", output.string()));
}

Preparation prepare_output(const std::filesystem::path& file, const Sweep& sweep, const Fingerprints& fingerprints,
                           const std::shared_ptr<WriterLock>& lock, const WriterOptions& options) {
  const OutputPlan plan(file, sweep, fingerprints, options);
  plan.carry_out(lock);
  return plan.preparation();
}

WriterRecord this_writer(int workers) {
  return {.build = build_description(),
          .host = this_host(),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .workers = workers};
}

}  // namespace

std::vector<TrialRange> PendingTrials::ranges(std::span<const Place> places) const {
  std::vector<TrialRange> found;
  for (std::int64_t trial = trials.first; trial < trials.end(); ++trial) {
    const Status* row = &status[(trial - trials.first) * (std::ssize(status) / trials.count)];
    if (std::ranges::none_of(places, [&](Place place) { return row[place] == Status::pending; })) continue;
    if (found.empty() || found.back().end() < trial) found.push_back({trial, 0});
    ++found.back().count;
  }
  return found;
}

// HDF5 only ever reads the finished layout. Results go straight to their offsets, so no kill can damage its records.
struct ResultsWriter::File {
  File(const std::filesystem::path& file, const Sweep& planned, const Fingerprints& fingerprints,
       const WriterOptions& options)
      : sweep(planned),
        path(follow_links(file)),
        lock(lock_results(file, sweep, fingerprints)),
        preparation(prepare_output(file, sweep, fingerprints, lock, options)),
        variables(path),
        bytes(std::make_unique<RawFile>(path, preparation.counts.pending() > 0 ? O_RDWR : O_RDONLY)),
        size(::lseek(bytes->descriptor(), 0, SEEK_END)),
        buffer(sweep),
        writers(writer_table::read(variables)),
        stored_writers(writers) {
    writer_table::append(writers, this_writer(options.workers));
  }

  // As by cp, which keeps the inode. The table of writers differs after each commit, so it shows an old copy too.
  bool overwritten() const {
    const auto seconds = &WriterRecord::wall_seconds;
    return ::lseek(bytes->descriptor(), 0, SEEK_END) < size ||
           !std::ranges::equal(writer_table::read(variables), stored_writers, {}, seconds, seconds);
  }

  void write_buffer() {
    WriterRecord& record = writers.back();
    record.results += buffer.size();
    record.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    writer_table::overwrite(variables, *bytes, writers);
    stored_writers = writers;

    buffer.write_values(variables, *bytes);
    bytes->sync_data();
    buffer.write_status(variables, *bytes);
    bytes->sync_data();
  }

  Sweep sweep;
  std::filesystem::path path;
  std::shared_ptr<WriterLock> lock;
  Preparation preparation;
  LabelledReader variables;
  std::unique_ptr<RawFile> bytes;
  std::int64_t size;
  bool rescued = false;  // `bytes` is then a copy
  ResultBuffer buffer;
  std::vector<WriterRecord> writers;  // the last is this one
  std::vector<WriterRecord> stored_writers;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
};

ResultsWriter::ResultsWriter(const std::filesystem::path& file, const Sweep& sweep, const Fingerprints& fingerprints,
                             const WriterOptions& options)
    : file_(std::make_unique<File>(file, sweep, fingerprints, options)) {}

ResultsWriter::~ResultsWriter() = default;

const Preparation& ResultsWriter::preparation() const { return file_->preparation; }

std::int64_t ResultsWriter::band_trials() const {
  return std::max<std::int64_t>(1, ResultBuffer::capacity / file_->sweep.place_count());
}

PendingTrials ResultsWriter::pending(TrialRange trials) const {
  const std::int64_t places = file_->sweep.place_count();
  std::vector<Status> status(trials.count * places);
  file_->variables.read(layout::status, layout::as_codes(status), trials.first * places);
  return {trials, std::move(status)};
}

void ResultsWriter::add(const TileResults& results, TrialRange trials, std::span<const std::span<const Place>> places) {
  for (std::size_t run = 0; run < places.size(); ++run) add(results, trials, places, run, trials);
}

void ResultsWriter::add(const TileResults& results, TrialRange trials, std::span<const std::span<const Place>> places,
                        std::size_t run, TrialRange part) {
  // A slot out of range would overwrite something else in the file.
  const auto in_grid = [&](Place place) { return place >= 0 && place < file_->sweep.place_count(); };
  if (part.first < std::max<std::int64_t>(trials.first, 0) ||
      part.end() > std::min(trials.end(), file_->sweep.trials()) ||
      results.summaries.size() != trials.count * places.size() || !std::ranges::all_of(places[run], in_grid))
    throw std::invalid_argument("a tile does not fit the sweep");
  for (std::int64_t trial = part.first; trial < part.end(); ++trial) {
    file_->buffer.add(results, trials, places.size(), trial, run, places[run]);
    if (file_->buffer.full()) commit();
  }
}

void ResultsWriter::skip_the_rest() {
  commit();
  const std::int64_t trials = file_->sweep.trials(),
                     offset = file_->variables.offset<std::uint8_t>(layout::status).value();
  for (std::int64_t first = 0; first < trials; first += band_trials()) {
    PendingTrials band = pending({first, std::min(band_trials(), trials - first)});
    std::ranges::replace(band.status, Status::pending, Status::skipped);
    file_->bytes->write(std::as_bytes(std::span(band.status)), offset + first * file_->sweep.place_count());
  }
  file_->bytes->sync_data();
}

void ResultsWriter::commit() {
  File& file = *file_;
  const std::string name = file.path.string();
  if (!file.rescued && file.overwritten()) {
    throw std::runtime_error(name + " was overwritten during the run, and is left as it now is");
  }
  try {
    if (file.buffer.size() > 0) file.write_buffer();
  } catch (const std::system_error& error) {
    if (error.code().value() != ENOSPC && error.code().value() != EDQUOT) throw;
    throw std::runtime_error(fmt::format(
        "{}\nThe results saved so far are intact. Make room, and the same command continues.", error.what()));
  }
  if (file.rescued || file.bytes->still_named()) return;
  const std::filesystem::path copy = rescue(*file.bytes, file.path);
  file.bytes = std::make_unique<RawFile>(copy, O_RDWR);
  file.rescued = true;
  throw std::runtime_error(
      fmt::format("{} was replaced or deleted during the run\nThe results so far are saved as {}. To continue, give "
                  "that as the output.",
                  name, copy.string()));
}

}  // namespace icasweep
