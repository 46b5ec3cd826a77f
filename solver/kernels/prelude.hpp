#pragma once

// What the kernels need from outside. The -inl.hpp files themselves include nothing, because each back end includes
// them inside its own namespace, after the lane operations that they are written in.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "icasweep/algorithms.hpp"
#include "icasweep/choices.hpp"
#include "icasweep/score_formula.hpp"
#include "icasweep/trial_summary.hpp"

// ICA_KERNEL is inlined into its caller; ICA_ROUTINE is too large or too rare for that.
#ifdef __CUDACC__
#define ICA_KERNEL __host__ __device__ __forceinline__
#define ICA_ROUTINE __host__ __device__ __noinline__ inline
#elif defined(ICASWEEP_SANITIZED)
// Inlined and unrolled, the instrumented kernels take many minutes to compile.
#define ICA_KERNEL inline
#define ICA_ROUTINE inline
#else
#define ICA_KERNEL __attribute__((always_inline)) inline
#define ICA_ROUTINE __attribute__((noinline)) inline
#endif

#if defined(__CUDA_ARCH__)
#define ICA_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(ICASWEEP_SANITIZED)
#define ICA_UNROLL
#else
#define ICA_UNROLL _Pragma("GCC unroll 128")
#endif

namespace icasweep {

// Bounds that were worked out by hand are checked in every build. Where sizes are fixed, the compiler does it.
ICA_KERNEL void check_bound(bool holds) {
#ifdef __CUDA_ARCH__
  if (!holds) __trap();
#else
  struct Failure {
    [[noreturn, gnu::cold, gnu::noinline]] static void report() {
      throw std::logic_error("an index is out of range, or a step has too many temporary matrices or batches");
    }
  };
  if (!holds) Failure::report();
#endif
}

// Each use of random numbers has a stream of its own, so that no use can shift another's draws.
enum class Purpose : std::uint64_t { sources, kicks, mixing, start, algorithm, turn, noise, outliers, place };

// A law as the kernels draw from it. The tail probability t in [2^-32, 1) is cut into octaves and each octave into
// equal pieces, on which |s| is linear in t. A piece is one word: read as a double it is the intercept, and its low
// half is the top half of the slope. The uniform law needs no table, and has none.
struct QuantileTable {
  static constexpr int octaves = 32;
  static constexpr int piece_bits = 5;
  static constexpr int size = octaves << piece_bits;

  const std::uint64_t* pieces = nullptr;
};
// That of a law of any shape has s itself, in finer pieces: first below the median, then above it.
struct TwoSidedTable {
  static constexpr int piece_bits = 9;
  static constexpr int side_bits = 5 + piece_bits;
  static_assert(1 << side_bits == QuantileTable::octaves << piece_bits);
};

// A size known at compile time; a plain int stands for one that is not.
template <int N>
struct Fixed {
  static constexpr int value = N;
  ICA_KERNEL constexpr operator int() const { return N; }
};

// The form of the update. Kernels take a Rule or a FixedRule.
struct Rule {
  Score score;
  bool whiteness;
  std::span<const ScoreInstruction> formula{};  // of a typed score
};
template <Score TheScore, bool Whiteness>
struct FixedRule {
  static constexpr Score score = TheScore;
  static constexpr bool whiteness = Whiteness;
  static constexpr std::span<const ScoreInstruction> formula{};
};

// Within a stretch, updates are counted in float32.
inline constexpr double longest_stretch = 1e6;
inline constexpr int most_constants = 8;
inline constexpr int most_random_matrices = 8;  // of each law
inline constexpr int sign_rows = 4;             // of a SignEstimate

// A run's options, as the kernels use them.
struct RunConstants {
  double rate;      // step_size / L
  double max_norm;  // never, if W is not bounded
  double of_algorithm[most_constants];
};

// What a run keeps from one update to the next, beside V.
struct RunNeeds {
  int state_rows;
  int sign_rows;
  bool mixing;  // and its inverse
  int scratch_rows = 0;

