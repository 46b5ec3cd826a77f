// Infomax, with a kick that is fired by evidence of a saddle. It reads each sample once.
//
// Take a pair of outputs as the complex number z = y_i + i y_j. The mean m of z⁴ / |z|² is real if they are separated:
// positive for super-Gaussian sources, and negative for sub-Gaussian ones. Turning the pair by θ turns m by 4θ, so at
// the saddle m has the wrong sign. When the running means of all pairs stray by more than chance allows, the kick turns
// each pair back by a quarter of the angle of its m.
struct SaddleKick : Algorithm {
  static constexpr std::string_view name = "saddle_kick";
  static constexpr bool equivariant = true;
  static constexpr bool is_unrolled = false;
  static constexpr int state_matrices = 4;
  static constexpr int state_numbers = 1;
  static constexpr int temporary_matrices = 20;
  static constexpr int temporary_batches = 8;
  static constexpr std::array constants{
      AlgorithmConstant{"saddle_memory", "The number of samples over which saddle_kick gathers its evidence.", 400, 1,
                        1e7},
      AlgorithmConstant{"saddle_evidence", "How much evidence fires a kick. More makes false alarms rarer.", 12, 0,
                        1e6}};

  template <class Step>
  ICA_KERNEL static void step(Step& s) {
    const auto [memory, needed] = s.constants();
    const auto [real, imaginary, variance, expected_sign] = s.state();
    const auto [wait] = s.numbers();  // the samples until a second turn, or 0
    const double length = s.batch_size;
    const auto y = s.unmixing * s.batch();

    // Only the extended score ever changes its mind.
    if (std::fmod(s.iteration, 16) == 1) {
      const auto bend = s.mean(y * (2 * s.score(y) - s.score(2 * y)));  // positive for a score such as tanh
      const auto signs = (1 - s.identity) * ((bend > 0) - (bend < 0));
      expected_sign = 0.5 * (signs + transposed(signs));
    }
    const auto kept = exp(-length / memory);
    real = kept * real;
    imaginary = kept * imaginary;
    variance = kept * kept * variance;  // of either sum, by chance
    for (const int j : s.outputs()) {
      const auto other = output(y, j);
      const auto square = y * y + other * other + 1e-30;
      const auto product = y * other;
      real += s.mean_in_column(square - 8 * product * product / square, j);
      imaginary += s.mean_in_column(4 * (y * y - other * other) * product / square, j);
      variance += s.mean_in_column(square * square, j) / (2 * length);
    }
    s.unmixing += s.step_size * (s.gradient() * s.unmixing);

    // While the outputs are separated, the evidence is like χ² with a degree of freedom for each pair.
    const auto along = times(expected_sign, real), across = times(expected_sign, imaginary);
    const auto wrong = min(along, 0);
    const auto evidence = total((times(across, across) + times(wrong, wrong)) / (variance + 1e-30)) / 2;
    const double pairs = s.dimension * (s.dimension - 1) / 2.0;
    const auto alarm = (evidence > pairs + 2 * sqrt(pairs * needed) + needed) * (memory > 0);  // a spare lane has none

    // The sums at an alarm still hold samples from before the change, so a second turn follows, on fresh ones.
    const auto fires = max(alarm, (wait > 0) * (wait <= length));
    wait = where(alarm, 2 * memory, max(wait - length, 0));
    if (!in_any_run(fires)) return;
    // Adding its length to a vector's first part halves its angle.
    const auto half = copy(along + sqrt(times(along, along) + times(across, across)));
    // Only the evidence beyond chance is acted on. Among many pairs, whole turns would add more noise than they remove.
    const auto trusted = max(1 - pairs / (evidence + 1e-30), 0);
    const auto tangents = trusted * across / (half + sqrt(times(half, half) + times(across, across)) + 1e-30);
    s.unmixing += where(fires, orthonormalised(s.identity + tangents) - s.identity, 0) * s.unmixing;
    real = where(fires, 0, real);
    imaginary = where(fires, 0, imaginary);
    variance = where(fires, 0, variance);
  }
};
