#include "runner/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "analysis/statistics/stopping_rule.hpp"
#include "experiments/results/carryover.hpp"
#include "experiments/results/results_writer.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/fingerprint.hpp"
#include "runner/scheduling/distinct_runs.hpp"

namespace icasweep {
namespace {

using ResultsFiles = std::list<ResultsReader>;

void require_same_draws(const ResultsReader& first, const ResultsReader& other) {
  const auto digest = [](const ResultsReader& file) {
    return file.sweep().dataset() ? file.sweep().dataset()->digest : "";
  };
  if (first.sweep().seed() != other.sweep().seed()) {
    throw InputError(
        fmt::format("{} has the seed {}, and {} has {}. Only files of one seed can be merged. More trials of "
                    "one seed do the same job as another seed: raise trials, and run the sweep onto its file.",
                    first.path().string(), first.sweep().seed(), other.path().string(), other.sweep().seed()));
  }
  if (digest(first) != digest(other))
    throw InputError(fmt::format("{} and {} are not on the same data, so they cannot be merged", first.path().string(),
                                 other.path().string()));
}

// One of theirs, if that can take every result.
Sweep sweep_for(const ResultsFiles& files) {
  std::vector<Sweep> sweeps;
  for (const ResultsReader& file : files) {
    if (std::ranges::count(sweeps, file.sweep().resolved_json(), &Sweep::resolved_json) == 0)
      sweeps.push_back(file.sweep());
  }
  for (const Sweep& candidate : sweeps) {
    const auto fits = [&](const Sweep& other) {
      return &other == &candidate ||
             (match_sweeps(other, candidate).conflicts.empty() && untraced_trials(other, candidate).empty() &&
              (!candidate.stop() || candidate.stop() == other.stop()));
    };
    if (std::ranges::all_of(sweeps, fits)) return candidate;
  }
  const auto in_samples = [](const ResultsReader& file) { return file.sweep().counts_samples(); };
  if (const auto one = std::ranges::find_if(files, in_samples), other = std::ranges::find_if_not(files, in_samples);
      one != files.end() && other != files.end()) {
    throw InputError(
        fmt::format("{} gives its runs' length in samples, and {} in iterations, so no sweep can hold both",
                    one->path().string(), other->path().string()));
  }
  return Sweep::union_of(sweeps);
}

// The files' own, so that any build can merge them. Only those that none of them has are this build's.
Fingerprints fingerprints_for(const Sweep& sweep, const ResultsFiles& files) {
  Fingerprints all;
  std::map<std::string, const ResultsReader*> first_with;
  for (const ResultsReader& file : files) {
    for (const auto& [path, digest] : file.fingerprints()) {
      first_with.try_emplace(path, &file);
      if (all.try_emplace(path, digest).first->second == digest) continue;
      throw InputError(
          fmt::format("{} and {} come from builds that compute other numbers for \"{}\", so they cannot be merged",
                      first_with[path]->path().string(), file.path().string(), path));
    }
  }
  for (const Place place : distinct_runs(sweep).code_paths) {
    const Run run = sweep.run(place);
    if (run.options.plug_in || !why_senseless(run.problem, run.options).empty()) continue;
    if (const CodePath path(run); !all.contains(path.name())) all[path.name()] = path.fingerprint();
  }
  return all;
}

}  // namespace

std::vector<std::string> merge_results(std::span<const std::filesystem::path> inputs,
                                       const std::filesystem::path& output) {
  ResultsFiles files;
  WriterOptions options;
  for (const std::filesystem::path& input : inputs) {
    options.imports.push_back(&files.emplace_back(input));
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
      throw InputError(output.string() +
                       " is both an input and the output; leave it out of the inputs, and its results are kept");
  }
  if (std::filesystem::is_regular_file(output)) files.emplace_back(output);
  for (const ResultsReader& file : files) require_same_draws(files.front(), file);
  const Sweep sweep = sweep_for(files);
  ResultsWriter writer(output, sweep, fingerprints_for(sweep, files), options);

  std::vector<std::string> said = writer.preparation().notes;
  const ResultCounts& counts = writer.preparation().counts;
  if (std::ranges::any_of(files, [&](const ResultsReader& file) { return file.sweep().stop() != sweep.stop(); }))
    said.emplace_back("The files do not all have the same stop, so the merged sweep has none.");
  said.push_back(fmt::format("Merged {} into {}, which has {}.", counted(std::ssize(inputs), "file"), output.string(),
                             counted(counts.done(), "result")));
  if (counts.pending() == 0) return said;
  if (sweep.stop() && StoppingRule(ResultsReader(output)).finished()) {
    writer.skip_the_rest();
    return said;
  }
  const bool is_new = std::ranges::none_of(
      files, [&](const ResultsReader& file) { return file.sweep().resolved_json() == sweep.resolved_json(); });
  said.push_back(fmt::format(
      "{}{} pending. To compute {}, run or submit {} onto it{}.", sweep.stop() ? "Up to " : "",
      counts.pending() == 1 ? "1 is" : count_text(counts.pending()) + " are", counts.pending() == 1 ? "that" : "them",
      is_new ? "its sweep" : "the sweep",
      is_new ? fmt::format(", which `icasweep status {} --sweep` prints", shell_word(output.string())) : ""));
  return said;
}

}  // namespace icasweep
