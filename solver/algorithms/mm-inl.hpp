// Online majorisation-minimisation (Ablin, Gramfort, Cardoso and Bach, 2019). Each output keeps a weighted covariance
// C of x, and its row of W then minimises the quadratic bound that C puts on the loss.
struct MajorisationMinimisation : Algorithm {
  static constexpr std::string_view name = "mm";
  static constexpr bool equivariant = true;
  static constexpr bool has_step_size = false;
  static constexpr bool has_rule = false;
  static constexpr bool weights_by_score = true;
  static constexpr int matrices_per_output = 1;
  static constexpr int temporary_batches = 8;
  static constexpr std::array constants{
      AlgorithmConstant{"mm_decay", "Update n of mm has the weight (n + 1) to the power of minus this.", 0.7, 0.01, 1}};

  template <class Step>
  ICA_KERNEL static void step(Step& s) {
    const auto [decay] = s.constants();
    const auto rho = pow(s.iteration + 1, -decay);
    const auto x = s.batch();
    const auto outputs = s.unmixing * x;
    for (const int i : s.outputs()) {
      const auto y = max(abs(output(outputs, i)), 1e-10);  // f(y) / y is even, and has a limit at 0
      const auto covariance = s.state_of_output(i);
      if (s.iteration == 1) covariance = inverse<true>(transposed(s.unmixing) * s.unmixing);
      covariance += rho * (s.mean_outer(s.score(y) / y * x, x) - covariance);
    }
    for (const int i : s.outputs()) {
      const auto solved = inverse<true>(s.unmixing * s.state_of_output(i) * transposed(s.unmixing));
      s.unmixing += only_row(solved / sqrt(entry(solved, i, i)) - s.identity, i) * s.unmixing;
    }
  }
};
