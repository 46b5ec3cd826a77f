// The scores f(y) = -q'/q. All that the solver, the guided kick and the theory know of a score is in evaluate() and
// facts_of(). For the extended score, those describe its part tanh y.

struct ScorePoint {
  Real value;  // f(y)
  Real slope;  // f'(y)
  // -log q(y) = cost + log_weight × log(1 + log_term), up to a constant. In this form a slice of samples needs only one
  // logarithm, of the product of their 1 + log_term.
  Real cost;
  Real log_term;
};

// log cosh x = |x| - log(1 + |tanh x|)
ICA_KERNEL ScorePoint tanh_point(Real y, double gain) {
  const Real value = hyperbolic_tangent(y, gain);
  return {value, neg_mul_add(splat(gain), value * value, splat(gain)), absolute(y), absolute(value)};
}

// What a caller does not use, the compiler leaves out.
ICA_KERNEL ScorePoint evaluate(Score score, Real y) {
  switch (score) {
    case Score::cubic:
      return {y * y * y, splat(3) * (y * y), splat(0.25) * ((y * y) * (y * y)), splat(0)};
    case Score::logistic:
      return tanh_point(y, 0.5);
    case Score::tanh:
    case Score::extended:
    case Score::typed:  // has only values: see apply_score()
      break;
  }
  return tanh_point(y, 1);
}

struct ScoreFacts {
  double log_weight;
  double log_normaliser;  // the constant that makes q a density
  double natural_scale;   // about the deviation at which E[f(y) y] = 1, for a source that the score suits
  // For the mean flow of a bounded score: f(y) = ∫ spectrum(ω) sin(gain ω y) dω over ω > 0, most of it below 14.
  double gain = 1;
  double (*spectrum)(double) = nullptr;
};

ICA_KERNEL double tanh_spectrum(double omega) { return 1 / std::sinh(std::numbers::pi / 2 * omega); }

ICA_KERNEL ScoreFacts facts_of(Score score) {
  switch (score) {
    case Score::cubic:
      return {0, 0.9414489344181045, 0.85};  // log(Γ(1/4) / √2)
    case Score::tanh:
      return {-1, 1.1447298858494002, 1.65, 1, tanh_spectrum};  // log π
    case Score::logistic:
      return {-2, 1.3862943611198906, 3.3, 0.5, tanh_spectrum};  // log 4
    case Score::extended:
    case Score::typed:  // has only values: see apply_score()
      break;
  }
  return {-1, 0.9189385332046727, 0.79, 1, tanh_spectrum};  // log √(2π); the scale is that of the sign +
}

// The extended score is y + sign × tanh y. These rows, each with an entry for every output, decide the signs.
template <class Layout>
struct SignEstimate {
  static constexpr int rows = sign_rows;
  static constexpr int sum_rows = 3;
  static constexpr double memory = 1000;  // samples
  Matrix<Layout> state;

  ICA_KERNEL Real& sign(int vector) const { return state(3, vector); }
  // E[sech² y] E[y²] - E[y tanh y]: positive for a super-Gaussian y
  ICA_KERNEL Real evidence(int vector) const {
    return neg_mul_add(state(0, vector), state(1, vector), state(1, vector) - state(2, vector));
  }
  ICA_KERNEL void reset() const {
    clear_rows(state, 3);
    ICA_FOR(c, state.layout.width()) sign(c) = splat(1);
  }

  // `sums` has three rows: of tanh² y, of y² and of y tanh y.
  ICA_KERNEL static void add_sample(Matrix<Layout> sums, int vector, Real y, Real tanh_y) {
    sums(0, vector) = mul_add(tanh_y, tanh_y, sums(0, vector));
    sums(1, vector) = mul_add(y, y, sums(1, vector));
    sums(2, vector) = mul_add(y, tanh_y, sums(2, vector));
  }

  // Folds the sums over batch n into the running means. A sign turns when the evidence opposes it
  // by more than its sampling error would: for a Gaussian y of any ordinary scale, that error is near
  // E[y² - y tanh y] / √samples.
  ICA_KERNEL void learn(Matrix<Layout> sums, double batch_size, double iteration) const {
    const double weight = std::fmin(1.0, std::fmax(batch_size / memory, 1 / iteration));
    const double samples = std::fmin(iteration * batch_size, batch_size * (2 / weight - 1));
    const Real doubt = splat(1.5 / std::sqrt(samples));
    ICA_FOR(c, state.layout.width()) {
      ICA_FOR(r, 3) state(r, c) = mul_add(splat(weight / batch_size), sums(r, c), splat(1 - weight) * state(r, c));
      const Real error = doubt * (state(1, c) - state(2, c));
      sign(c) = choose(mul_add(sign(c), evidence(c), error) < splat(0), splat(0) - sign(c), sign(c));
    }
  }
};

// scores = f(outputs), for `count` samples. The extended score also adds to the sums that SignEstimate learns from.
template <class AnyRule, class Layout, class Count>
ICA_KERNEL void apply_score(AnyRule rule, Matrix<Layout> scores, Matrix<Layout> outputs, Count count,
                            SignEstimate<Layout> signs, Matrix<Layout> sums) {
  const Layout layout = outputs.layout;
  const Score score = rule.score;
  if (score == Score::typed) {
    if constexpr (std::is_same_v<Count, int>) {
      evaluate_formula(rule.formula, scores.data, outputs.data, count * layout.stride());
    } else {
      // Through a copy, or the rows could not stay in registers for the other scores either.
      Real rows[2][fixed_size<Layout>];
      copy_rows({rows[0], layout}, outputs, 1);
      evaluate_formula(rule.formula, rows[1], rows[0], layout.size);
      copy_rows(scores, {rows[1], layout}, 1);
    }
  } else if (score == Score::cubic) {
    // Each score has a loop of its own, with no choice inside.
    ICA_FOR_VECTORS(l, c, count, layout) scores(l, c) = evaluate(Score::cubic, outputs(l, c)).value;
  } else if (score == Score::extended) {
    ICA_FOR_VECTORS(l, c, count, layout) {
      const Real y = outputs(l, c);
      const Real tanh_y = evaluate(Score::extended, y).value;
      scores(l, c) = mul_add(signs.sign(c), tanh_y, y);
      SignEstimate<Layout>::add_sample(sums, c, y, tanh_y);
    }
  } else if (score == Score::tanh) {
    ICA_FOR_VECTORS(l, c, count, layout) scores(l, c) = evaluate(Score::tanh, outputs(l, c)).value;
  } else {
    ICA_FOR_VECTORS(l, c, count, layout) scores(l, c) = evaluate(Score::logistic, outputs(l, c)).value;
  }
}
