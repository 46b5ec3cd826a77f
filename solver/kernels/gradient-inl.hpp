// The relative gradient of a batch of L samples s, for outputs y = V s:
//
//   F = mean of f(y) yᵀ                      (plain)
//   F = mean of f(y) yᵀ - y f(y)ᵀ + y yᵀ     (under the whiteness constraint)
//
// `transfer` is Vᵀ, and `gradient` is L (F - I)ᵀ.

template <class Layout>
struct SampleBatch {
  Matrix<Layout> samples;  // one to a row
  int size;
};

// The score of a step. The extended one adds to `sums` what its signs learn from.
template <class Layout, class AnyRule>
struct Scorer {
  AnyRule rule;
  SignEstimate<Layout> signs;
  Matrix<Layout> sums;

  template <class Count>
  ICA_KERNEL void apply(Matrix<Layout> scores, Matrix<Layout> outputs, Count count) const {
    apply_score(rule, scores, outputs, count, signs, sums);
  }
  // Before each pass over the batch. In registers, what is not used costs nothing.
  ICA_KERNEL void restart() const {
    if (rule.score == Score::extended || is_small<Layout>) clear_rows(sums, signs.sum_rows);
  }
};

// Turns the plain rule's gradient into the whiteness rule's, given L (mean of y yᵀ - I).
template <class Layout>
ICA_KERNEL void constrain_to_white(Matrix<Layout> gradient, Matrix<Layout> covariance_error, Scratch<Layout> scratch) {
  const auto mirrored = scratch.square();
  transpose(mirrored, gradient, gradient.layout.size);
  ICA_FOR_VECTORS(j, c, gradient.layout.size, gradient.layout) {
    gradient(j, c) = (gradient(j, c) - mirrored(j, c)) + covariance_error(j, c);
  }
}

template <class Layout, class AnyRule>
ICA_KERNEL void sum_gradient(Matrix<Layout> gradient, Matrix<Layout> transfer, SampleBatch<Layout> batch,
                             Scorer<Layout, AnyRule> scorer, Scratch<Layout> scratch) {
  const auto d = transfer.layout.size;
  const bool whiteness = scorer.rule.whiteness;
  const auto covariance_error = scratch.square();
  // A processor overlaps the scores of a slice far better than those of one sample after another. Slices are indexed
  // at run time, so they stay out of scratch space that is to live in registers.
  constexpr bool own_slices = is_small<Layout> && lanes > 1;
  using Slices = std::conditional_t<own_slices, LaneLayout<int>, Layout>;
  Real slices[2][own_slices ? slice_size * fixed_size<Layout> : 1];
  const auto outputs = own_slices ? Matrix<Layout>{slices[0], transfer.layout} : scratch.rows(slice_length<Slices>());
  const auto scores = own_slices ? Matrix<Layout>{slices[1], transfer.layout} : scratch.rows(slice_length<Slices>());
  scorer.restart();
  set_diagonal(gradient, splat(-batch.size));
  if (whiteness || is_small<Layout>) set_diagonal(covariance_error, splat(-batch.size));
  for (int first = 0; first < batch.size; first += slice_length<Slices>()) {
    const auto count = slice_length<Slices>(batch.size - first);
    multiply<Product::assign>(outputs, batch.samples.from_row(first), transfer, count, d);
    scorer.apply(scores, outputs, count);
    multiply<Product::add>(gradient, transposed(outputs), scores, d, count);
    if (whiteness) multiply<Product::add>(covariance_error, transposed(outputs), outputs, d, count);
  }
  if (whiteness) constrain_to_white(gradient, covariance_error, scratch);
}

// direction += transfer × leftᵀ × right, for factors of `count` rows, multiplied from the left.
template <class Layout>
ICA_KERNEL void add_low_rank(Matrix<Layout> direction, Matrix<Layout> transfer, Matrix<Layout> left,
                             Matrix<Layout> right, int count, Scratch<Layout> scratch) {
  const int d = transfer.layout.size;
  const auto left_transposed = scratch.square();
  const auto thin = scratch.square();
  transpose(left_transposed, left, count);
  blocked_product<Product::assign>(thin, transfer, left_transposed, d, Layout::vectors_for(count), d);
  multiply<Product::add>(direction, thin, right, d, count);
}

// A batch much shorter than d gives F a low rank, and F V is then cheaper if F is never formed.
ICA_KERNEL constexpr bool has_low_rank(int dimension, std::int64_t batch_size) {
  return dimension > 8 && 2 * batch_size <= dimension;
}

// direction = (L (F - I) V)ᵀ
template <class Layout>
ICA_KERNEL void sum_direction_by_factors(Matrix<Layout> direction, Matrix<Layout> transfer, SampleBatch<Layout> batch,
                                         Scorer<Layout, Rule> scorer, Scratch<Layout> scratch) {
  const Layout layout = transfer.layout;
  const auto outputs = scratch.rows(batch.size);
  const auto scores = scratch.rows(batch.size);
  multiply<Product::assign>(outputs, batch.samples, transfer, batch.size, layout.size);
  scorer.restart();
  scorer.apply(scores, outputs, batch.size);
  ICA_FOR_VECTORS(k, c, layout.size, layout) direction(k, c) = splat(-batch.size) * transfer(k, c);
  if (scorer.rule.whiteness) {
    const auto term = scratch.rows(batch.size);
    ICA_FOR_VECTORS(l, c, batch.size, layout) term(l, c) = splat(0) - outputs(l, c);
    add_low_rank(direction, transfer, scores, term, batch.size, scratch);
    ICA_FOR_VECTORS(l, c, batch.size, layout) scores(l, c) = scores(l, c) + outputs(l, c);
  }
  add_low_rank(direction, transfer, outputs, scores, batch.size, scratch);
}
