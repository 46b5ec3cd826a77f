// The contrast J and its derivatives, from the outputs on a window of samples.

// A window has `size` samples, and is read from its start, a slice at a time. This one is held in memory.
template <class Layout>
struct StoredWindow {
  Matrix<Layout> samples;
  int size;

  ICA_KERNEL Matrix<Layout> slice(int first, int /*count*/) const { return samples.from_row(first); }
};

// Gaussian elimination of a covariance C = L D Lᵀ. It leaves D on the diagonal of `covariance` and turns `right` into
// L⁻¹ × right. Outputs that rounding cannot tell apart keep a small variance, so they are pulled apart over two kicks.
template <class Layout>
ICA_ROUTINE void eliminate(Matrix<Layout> covariance, Matrix<Layout> right, Scratch<Layout> scratch) {
  const Layout layout = covariance.layout;
  const auto variance = scratch.rows(1);
  copy_diagonal(variance, covariance);
  ICA_FOR(p, layout.size) {
    const Real pivot = greater(covariance.entry(p, p), splat(1e-13) * variance.entry(0, p));
    covariance.set_entry(p, p, pivot);
    for (int r = p + 1; r < layout.size; ++r) {
      const Real factor = covariance.entry(r, p) / pivot;
      ICA_FOR(c, layout.width()) {
        covariance(r, c) = neg_mul_add(factor, covariance(p, c), covariance(r, c));
        right(r, c) = neg_mul_add(factor, right(p, c), right(r, c));
      }
    }
  }
}

struct MomentParts {
  bool covariance = true;
  bool curvature = true;
};

// Means over a window. In each square matrix, entry (j, i) is named beside it.
template <class Layout>
struct OutputMoments {
  Matrix<Layout> covariance;  // y_i y_j
  Matrix<Layout> gradient;    // f(y_i) y_j
  Matrix<Layout> curvature;   // f'(y_i) y_j²
  Matrix<Layout> cost;        // one row: -log q(y_i)
  Matrix<Layout> slope;       // one row: f'(y_i)
  SignEstimate<Layout> signs;

  // They lie side by side, so that they can be cleared and scaled as one.
  ICA_KERNEL explicit OutputMoments(Scratch<Layout>& scratch)
      : covariance(scratch.square()),
        gradient(scratch.square()),
        curvature(scratch.square()),
        cost(scratch.rows(1)),
        slope(scratch.rows(1)),
        signs{scratch.rows(SignEstimate<Layout>::rows)} {}

  ICA_KERNEL static int rows_for(int dimension) { return 3 * dimension + 2 + SignEstimate<Layout>::rows; }
  ICA_KERNEL int rows() const { return rows_for(covariance.layout.size); }

  // The extended score gets the signs that this window calls for.
  template <class Window>
  ICA_ROUTINE void take(Score score, Matrix<Layout> transfer, Window window, Scratch<Layout> scratch) const {
    take_means(*this, score, transfer, window, scratch);
    if (score != Score::extended) return;
    note_evidence();
    choose_signs();
    extend();
  }

  // Sums in place of the means, with tanh y in place of the extended score. The parts not asked for are left at zero.
  template <class Window>
  ICA_KERNEL void take_sums(Score score, Matrix<Layout> transfer, Window window, MomentParts wanted,
                            Scratch<Layout> scratch) const {
    const Layout layout = transfer.layout;
    const auto outputs = scratch.rows(slice_size);
    const auto squares = scratch.rows(slice_size);
    const auto scores = scratch.rows(slice_size);
    const auto slopes = scratch.rows(slice_size);
    clear_rows(covariance, rows());
    for (int first = 0; first < window.size; first += slice_size) {
      const int count = window.size - first < slice_size ? window.size - first : slice_size;
      multiply<Product::assign>(outputs, window.slice(first, count), transfer, count, layout.size);
      // The cheapest score has a loop of its own.
      if (score == Score::cubic) {
        score_slice(Score::cubic, outputs, squares, scores, slopes, count);
      } else {
        score_slice(score, outputs, squares, scores, slopes, count);
      }
      if (wanted.covariance) multiply<Product::add>(covariance, transposed(outputs), outputs, layout.size, count);
      multiply<Product::add>(gradient, transposed(outputs), scores, layout.size, count);
      if (wanted.curvature) multiply<Product::add>(curvature, transposed(squares), slopes, layout.size, count);
    }
  }

