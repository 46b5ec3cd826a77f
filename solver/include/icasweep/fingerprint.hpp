#pragma once

#include <compare>
#include <string>
#include <vector>

#include "icasweep/tile.hpp"

namespace icasweep {

// What decides the code that a run passes through: its family, less the sizes, and its kick.
class CodePath {
 public:
  CodePath() = default;
  // Near dimensions share their code on a CPU, and so a path, unless it is to be `exact`.
  explicit CodePath(const Run& run, bool exact = false);

  // Such as "infomax cubic plain d=2 L=35 additive uniform mixed".
  std::string name() const;
  // Short runs, a family to a tile, that between them reach all of that code.
  std::vector<std::vector<Run>> probes() const;
  // A digest of their results. A build or a host that computes other numbers for such runs has another.
  std::string fingerprint() const;

  auto operator<=>(const CodePath&) const = default;

 private:
  Run typical_run() const;

  int algorithm_ = 0;
  std::shared_ptr<const PlugIn> plug_in_;
  std::shared_ptr<const ScoreFormula> formula_;
  Score score_ = Score::cubic;
  bool whiteness_ = false;
  Precision precision_ = Precision::mixed;
  int dimension_ = 2;
  int batch_size_ = 1;
  unsigned laws_ = 0;        // a bit for each way of making a law
  unsigned parameters_ = 0;  // a bit for each of problem_parameters that is not at its default
  bool convolutive_ = false;
  bool recorded_ = false;
  SampleOrder order_ = SampleOrder::random;
  bool turned_start_ = false;
  Judge judge_ = Judge::known_sources;
  bool kicked_ = false;
  KickKind kick_ = KickKind::additive;
  KickNoise noise_ = KickNoise::uniform;
};

// What is kept of probes.
inline const TraceOptions probe_traces{{0, 1, 16}, 2, 2, 2};

}  // namespace icasweep
