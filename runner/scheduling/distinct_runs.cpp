#include "runner/scheduling/distinct_runs.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "icasweep/fingerprint.hpp"

namespace icasweep {
namespace {

// Good to a factor of three or so on a recent core. It sizes the first tiles; measurements size the rest.
double guess_trial_seconds(const Family& family, std::int64_t runs_sharing_samples) {
  const double d = family.dimension();
  const double values = d * static_cast<double>(family.batch_size);
  const double products = 0.02 * (4 * values * d + 2 * d * d * d);
  const double scores = family.score == Score::cubic ? 0 : 0.5 * values;
  const double samples = 0.5 * values / static_cast<double>(std::min<std::int64_t>(runs_sharing_samples, 32));
  const AlgorithmFacts& facts = family.facts();
  const bool works_by_output = facts.matrices_per_output > 0 || !facts.is_unrolled;
  const double effort = !facts.is_online() ? 200 : works_by_output ? 2 * d : facts.has_rule ? 0.5 : 2;
  const double start = 100 + d * d * d;
  const double judged =
      family.samples ? family.samples->held_out * std::ssize(judged_iterations(family.iterations)) : 0;
  return 1e-9 *
         (start + judged * d * (0.5 + 0.1 * d) +
          static_cast<double>(family.iterations) * (1 + family.breadth() * (samples + effort * (products + scores))));
}

}  // namespace

std::set<Law> DistinctRuns::laws() const {
  std::set<Law> all;
  for (const Family& family : families) all.insert(family.laws.begin(), family.laws.end());
  return all;
}

std::vector<std::span<const Place>> DistinctRuns::places_by_threshold(std::span<const int> runs) const {
  std::vector<std::span<const Place>> places;
  places.reserve(runs.size());
  for (const int run : runs) {
    for (std::size_t at = run_starts[run]; at < run_starts[run + 1]; ++at) places.push_back(between(at, at + 1));
  }
  return places;
}

DistinctRuns distinct_runs(const Sweep& sweep) {
  struct Member {
    int kick_kind = -1;
    std::uint64_t kick_times = 0;  // the bits of one term, which tell most schedules apart
    std::span<const std::pair<RunKey, Place>> places;

    auto order() const { return std::tuple(kick_kind, kick_times, places.front().second); }
  };
  const std::vector<std::pair<RunKey, Place>> places = sweep.places_by_key();
  std::map<Family, std::vector<Member>> families;
  std::map<CodePath, Place> code_paths;
  for (auto first = places.begin(), end = first; first != places.end(); first = end) {
    end =
        std::find_if(first, places.end(), [&](const auto& place) { return place.first.digest != first->first.digest; });
    Member member{.places = {first, end}};
    const Run run = sweep.run(first->second);
    if (const auto& kick = run.options.kick) {
      member.kick_kind = static_cast<int>(kick->kind);
      member.kick_times = std::bit_cast<std::uint64_t>(kick->times(4));
    }
    families[family_of(run)].push_back(member);
    code_paths.try_emplace(CodePath(run), first->second);
  }

  DistinctRuns runs;
  for (const auto& [path, place] : code_paths) runs.code_paths.push_back(place);
  runs.all_places.reserve(places.size());
  for (auto& [family, members] : families) {
    std::sort(members.begin(), members.end(), [](const Member& a, const Member& b) { return a.order() < b.order(); });
    RunTraits traits{static_cast<int>(runs.families.size()), family.dimension(),
                     guess_trial_seconds(family, std::ssize(members))};
    traits.fills_vectors =
        family.dimension() > largest_lane_dimension || family.convolutive || !family.facts().is_online();
    runs.families.push_back(family);
    for (const Member& member : members) {
      traits.thresholds = 0;
      for (auto place = member.places.begin(); place != member.places.end(); ++place) {
        runs.all_places.push_back(place->second);
        if (place + 1 != member.places.end() && place[1].first == place->first) continue;
        runs.threshold_starts.push_back(runs.all_places.size());
        ++traits.thresholds;
      }
      runs.run_starts.push_back(runs.threshold_starts.size() - 1);
      runs.traits.push_back(traits);
    }
  }
  return runs;
}

}  // namespace icasweep
