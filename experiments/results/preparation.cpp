#include "experiments/results/preparation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>

#include "experiments/results/carryover.hpp"
#include "experiments/results/writer_table.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

void keep_old_file(const fs::path& output, const fs::path& name) {
  if (fs::exists(name)) return;
  std::error_code cannot_link;
  fs::create_hard_link(output, name, cannot_link);
  if (cannot_link) save_copy(output, name);
}

// Where a file system compresses, or a copy has holes, the blanks take no room until results replace them.
std::int64_t unallocated_bytes(const fs::path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? std::max<std::int64_t>(0, status.st_size - 512 * status.st_blocks) : 0;
}

}  // namespace

fs::path name_beside(const fs::path& output, const std::string& label) {
  for (int number = 1;; ++number) {
    fs::path name = output;
    name.replace_extension(fmt::format("{}-{}{}", label, number, output.extension().string()));
    // An extension that was killed may already have made this link.
    std::error_code no_output;
    if (!fs::exists(name) || fs::equivalent(name, output, no_output)) return name;
  }
}

OutputPlan::OutputPlan(fs::path file, Sweep sweep, Fingerprints fingerprints, WriterOptions options)
    : file_(std::move(file)),
      sweep_(std::move(sweep)),
      fingerprints_(std::move(fingerprints)),
      options_(std::move(options)) {
  const std::optional<ShardLayout>& shard = options_.shard;
  const auto own_share = [&](std::int64_t bytes) {
    return shard ? std::llround(shard->share * static_cast<double>(bytes)) : bytes;
  };
  layout::contents(sweep_);  // checks the names of the axes
  if (std::error_code shown_below; !fs::is_regular_file(file_, shown_below)) require_writable_place(file_);
  if (fs::exists(file_)) {
    open_old_file();
    preparation_.counts = old_->count();
    preparation_.action = Preparation::Action::resume;
    const bool same_sweep = old_->sweep().resolved_json() == sweep_.resolved_json() &&
                            old_->shard() == (shard ? shard->label : "") && (shard || options_.imports.empty());
    if (same_sweep && preparation_.counts.pending() == 0) return;
    require_writable_place(file_);
    require_writable_file(file_);
    if (same_sweep && old_->has_current_format() && layout::has_plain_arrays(old_->variables(), sweep_)) {
      require_same_numbers(*old_);
      preparation_.bytes_needed = own_share(unallocated_bytes(file_));
      require_room(fs::file_size(file_));
      return;
    }
    plan_extension();
  } else {
    carryover_.emplace(sweep_);
  }
  plan_imports();
  preparation_.bytes_needed = own_share(forecast_file_size(sweep_));
  require_room(forecast_file_size(sweep_));
  preparation_.counts = carryover_->count();
}

