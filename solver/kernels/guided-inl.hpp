// The guided kick. Like the update, it sees only the outputs y = W x and changes W only by multiplying it from the
// left, so it knows nothing of A or of the sources. docs/kicks.md describes the method.

struct GuidedAttempt {
  int samples = 0;     // how many of the trial's first samples it looks at; none if it is not yet time
  bool full = false;   // whether the window has stopped growing
  bool stale = false;  // whether the updates have by now seen many more samples than the window
};

// Samples that were read again after some update.
struct alignas(sizeof(Real)) Rereading {
  Real samples;
  double iteration;
};

ICA_KERNEL Real work_up_to(Real settled_at, double work_per_update, const Rereading* rereadings, std::size_t count) {
  Real work = settled_at * splat(work_per_update);
  for (std::size_t k = 0; k < count; ++k) {
    work = work + choose(splat(rereadings[k].iteration) <= settled_at, rereadings[k].samples, splat(0));
  }
  return choose(settled_at < splat(never), work, splat(never));
}

// Looking costs more than updating, so the kick acts only once the samples seen have doubled, and then not for ever.
struct GuidedPace {
  static constexpr int most_attempts = 16;
  std::int64_t last_seen = 0;
  int full_attempts = 0;

  ICA_KERNEL GuidedAttempt next(std::int64_t seen, int dimension) {
    const int most = dimension <= 8 ? 4096 * dimension : dimension <= 128 ? 32768 : 16384;
    if (seen < 8 * dimension || seen < 2 * last_seen || full_attempts == 3) return {};
    last_seen = seen;
    full_attempts += seen >= most ? 1 : 0;
    return {seen < most ? static_cast<int>(seen) : most, seen >= most, seen > 2 * most};
  }
};

// The extended score has a larger scale with the sign -.
ICA_KERNEL Real natural_scale(Score score, Mask sub_gaussian) {
  const Real scale = splat(facts_of(score).natural_scale);
  return score == Score::extended ? choose(sub_gaussian, splat(1.45), scale) : scale;
}

inline constexpr double least_curvature = 0.02;

// The lesser eigenvalue of a pair's block [[h, 1], [1, other_h]] of the Hessian.
ICA_KERNEL Real pair_curvature(Real h, Real other_h) {
  return splat(0.5) * (h + other_h - square_root(mul_add(h - other_h, h - other_h, splat(4))));
}

// The first entry of -block⁻¹ (g, other_g), once the block has been lifted to the least curvature.
ICA_KERNEL Real pair_step(Real g, Real other_g, Real h, Real other_h) {
  const Real lift = greater(splat(least_curvature) - pair_curvature(h, other_h), splat(0));
  return neg_mul_add(other_h + lift, g, other_g) / mul_add(h + lift, other_h + lift, splat(-1));
}

struct NewtonVerdict {
  Mask near;  // every pair of outputs passes the stability test, and the step is short
  Real gain;  // twice the rise in J that the step's off-diagonal entries predict
};

// step = Eᵀ for Newton's W <- (I + E) W. Where the outputs are nearly independent, J's Hessian falls apart into one
// block [[h_ij, 1], [1, h_ji]] for each pair, with h_ij = E[f'(y_i) y_j²].
template <class Layout>
ICA_ROUTINE NewtonVerdict newton_step(Matrix<Layout> step, const OutputMoments<Layout>& moments,
                                      Scratch<Layout> scratch) {
  constexpr double short_step = 0.25;
  const Layout layout = step.layout;
  const auto other_gradient = scratch.square();
  const auto other_curvature = scratch.square();
  const auto faults = scratch.rows(1);
  const auto gains = scratch.rows(1);
  transpose(other_gradient, moments.gradient, layout.size);
  transpose(other_curvature, moments.curvature, layout.size);
  clear_rows(faults, 2);
  ICA_FOR_VECTORS(j, c, layout.size, layout) {
    const Mask diagonal = Layout::diagonal(j, c, splat(1)) == splat(1);
    const Real g = moments.gradient(j, c);
    const Real h = moments.curvature(j, c);
    const Real other_h = other_curvature(j, c);
    const Real entry =
        choose(diagonal, (splat(1) - g) / (h + splat(1)), pair_step(g, other_gradient(j, c), h, other_h));
    const Mask sound =
        both(either(diagonal, splat(0) < pair_curvature(h, other_h)), absolute(entry) < splat(short_step));
    faults(0, c) = faults(0, c) + choose(sound, splat(0), splat(1));
    gains(0, c) = gains(0, c) - choose(diagonal, splat(0), g * entry);
    step(j, c) = choose(absolute(entry) < splat(2 * short_step), entry, with_sign_of(splat(2 * short_step), entry));
  }
  return {row_total(faults) == splat(0), row_total(gains)};
}