  ICA_KERNEL constexpr int kept_rows(int dimension) const { return dimension + state_rows + sign_rows; }
};

// Where the sources are known, they bound ICI, and each output's term of it.
struct Thresholds {
  double total;
  double row;
};

// What an algorithm is unless it says otherwise. solver/algorithms has the algorithms.
struct Algorithm {
  static constexpr std::string_view name{};
  static constexpr std::array<AlgorithmConstant, 0> constants{};
  // What starts at zero, and is kept from one step to the next: d × d matrices, more for each output, and numbers.
  static constexpr int state_matrices = 0;
  static constexpr int matrices_per_output = 0;
  static constexpr int state_numbers = 0;
  // Random d × d matrices that each step is given.
  static constexpr int normal_matrices = 0;
  static constexpr int uniform_matrices = 0;
  // The room for a step's products and the like.
  static constexpr int temporary_matrices = 12;
  static constexpr int temporary_batches = 4;
  // Whether W x and W are all that it needs of x, and it only multiplies W from the left. It is then given W A and the
  // sources in place of W and x, which saves forming them.
  static constexpr bool equivariant = false;
  // Whether it sees a batch only through the gradient, and is worth code of its own for each rule.
  static constexpr bool has_short_cuts = false;
  // Whether it gets code of its own for 2, 3 and 4 sources, which is faster but takes long to compile for a long step.
  static constexpr bool is_unrolled = true;
  // Whether, for small steps, it has the mean flow and the noise floor of infomax, so that theory applies to it.
  static constexpr bool like_infomax = false;
  // Whether `step_size` and `whiteness` mean anything to it.
  static constexpr bool has_step_size = true;
  static constexpr bool has_rule = true;
  // If `whiteness` does not: whether it drives the outputs to unit variance anyway.
  static constexpr bool whitens = false;
  // Whether it weights the samples by f(y) / y, which must then be positive and fall.
  static constexpr bool weights_by_score = false;
};

template <class Chosen>
constexpr AlgorithmFacts declared_facts() {
  return {Chosen::name,
          Chosen::constants,
          Chosen::state_matrices,
          Chosen::matrices_per_output,
          Chosen::state_numbers,
          Chosen::normal_matrices,
          Chosen::uniform_matrices,
          Chosen::temporary_matrices,
          Chosen::temporary_batches,
          Chosen::equivariant,
          Chosen::has_short_cuts,
          Chosen::is_unrolled,
          Chosen::like_infomax,
          Chosen::has_step_size,
          Chosen::has_rule,
          Chosen::whitens,
          Chosen::weights_by_score};
}

// Samples are scored a slice at a time, so that the outputs stay in registers or in the nearest cache.
inline constexpr int slice_size = 32;

// The rows of scratch space that any kernel may take. `facts` is an Algorithm, or an AlgorithmFacts.
template <class Facts = Algorithm>
ICA_KERNEL constexpr int scratch_rows(int dimension, const Facts& facts = {}) {
  return facts.temporary_matrices * dimension + facts.temporary_batches * (slice_size + 1) + 24;
}

template <class Facts>
ICA_KERNEL constexpr RunNeeds run_needs(const Facts& facts, Score score, int dimension) {
  return {(facts.state_matrices + facts.matrices_per_output * dimension) * dimension + facts.state_numbers,
          score == Score::extended ? sign_rows : 0, !facts.equivariant, scratch_rows(dimension, facts)};
}

template <class... Each>
struct AlgorithmList {};

// What decides the code of an update, beside the layout.
struct UpdateForm {
  int algorithm;
  Rule rule;
  bool by_moments;
};

template <class TheAlgorithm, class TheRule, bool ByMoments>
struct UpdateCode {
  using Algorithm = TheAlgorithm;
  using Rule = TheRule;
  static constexpr bool by_moments = ByMoments;

  ICA_KERNEL static Rule rule(icasweep::Rule given) {
    if constexpr (std::is_empty_v<Rule>) {
      return {};
    } else {
      return given;
    }
  }
};

template <class Chosen, Score TheScore, bool ByMoments, class Use>
auto with_fixed_score(UpdateForm form, Use use) {
  return form.rule.whiteness ? use(UpdateCode<Chosen, FixedRule<TheScore, true>, ByMoments>())
                             : use(UpdateCode<Chosen, FixedRule<TheScore, false>, ByMoments>());
}

// How much of a form is to be known at compile time, for an algorithm that has short cuts. The last adds tanh for the
// algorithms that go through a batch several times.
enum class Tailoring { none, moments, rule, tanh_too };

// Returns use(the form's UpdateCode).
template <Tailoring Extent, class Use, class First, class... Rest>
auto with_update_code(AlgorithmList<First, Rest...> /*algorithms*/, UpdateForm form, Use use) {
  if constexpr (sizeof...(Rest) > 0) {
    if (form.algorithm-- > 0) return with_update_code<Extent>(AlgorithmList<Rest...>(), form, use);
  }
  if constexpr (Extent != Tailoring::none && First::has_short_cuts) {
    if (form.by_moments) return with_fixed_score<First, Score::cubic, true>(form, use);
  }
  if constexpr (Extent >= Tailoring::rule && First::has_short_cuts) {
    if (form.rule.score == Score::tanh) return with_fixed_score<First, Score::tanh, false>(form, use);
    if (form.rule.score == Score::cubic) return with_fixed_score<First, Score::cubic, false>(form, use);
  }
  if constexpr (Extent == Tailoring::tanh_too && !First::has_rule) {
    if (form.rule.score == Score::tanh) return use(UpdateCode<First, FixedRule<Score::tanh, false>, false>());
  }
  return use(UpdateCode<First, Rule, false>());
}

}  // namespace icasweep
