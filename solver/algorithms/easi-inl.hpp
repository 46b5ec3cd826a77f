// Normalised EASI (Cardoso and Laheld, 1996):  W <- W - ν H W,  where H is the mean of
// (y yᵀ - I) / (1 + ν yᵀy) + (f yᵀ - y fᵀ) / (1 + ν |yᵀf|).
struct Easi : Algorithm {
  static constexpr std::string_view name = "easi";
  static constexpr bool equivariant = true;
  static constexpr bool has_rule = false;
  static constexpr bool whitens = true;
  static constexpr int temporary_batches = 8;

  template <class Step>
  ICA_KERNEL static void step(Step& s) {
    const auto y = s.unmixing * s.batch();
    const auto f = s.score(y);
    const auto weight = 1 / (1 + s.step_size * dot(y, y));
    const auto whitening = s.mean_outer(weight * y, y) - s.mean(weight);
    const auto turning = s.mean_outer(f / (1 + s.step_size * abs(dot(y, f))), y);
    s.unmixing -= s.step_size * ((whitening + turning - transposed(turning)) * s.unmixing);
  }
};