// white = (D^(-1/2) L⁻¹ V)ᵀ, whose outputs have unit covariance, given the moments of V. It uses those up.
template <class Layout>
ICA_ROUTINE void whiten(Matrix<Layout> white, Matrix<Layout> transfer, const OutputMoments<Layout>& moments,
                        Scratch<Layout> scratch) {
  const Layout layout = transfer.layout;
  const auto whitener = scratch.square();
  const auto mirrored = scratch.square();
  set_diagonal(whitener, splat(1));
  eliminate(moments.covariance, whitener, scratch);
  ICA_FOR(r, layout.size) {
    const Real scale = splat(1) / square_root(moments.covariance.entry(r, r));
    ICA_FOR(c, layout.width()) whitener(r, c) = whitener(r, c) * scale;
  }
  transpose(mirrored, whitener, layout.size);
  multiply<Product::assign>(white, transfer, mirrored);
}

// Turns all pairs of white outputs at once, each by the angle θ that its fourth cumulants k suggest. If the pair is two
// sources of kurtosis a and b turned by θ, then
//   k40 + 2 k22 + k04 = a + b,   k40 - 6 k22 + k04 + 4i (k31 - k13) = (a + b) e^(4iθ),
//   k40 - k04 + 2i (k31 + k13) = (a - b) e^(2iθ),
// so the product of the first two plus the square of the third points along 4θ, whatever the signs of a and b.
// `cubic` holds the moments of the cubic score; `kurtosis` receives each output's k40.
template <class Layout>
ICA_ROUTINE void turn_pairs(Matrix<Layout> white, const OutputMoments<Layout>& cubic, Matrix<Layout> kurtosis,
                            Scratch<Layout> scratch) {
  const Layout layout = white.layout;
  const auto turn = scratch.square();
  transpose(turn, cubic.gradient, layout.size);
  copy_diagonal(kurtosis, cubic.gradient);
  ICA_FOR(c, layout.width()) kurtosis(0, c) = kurtosis(0, c) - splat(3);
  ICA_FOR_VECTORS(j, c, layout.size, layout) {
    const Real k31 = cubic.gradient(j, c);
    const Real k13 = turn(j, c);
    const Real k22 = mul_add(cubic.curvature(j, c), splat(1.0 / 3), splat(-1));
    const Real sum = kurtosis(0, c) + kurtosis.entry(0, j);
    const Real difference = kurtosis(0, c) - kurtosis.entry(0, j);
    const Real total = mul_add(splat(2), k22, sum);
    const Real odd = splat(2) * (k31 + k13);
    Real x = mul_add(total, mul_add(splat(-6), k22, sum), mul_add(difference, difference, splat(0) - odd * odd));
    const Real y = mul_add(splat(4) * total, k31 - k13, splat(2) * difference * odd);
    // Each round halves the angle of (x, y); the Cayley transform of tan(θ/2) turns by θ.
    ICA_FOR(halving, 3) x = x + square_root(mul_add(x, x, y * y));
    turn(j, c) = choose(splat(0) < x, y / x, splat(0));
  }
  random_kick(KickKind::rotation, white, white, turn, splat(1), scratch);
}

// Pairs that share an output disturb each other; the rounds needed grow like log d.
ICA_KERNEL int turning_rounds(int dimension) {
  int rounds = 1;
  while (dimension > 2 && (1 << (rounds - 1)) < dimension) ++rounds;
  return rounds;
}

