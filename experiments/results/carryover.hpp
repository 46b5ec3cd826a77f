#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "experiments/results/layout.hpp"
#include "experiments/results/results_reader.hpp"
#include "experiments/sweep/sweep.hpp"

namespace icasweep {

// How a sweep relates to the one in an existing file.
struct SweepMatch {
  static constexpr std::int64_t none = -1;

  // For each of the new sweep's places, an old place with the same results, or `none`.
  std::vector<std::int64_t> sources;
  // Why old results would be misused or dropped. If there is any such reason, `sources` is not to be used.
  std::vector<std::string> conflicts;
  // Traces that the old sweep records and the new one does not.
  std::vector<std::string> unwanted;    // since it asks for less
  std::vector<std::string> unrecorded;  // since its defaults differ
};

// The old sweep's trials that lack a trace which the new one wants of them, and so cannot be carried over.
std::vector<TrialRange> untraced_trials(const Sweep& old_sweep, const Sweep& new_sweep);

SweepMatch match_sweeps(const Sweep& old_sweep, const Sweep& new_sweep);

// What a newly laid out file starts with: the results of other files, in their new slots.
class Carryover {
 public:
  // Every slot is pending or excluded, until files are added.
  explicit Carryover(Sweep sweep);
  // `sources` is that of a SweepMatch. If `only` is given, it has the trials to take for each place. The file and
  // `only` must outlive this.
  void add(const ResultsReader& file, std::vector<std::int64_t> sources, std::span<const TrialRange> only = {});

  ResultCounts count() const;

  // Whether old trials will run again, because the new sweep wants traces of them that their file lacks.
  bool repeats_trials() const;

  // Writes every variable that layout::define() left to be written. A `sparse` file is left with holes, which read as
  // 0, where it has no results. Throws InputError if two files disagree on a result.
  void write(LabelledWriter& file, bool sparse, const std::function<void()>& between_slabs) const;

 private:
  struct Origin {
    const ResultsReader* file;
    std::vector<std::int64_t> sources;
    std::span<const TrialRange> only;
    std::vector<TrialRange> untraced;
  };

  void blank(std::int64_t first, std::span<Status> status) const;
  // For each slot of a slab, where this file has its result; empty if it has none of them. Sets their `status` too.
  std::vector<std::int64_t> old_slots(const Origin& origin, std::int64_t first, std::span<Status> status) const;
  [[noreturn]] void refuse(const Origin& one, const Origin& other, std::int64_t slot) const;

  void write_trace(LabelledWriter& file, const Trace& trace, bool sparse,
                   const std::function<void()>& between_slabs) const;

  Sweep sweep_;
  std::vector<Status> blank_trial_;
  std::vector<Origin> origins_;
};

}  // namespace icasweep
