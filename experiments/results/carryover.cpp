#include "experiments/results/carryover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "icasweep/error.hpp"

namespace icasweep {
namespace {

constexpr std::int64_t carried_slab_bytes = 2 << 20;

// Calls `take(i, values)` with the `width` old values of each `old_slots[i]` that is not `none`, having had them from
// `read(first slot, values)`. Those slots usually lie close together and are read at once; where they do not, each half
// is gathered by itself.
template <class T, class Read, class Take>
void gather(std::span<const std::int64_t> old_slots, std::int64_t width, const Read& read, const Take& take,
            std::size_t base = 0) {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = SweepMatch::none;
  for (const std::int64_t slot : old_slots) {
    if (slot != SweepMatch::none) low = std::min(low, slot);
    high = std::max(high, slot);
  }
  if (high == SweepMatch::none) return;
  const std::int64_t span_bytes = (high - low) * width * sizeof(T);
  if (span_bytes > std::min<std::int64_t>(16 * carried_slab_bytes, 4096 * width * old_slots.size())) {
    const std::size_t half = old_slots.size() / 2;
    gather<T>(old_slots.first(half), width, read, take, base);
    gather<T>(old_slots.subspan(half), width, read, take, base + half);
    return;
  }
  std::vector<T> values((high - low + 1) * width);
  read(low, std::span(values));
  for (std::size_t i = 0; i < old_slots.size(); ++i) {
    if (old_slots[i] != SweepMatch::none) take(base + i, &values[(old_slots[i] - low) * width]);
  }
}

template <Element T>
auto variable_reader(const ResultsReader& file, const std::string& name, std::int64_t width) {
  return [&, width](std::int64_t slot, std::span<T> values) { file.variables().read(name, values, slot * width); };
}

}  // namespace

Carryover::Carryover(Sweep sweep) : sweep_(std::move(sweep)), blank_trial_(sweep_.place_count()) {
  for (Place place = 0; place < sweep_.place_count(); ++place) {
    blank_trial_[place] = sweep_.excluded(place) ? Status::excluded : Status::pending;
  }
}

void Carryover::add(const ResultsReader& file, std::vector<std::int64_t> sources, std::span<const TrialRange> only) {
  origins_.push_back({&file, std::move(sources), only, untraced_trials(file.sweep(), sweep_)});
}

bool Carryover::repeats_trials() const {
  return std::ranges::any_of(origins_, [](const Origin& origin) { return !origin.untraced.empty(); });
}

void Carryover::blank(std::int64_t first, std::span<Status> status) const {
  for (std::size_t place = first % blank_trial_.size(); !status.empty(); place = 0) {
    const std::size_t count = std::min(status.size(), blank_trial_.size() - place);
    std::copy_n(&blank_trial_[place], count, status.begin());
    status = status.subspan(count);
  }
}

std::vector<std::int64_t> Carryover::old_slots(const Origin& origin, std::int64_t first,
                                               std::span<Status> status) const {
  const Sweep& old_sweep = origin.file->sweep();
  const std::int64_t places = std::ssize(blank_trial_), old_places = old_sweep.place_count();
  std::vector<std::int64_t> slots(status.size(), SweepMatch::none);
  std::int64_t place = first % places;
  for (std::int64_t i = 0, trial = first / places; i < std::ssize(status); ++trial, place = 0) {
    const auto has_trial = [&](TrialRange range) { return trial >= range.first && trial < range.end(); };
    const bool carried = trial < old_sweep.trials() && std::ranges::none_of(origin.untraced, has_trial);
    for (; place < places && i < std::ssize(status); ++place, ++i) {
      if (carried && origin.sources[place] != SweepMatch::none &&
          (origin.only.empty() || has_trial(origin.only[place])))
        slots[i] = trial * old_places + origin.sources[place];
    }
  }
  bool any = false;
  gather<std::uint8_t>(slots, 1, variable_reader<std::uint8_t>(*origin.file, layout::status, 1),
                       [&](std::size_t i, const std::uint8_t* code) {
                         if (!has_result(Status{*code})) return void(slots[i] = SweepMatch::none);
                         status[i] = Status{*code};
                         any = true;
                       });
  return any ? slots : std::vector<std::int64_t>();
}

void Carryover::refuse(const Origin& one, const Origin& other, std::int64_t slot) const {
  throw InputError(fmt::format(
      "{} and {} disagree on trial {} of {}, so one has been edited or damaged; `icasweep replay` tells which",
      one.file->path().string(), other.file->path().string(), slot / sweep_.place_count(),
      sweep_.describe_place(slot % sweep_.place_count())));
}

ResultCounts Carryover::count() const {
  if (!origins_.empty()) {
    return layout::count_statuses(sweep_, sweep_.trials(), [&](std::int64_t first, std::span<Status> slab) {
      blank(first, slab);
      for (const Origin& origin : origins_) old_slots(origin, first, slab);
    });
  }
  ResultCounts counts{decltype(counts.by_solver)(sweep_.solver_count())};
  for (Place place = 0; place < sweep_.place_count(); ++place) {
    counts.by_solver[sweep_.solver_of(place)][static_cast<int>(blank_trial_[place])] += sweep_.trials();
  }
  return counts;
}

void Carryover::write(LabelledWriter& file, bool sparse, const std::function<void()>& between_slabs) const {
  const std::vector<Measure> measures = measures_of(sweep_.judge());
  constexpr std::int64_t slab_slots = carried_slab_bytes / sizeof(double);
  const std::int64_t slots = sweep_.trials() * sweep_.place_count();
  std::vector<Status> status, stored_status;  // they differ for format 1
  std::vector<const Origin*> taken_from;
  // With nothing to carry over, one slab of NaN serves every measure.
  std::vector<std::vector<double>> values(origins_.empty() ? 1 : measures.size());
  for (std::int64_t first = 0; first < slots; first += slab_slots) {
    between_slabs();
    status.resize(std::min(slab_slots, slots - first));
    blank(first, status);
    stored_status = status;
    taken_from.assign(origins_.empty() ? 0 : status.size(), nullptr);
    for (std::vector<double>& slab : values) slab.assign(status.size(), std::numeric_limits<double>::quiet_NaN());
    for (const Origin& origin : origins_) {
      const auto read = [&](std::int64_t slot, std::span<TrialSummary> results) {
        origin.file->read_slots(slot, results);
      };
      const auto take = [&](std::size_t i, const TrialSummary* result) {
        bool agrees = taken_from[i] == nullptr || status[i] == result->status;
        for (std::size_t m = 0; m < measures.size(); ++m) {
          const double value = result->*measures[m].field;
          if (std::isnan(value)) continue;  // an older format lacks this measure
          if (std::isnan(values[m][i])) values[m][i] = value;
          agrees = agrees && std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(values[m][i]);
        }
        if (!agrees) refuse(*taken_from[i], origin, first + static_cast<std::int64_t>(i));
        status[i] = result->status;
        taken_from[i] = &origin;
      };
      gather<TrialSummary>(old_slots(origin, first, stored_status), 1, read, take);
    }
    file.write<std::uint8_t>(layout::status, layout::as_codes(status), first);
    if (sparse && first > 0 && std::ranges::none_of(status, has_result)) continue;
    for (std::size_t m = 0; m < measures.size(); ++m)
      file.write<double>(std::string(measures[m].name), values[m % values.size()], first);
  }
  for (const Trace& trace : sweep_.traces()) write_trace(file, trace, sparse, between_slabs);
}

void Carryover::write_trace(LabelledWriter& file, const Trace& trace, bool sparse,
                            const std::function<void()>& between_slabs) const {
  constexpr float nothing = std::numeric_limits<float>::quiet_NaN();
  const int d = sweep_.max_dimension();
  const std::int64_t width = trace.width(d);
  const std::int64_t slab_slots = std::max<std::int64_t>(1, carried_slab_bytes / (width * sizeof(float)));
  const std::int64_t slots = trace.trials * sweep_.place_count();
  const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  std::vector<Status> status;
  std::vector<const Origin*> taken_from;
  std::vector<float> values, earlier;
  for (std::int64_t first = 0; first < slots; first += slab_slots) {
    between_slabs();
    status.assign(std::min(slab_slots, slots - first), Status::pending);
    taken_from.assign(status.size(), nullptr);
    values.assign(status.size() * width, nothing);
    for (const Origin& origin : origins_) {
      const int old_d = origin.file->sweep().max_dimension();
      gather<float>(old_slots(origin, first, status), trace.width(old_d),
                    variable_reader<float>(*origin.file, trace.name, trace.width(old_d)),
                    [&](std::size_t i, const float* matrices) {
                      const std::span<float> own(&values[i * width], width);
                      if (taken_from[i] != nullptr) earlier.assign(own.begin(), own.end());
                      layout::copy_padded(matrices, trace.order(old_d), own.data(), trace.order(d), trace.checkpoints);
                      if (taken_from[i] != nullptr && !std::ranges::equal(own, earlier, same))
                        refuse(*taken_from[i], origin, first + static_cast<std::int64_t>(i));
                      taken_from[i] = &origin;
                    });
    }
    if (!sparse || first == 0 || std::ranges::any_of(status, has_result))
      file.write<float>(trace.name, values, first * width);
  }
}

}  // namespace icasweep