// From anywhere to near a separating W: whiten, turn the pairs, and scale the outputs to suit the score.
template <class Layout, class Window>
ICA_KERNEL void long_jump(Matrix<Layout> landing, Score score, Matrix<Layout> transfer,
                          const OutputMoments<Layout>& moments, Window window, Scratch<Layout> scratch) {
  const Layout layout = transfer.layout;
  const auto kurtosis = scratch.rows(1);
  whiten(landing, transfer, moments, scratch);
  ICA_FOR(round, turning_rounds(layout.size)) {
    moments.take(Score::cubic, landing, window, scratch);
    turn_pairs(landing, moments, kurtosis, scratch);
  }
  ICA_FOR_VECTORS(k, c, layout.size, layout) {
    landing(k, c) = landing(k, c) * natural_scale(score, kurtosis(0, c) < splat(0));
  }
}

// Moves the lanes of `chosen` to a candidate, which `moments` describe.
template <class Layout>
ICA_KERNEL void adopt(Mask chosen, Rule rule, Matrix<Layout> transfer, SignEstimate<Layout> signs,
                      Matrix<Layout> candidate, const OutputMoments<Layout>& moments, Scratch<Layout> scratch) {
  const Layout layout = transfer.layout;
  const auto variance = scratch.rows(1);
  copy_diagonal(variance, moments.covariance);
  ICA_FOR(c, layout.width()) {
    const Real scale = rule.whiteness ? splat(1) / square_root(variance(0, c)) : splat(1);
    ICA_FOR(k, layout.size) transfer(k, c) = choose(chosen, candidate(k, c) * scale, transfer(k, c));
    if (rule.score != Score::extended) continue;
    ICA_FOR(r, signs.rows) signs.state(r, c) = choose(chosen, moments.signs.state(r, c), signs.state(r, c));
  }
}

// Kicks the lanes that are `wanted`, and returns those that need no more kicks. The `passes` over the window that each
// lane needs are stored early, since a GPU has no register left to hold them.
template <class Layout, class Window>
ICA_ROUTINE Mask guided_kick(Rule rule, Matrix<Layout> transfer, SignEstimate<Layout> signs, Window window,
                             GuidedAttempt attempt, Mask wanted, Real& passes, Scratch<Layout> scratch) {
  const Layout layout = transfer.layout;
  const auto candidate = scratch.square();
  const auto step = scratch.square();
  const auto moved = scratch.square();
  const OutputMoments<Layout> moments(scratch);

  // Under the whiteness constraint the outputs keep unit variance, but J is judged at the scale that it prefers.
  ICA_FOR_VECTORS(k, c, layout.size, layout) {
    const Real sign = rule.score == Score::extended ? signs.sign(c) : splat(1);
    candidate(k, c) = rule.whiteness ? transfer(k, c) * natural_scale(rule.score, sign < splat(0)) : transfer(k, c);
  }
  moments.take(rule.score, candidate, window, scratch);
  Real best = moments.contrast(scratch);
  const NewtonVerdict verdict = newton_step(step, moments, scratch);
  const Mask finished = both(wanted, both(verdict.near, splat(attempt.full ? 1 : 0) == splat(1)));
  passes = choose(wanted, splat(1), splat(0));
  if (attempt.stale) {
    // The updates know more than the window does, so only a gain beyond sampling error counts.
    const Mask slight = verdict.gain < splat(2.0 * layout.size * layout.size / window.size);
    wanted = both(wanted, opposite(both(verdict.near, slight)));
  }
  if (!any_of(wanted)) return finished;

  const Mask far = both(wanted, opposite(verdict.near));
  passes = passes + choose(far, splat(turning_rounds(layout.size) + 2), choose(wanted, splat(1), splat(0)));
  if (any_of(far)) {
    long_jump(moved, rule.score, candidate, moments, window, scratch);
    ICA_FOR_VECTORS(k, c, layout.size, layout) candidate(k, c) = choose(far, moved(k, c), candidate(k, c));
    moments.take(rule.score, candidate, window, scratch);
    const Real contrast = moments.contrast(scratch);
    const Mask better = both(far, best < contrast);
    adopt(better, rule, transfer, signs, candidate, moments, scratch);
    best = choose(better, contrast, best);
    newton_step(step, moments, scratch);
  }
  copy_rows(moved, candidate, layout.size);
  multiply<Product::add>(moved, candidate, step);
  moments.take(rule.score, moved, window, scratch);
  adopt(both(wanted, best < moments.contrast(scratch)), rule, transfer, signs, moved, moments, scratch);
  return finished;
}