  ICA_KERNEL void divide_by(int samples) const {
    ICA_FOR_VECTORS(r, c, rows(), covariance.layout) covariance(r, c) = covariance(r, c) * splat(1.0 / samples);
  }

  // After the means of tanh y: completes the rows from which the signs are judged.
  ICA_KERNEL void note_evidence() const {
    copy_diagonal(signs.state.from_row(1), covariance);
    copy_diagonal(signs.state.from_row(2), gradient);
  }

  ICA_KERNEL void choose_signs() const {
    ICA_FOR(c, covariance.layout.width()) signs.sign(c) = choose(signs.evidence(c) < splat(0), splat(-1), splat(1));
  }

  // Once the signs are set: turns the moments of tanh y into those of y ± tanh y.
  ICA_KERNEL void extend() const {
    // log E[sech g] and log E[cosh g] of a standard normal g: what makes each q a density
    constexpr double log_norm_plus = -0.299398072025;
    constexpr double log_norm_minus = 0.5;
    const Layout layout = covariance.layout;
    const auto variance = signs.state.from_row(1);
    ICA_FOR(c, layout.width()) {
      const Real sign = signs.sign(c);
      const Real log_norm = choose(sign < splat(0), splat(log_norm_minus), splat(log_norm_plus));
      cost(0, c) = mul_add(sign, cost(0, c), mul_add(splat(0.5), variance(0, c), log_norm));
      slope(0, c) = mul_add(sign, slope(0, c), splat(1));
      ICA_FOR(j, layout.size) {
        gradient(j, c) = mul_add(sign, gradient(j, c), covariance(j, c));
        curvature(j, c) = mul_add(sign, curvature(j, c), variance.entry(0, j));
      }
    }
  }

  // J, up to a constant: log |det W| is half the log determinant of the outputs' covariance. -inf if it has no value.
  ICA_ROUTINE Real contrast(Scratch<Layout> scratch) const {
    const Layout layout = covariance.layout;
    const auto reduced = scratch.square();
    const auto unused = scratch.square();
    copy_rows(reduced, covariance, layout.size);
    clear_rows(unused, layout.size);
    eliminate(reduced, unused, scratch);
    Real total = splat(0) - row_total(cost);
    ICA_FOR(i, layout.size) {
      const Real pivot = reduced.entry(i, i);
      const Mask ordinary = both(splat(1e-300) < pivot, pivot < splat(1e300));
      total = choose(ordinary, mul_add(splat(0.5), logarithm(pivot), total), splat(-never));
    }
    return choose(splat(-never) < total, total, splat(-never));
  }

 private:
  ICA_KERNEL void score_slice(Score score, Matrix<Layout> outputs, Matrix<Layout> squares, Matrix<Layout> scores,
                              Matrix<Layout> slopes, int count) const {
    ICA_FOR(c, outputs.layout.width()) {
      Real costs = splat(0);
      Real product = splat(1);
      Real slope_sum = splat(0);
      Real power = splat(0);
      ICA_FOR(l, count) {
        const Real y = outputs(l, c);
        const ScorePoint point = evaluate(score, y);
        squares(l, c) = y * y;
        scores(l, c) = point.value;
        slopes(l, c) = point.slope;
        slope_sum = slope_sum + point.slope;
        costs = costs + point.cost;
        if (score == Score::cubic) continue;
        product = mul_add(product, point.log_term, product);
        power = power + point.value * point.value;
      }
      if (score != Score::cubic) costs = mul_add(splat(facts_of(score).log_weight), logarithm(product), costs);
      cost(0, c) = cost(0, c) + costs;
      slope(0, c) = slope(0, c) + slope_sum;
      signs.state(0, c) = signs.state(0, c) + power;
    }
  }
};

// One pass over the window. A window that shares its samples out among threads has an overload of its own.
template <class Layout, class Window>
ICA_KERNEL void take_means(const OutputMoments<Layout>& moments, Score score, Matrix<Layout> transfer, Window window,
                           Scratch<Layout> scratch) {
  moments.take_sums(score, transfer, window, {}, scratch);
  moments.divide_by(window.size);
}
