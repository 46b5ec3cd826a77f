// Online recursive ICA (Akhtar and others, 2012; Hsu and others, 2016): recursive least squares for a whitening matrix
// M and for a rotation R. Since R stays orthogonal, both updates can be made on W = R M alone.
struct Orica : Algorithm {
  static constexpr std::string_view name = "orica";
  static constexpr bool equivariant = true;
  static constexpr bool has_step_size = false;
  static constexpr bool has_rule = false;
  static constexpr bool whitens = true;
  static constexpr int temporary_batches = 8;
  static constexpr std::array constants{
      AlgorithmConstant{"orica_forgetting", "The forgetting factor of orica at the first sample.", 0.995, 1e-12, 0.999},
      AlgorithmConstant{"orica_decay", "The power of the sample's number by which that is divided.", 0.6, 0, 1}};

  template <class Step>
  ICA_KERNEL static void step(Step& s) {
    const auto [first_forgetting, decay] = s.constants();
    const double middle_sample = (s.iteration - 1) * s.batch_size + ((s.batch_size + 1) >> 1);
    const auto forgetting = first_forgetting / pow(middle_sample, decay);
    const auto gain = forgetting / (1 - forgetting);
    const auto x = s.batch();

    const auto v = s.unmixing * x;
    const auto covariance = copy(s.mean_outer(v, v));
    s.unmixing += gain * ((s.identity - covariance / (1 + forgetting * (trace(covariance) - 1))) * s.unmixing);

    const auto y = s.unmixing * x;
    const auto f = -2 * s.score(y);
    const auto change = s.batch_size * forgetting * s.mean_outer(1 / (1 + forgetting * (dot(f, y) - 1)) * y, f);
    s.unmixing += (orthonormalised(s.identity - change) - s.identity) * s.unmixing;
  }
};
