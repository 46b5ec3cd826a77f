// An algorithm for icasweep. As it stands it is plain infomax. Use it in a sweep with
//
//   "solvers": { "infomax": {}, "mine": { "algorithm": { "file": "this file's name" } } }
//
// The manual's page "Your own algorithm" lists all that a step can do.

struct Mine : Algorithm {
  // Numbers that a sweep can set or vary by name: each with its meaning and its default, and if you like its least and
  // greatest value.
  // static constexpr std::array constants{AlgorithmConstant{"temperature", "The size of the noise.", 0.001, 0, 1}};

  // What is kept from one step to the next. It all starts at zero.
  // static constexpr int state_matrices = 1;
  // static constexpr int state_numbers = 1;

  // Random matrices for each step. Every run of a trial gets the same ones, so comparisons stay paired.
  // static constexpr int normal_matrices = 1;

  // One update, on one batch. Many runs take it at once, so choose with where(condition, yes, no), and not with `if`.
  static void step(auto& s) {
    // const auto [temperature] = s.constants();
    // const auto [velocity] = s.state();
    // const auto [best] = s.numbers();

    // This is  I - s.mean_outer(s.score(y), y)  for  y = s.unmixing * s.batch(),  unless the sweep asks for whiteness.
    const auto gradient = s.gradient();
    s.unmixing += s.step_size * (gradient * s.unmixing);

    // s.unmixing += sqrt(2 * temperature * s.step_size) * (s.normal() * s.unmixing);
  }
};

using PlugIn = Mine;
