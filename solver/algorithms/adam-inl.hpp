// Adam (Kingma and Ba, 2015) on the entries of G = I - F:  W <- W + ν (m / (√v + ε)) W.
struct Adam : Algorithm {
  static constexpr std::string_view name = "adam";
  static constexpr bool equivariant = true;
  static constexpr int state_matrices = 2;
  static constexpr int state_numbers = 2;
  static constexpr std::array constants{
      AlgorithmConstant{"adam_beta1", "The share of its mean gradient that adam keeps at each update.", 0.9, 0,
                        0.999999},
      AlgorithmConstant{"adam_beta2", "The share of its mean squared gradient that adam keeps.", 0.999, 0, 0.999999},
      AlgorithmConstant{"adam_epsilon", "What adam adds to the root of its mean squared gradient.", 1e-8, 1e-30, 1e30}};

  template <class Step>
  ICA_KERNEL static void step(Step& s) {
    const auto [beta1, beta2, epsilon] = s.constants();
    const auto [mean, square] = s.state();
    // βⁿ, the share of each mean that is still its start at 0. It is kept from turning subnormal, which is slow.
    const auto [bias1, bias2] = s.numbers();
    if (s.iteration == 1) bias1 = 1, bias2 = 1;
    bias1 = max(beta1 * bias1, 1e-20);
    bias2 = max(beta2 * bias2, 1e-20);

    const auto gradient = s.gradient();
    mean = beta1 * mean + (1 - beta1) * gradient;
    square = beta2 * square + (1 - beta2) * times(gradient, gradient);
    const auto direction = mean / (sqrt(1 / (1 - bias2) * square) + epsilon);
    s.unmixing += s.step_size / (1 - bias1) * (direction * s.unmixing);
  }
};
