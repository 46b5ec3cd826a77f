#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The named choices of the solver. Each list of names is in its enum's order, as sweep files spell them.
namespace icasweep {

enum class Score : std::uint8_t {
  cubic,     // y³, for sub-Gaussian sources
  tanh,      // tanh y, for super-Gaussian sources
  logistic,  // tanh(y/2), likewise
  extended,  // y ± tanh y, for both: each output's sign follows a running estimate
  typed,     // a ScoreFormula, which has no name
};
inline constexpr auto score_names = std::to_array<std::string_view>({"cubic", "tanh", "logistic", "extended"});

enum class KickKind : std::uint8_t {
  additive,  // W + b χ, as He and Xin propose
  relative,  // W + b χ W
  rotation,  // R W, with R the Cayley transform of the skew part of b χ
  guided,    // a jump worked out from recent outputs, kept only if the contrast rises
};
inline constexpr auto kick_kind_names = std::to_array<std::string_view>({"additive", "relative", "rotation", "guided"});

// The law of the entries of χ. Each has variance 1/3.
enum class KickNoise : std::uint8_t { uniform, gaussian, sign };
inline constexpr std::array<std::string_view, 3> kick_noise_names{"uniform", "gaussian", "sign"};

enum class Start : std::uint8_t {
  identity,
  random,     // orthogonal, drawn anew for each trial
  whitening,  // the symmetric inverse root of the observations' true covariance
};
inline constexpr std::array<std::string_view, 3> start_names{"identity", "random", "whitening"};

// In which the samples of a recording are taken.
enum class SampleOrder : std::uint8_t {
  random,  // with replacement
  time,    // as they came, from a place that is drawn for each trial, and on from the start once they end
};
inline constexpr std::array<std::string_view, 2> sample_order_names{"random", "time"};

// Either way, W is summed, kicked and measured in float64.
enum class Precision : std::uint8_t {
  mixed,  // samples, scores and gradients are float32, unless a run's own parameters make that unsafe
  full,   // they are float64
};
inline constexpr std::array<std::string_view, 2> precision_names{"mixed", "double"};

// How trials are judged, which follows from their problem.
enum class Judge : std::uint8_t {
  known_sources,  // by W A, after every update
  held_out,       // on samples that no update sees, from time to time
};

// What a parameter is for. Rankings tune the solver and the kick, and keep the rest apart.
enum class Role : std::uint8_t {
  problem,
  start,  // part of the problem, unless a solver has a start of its own
  solver,
  kick,
  judging,
};

// The values are those of the results file. The solver gives only settled, unsettled and diverged.
enum class Status : std::uint8_t { pending, settled, unsettled, diverged, excluded, skipped };
inline constexpr auto status_names =
    std::to_array<std::string_view>({"pending", "settled", "unsettled", "diverged", "excluded", "skipped"});

}  // namespace icasweep