void OutputPlan::open_old_file() {
  try {
    old_.emplace(file_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\nIt is left as it is. Choose another output, or move it away.", error.what()));
  }
}

void OutputPlan::require_same_numbers(const ResultsReader& file) const {
  const std::string reason = file.why_other_numbers(fingerprints_);
  if (reason.empty()) return;
  const std::vector<WriterRecord> writers = file.writers();
  throw InputError(fmt::format(
      "{} was written by a build that computes other numbers: {}\nGo on with that build{}, or choose another output.",
      file.path().string(), reason,
      writers.empty() ? "" : fmt::format(", {} on {}", writers.back().build, writers.back().host)));
}

void OutputPlan::plan_extension() {
  const Sweep& old_sweep = old_->sweep();
  if (!old_->cautions().empty()) require_same_numbers(*old_);  // no change of the sweep would help
  SweepMatch match = match_sweeps(old_sweep, sweep_);
  const bool merges = !options_.imports.empty() && !options_.shard;  // and so the user did not ask for fewer traces
  std::ranges::copy(match.unwanted, std::back_inserter(merges ? match.unrecorded : match.conflicts));
  if (!match.conflicts.empty()) {
    throw InputError(
        fmt::format("{} holds results that this sweep would misuse or drop:\n  {}\n"
                    "To add to it, keep the file's values in the sweep, on an axis with the new ones. To start afresh, "
                    "choose another output.",
                    file_.string(), fmt::join(match.conflicts, "\n  ")));
  }
  require_same_numbers(*old_);

  // A larger grid records fewer traces by default. That must neither bar the extension nor lose the traces.
  std::vector<std::string> left_behind = std::move(match.unrecorded);
  if (const auto added = old_->variables().additions(layout::contents(old_sweep)); !added.empty()) {
    left_behind.push_back(fmt::format("{} did not come from icasweep", fmt::join(added, ", ")));
  }
  carryover_.emplace(sweep_).add(*old_, std::move(match.sources));

  if (!left_behind.empty()) {
    backup_ = name_beside(follow_links(file_), "before-extension");
    preparation_.notes.push_back(fmt::format(
        "The extended file has no place for some of the old one's data ({}), so the old file is kept as {}.",
        fmt::join(left_behind, "; "), backup_->string()));
  } else if (carryover_->repeats_trials()) {
    preparation_.interim_copy = backup_ = name_beside(follow_links(file_), "before-extension");
  }
  if (carryover_->repeats_trials()) {
    preparation_.notes.push_back(fmt::format(
        "Some finished trials run again, to record traces that the file lacks. Meanwhile {} has their results.",
        backup_->string()));
  }

  preparation_.action = Preparation::Action::extend;
  if (old_->has_current_format() && !layout::has_plain_arrays(old_->variables(), old_sweep)) {
    preparation_.notes.push_back(
        fmt::format("{} has been repacked, and is laid out again without compression.", file_.string()));
  }
}

void OutputPlan::plan_imports() {
  for (const ResultsReader* file : options_.imports) {
    SweepMatch match = match_sweeps(file->sweep(), sweep_);
    if (!match.conflicts.empty()) {
      throw InputError(fmt::format("the results of {} do not fit this sweep:\n  {}", file->path().string(),
                                   fmt::join(match.conflicts, "\n  ")));
    }
    require_same_numbers(*file);
    carryover_->add(*file, std::move(match.sources),
                    options_.shard ? std::span(options_.shard->trials) : std::span<TrialRange>());
    if (!options_.shard && !(match.unwanted.empty() && match.unrecorded.empty()))
      preparation_.notes.push_back(fmt::format(
          "Only the traces that all the files have are merged; the others stay in {}.", file->path().string()));
  }
}

void OutputPlan::require_room(std::int64_t file_size) const {
  const std::string advice = "use fewer trials or traces";
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(file_size) > limit.rlim_cur) {
    throw InputError(fmt::format("{} needs {}, but the limit on a file's size is {}; raise it (ulimit -f), or {}",
                                 file_.string(), bytes_text(file_size), bytes_text(limit.rlim_cur), advice));
  }
  // Where the free space is unknown, and for quotas, filling the file is the test.
  if (const auto room = free_bytes(file_); room && static_cast<std::uintmax_t>(preparation_.bytes_needed) > *room) {
    throw InputError(fmt::format("{} needs {}, but its disk has only {} of free space; make room, or {}",
                                 file_.string(), bytes_text(preparation_.bytes_needed), bytes_text(*room), advice));
  }
}

void OutputPlan::carry_out(const std::shared_ptr<WriterLock>& lock) const {
  if (!carryover_) return;
  const auto objection = [&](const fs::path&) { return old_ ? "" : "is not this run's"; };
  Permissions permissions = permissions_for(sweep_);
  std::vector<WriterRecord> writers = old_ ? old_->writers() : std::vector<WriterRecord>{};
  for (const ResultsReader* file : options_.imports) {
    permissions = permissions.no_wider_than(file->path());
    for (const WriterRecord& writer : file->writers()) {
      if (!options_.shard && std::ranges::count(writers, writer) == 0) writer_table::append(writers, writer);
    }
  }
  LabelledWriter draft(OutputFile(file_, permissions, objection, lock), layout::kind);
  layout::define(draft, sweep_, fingerprints_);
  if (options_.shard) draft.set_attribute(whole_file, layout::shard_attribute, options_.shard->label);
  writer_table::define(draft, writers);
  carryover_->write(draft, options_.shard.has_value(), options_.while_preparing);
  if (backup_) keep_old_file(follow_links(file_), *backup_);
  draft.publish();
}

Sweep with_precision_of_output(const Sweep& sweep, const fs::path& output) {
  if (std::error_code unreadable; !fs::is_regular_file(output, unreadable)) return sweep;
  try {
    for (const ResultsReader old(output); const Setting& setting : old.sweep().fixed_settings()) {
      if (setting.name == "precision" && setting.value.label == "double")
        return sweep.with_default(setting.name, setting.value.json);
    }
  } catch (const InputError&) {  // an OutputPlan says what is wrong with the file
  }
  return sweep;
}

Permissions permissions_for(const Sweep& sweep) {
  Permissions permissions;
  if (const std::optional<Dataset>& dataset = sweep.dataset()) {
    for (const ChosenRecording& recording : dataset->recordings)
      permissions = permissions.no_wider_than(recording.file);
  }
  return permissions;
}

Preparation preview_results(const fs::path& file, const Sweep& sweep, const Fingerprints& fingerprints) {
  return OutputPlan(file, sweep, fingerprints).preparation();
}

}  // namespace icasweep
