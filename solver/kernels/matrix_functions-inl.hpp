// What algorithms can do to matrices and batches as wholes.

// The term's present value, which stays as it is.
ICA_KERNEL Number copy(const KeptNumber& number) { return as_term(number); }
ICA_KERNEL Number copy(Number number) { return number; }
template <Term T>
ICA_KERNEL auto copy(const T& matrix) {
  const Square out(matrix.space());
  return out = matrix;
}

template <Term T>
ICA_KERNEL auto transposed(const T& matrix) {
  const Square out(matrix.space());
  const auto before = *matrix.space();
  transpose(out.stored, in_memory(matrix), out.stored.layout.size);
  *matrix.space() = before;
  return out;
}

// It saves the pivoting to say that the matrix is positive definite.
template <bool Positive = false, Term T>
ICA_KERNEL auto inverse(const T& matrix) {
  const Square out(matrix.space());
  const auto before = *matrix.space();
  set_diagonal(out.stored, splat(1));
  solve_in_place<!Positive>(copy(matrix).stored, out.stored);
  *matrix.space() = before;
  return out;
}

template <Term T>
ICA_KERNEL Number entry(const T& matrix, int row, int column) {
  const auto before = *matrix.space();
  check_bound(row >= 0 && column >= 0 && row < before.free.layout.size && column < before.free.layout.size);
  const Real value = in_memory(matrix).entry(column, row);
  *matrix.space() = before;
  return {value};
}

// The sum of all its entries.
template <Term T>
ICA_KERNEL Number total(const T& matrix) {
  static_assert(T::shape == Shape::matrix, "total() is for matrices; dot() and s.mean() are for batches");
  auto scratch = *matrix.space();
  const auto sums = scratch.rows(1);
  clear_rows(sums, 1);
  ICA_FOR_VECTORS(r, c, sums.layout.size, sums.layout) sums(0, c) = sums(0, c) + matrix.at(r, c);
  return {row_total(sums)};
}

template <Term T>
ICA_KERNEL auto diagonal(const T& matrix) {
  return where(Identity<decltype(matrix.space()->free.layout)>{{matrix.space()}}, matrix, 0);
}
template <Term T>
ICA_KERNEL Number trace(const T& matrix) {
  return total(diagonal(matrix));
}
template <Term T>
ICA_KERNEL Number norm(const T& matrix) {
  return sqrt(total(times(matrix, matrix)));
}

// 1 in one row, and 0 elsewhere.
template <class Layout>
struct RowMask : InStep<Layout> {
  static constexpr Shape shape = Shape::matrix;
  int row;
  ICA_KERNEL Real at(int /*row*/, int vector) const {
    return choose(Layout::in_column(vector, row), splat(1), splat(0));
  }
};
template <Term T>
ICA_KERNEL auto only_row(const T& matrix, int row) {
  return where(RowMask<decltype(matrix.space()->free.layout)>{{matrix.space()}, row}, matrix, 0);
}

// A number for each output: in one column, with zeros elsewhere, or else in every column.
template <class Layout>
struct RepeatedColumn : InStep<Layout> {
  static constexpr Shape shape = Shape::matrix;
  Matrix<Layout> numbers;
  int only = -1;
  ICA_KERNEL Real at(int row, int vector) const { return only < 0 || row == only ? numbers(0, vector) : splat(0); }
};

// For skipping work that would change no run. A result must not depend on which runs share a vector.
ICA_KERNEL bool in_any_run(Number condition) { return any_of(splat(0) < condition.value); }

// Gives each sample one of its outputs or, with no output named, the sum of them, in the place of every output.
struct Spreader {
  int output = -1;
  template <class Layout, class Count>
  ICA_KERNEL void operator()(Matrix<Layout> out, Matrix<Layout> in, Count count) const {
    ICA_FOR(l, count) {
      Real value = output < 0 ? row_total(in.from_row(l)) : in.entry(l, is_small<Layout> ? 0 : output);
      // An index that is not known at compile time would take the rows out of registers.
      for (int i = 1; is_small<Layout> && i < out.layout.size; ++i) value = i == output ? in.entry(l, i) : value;
      ICA_FOR(c, out.layout.width()) out(l, c) = value;
    }
  }
};
template <Term T>
ICA_KERNEL auto output(const T& batch, int index) {
  check_bound(index >= 0 && index < batch.space()->free.layout.size);
  return Mapped(batch.space(), batch, Spreader{index});
}
template <Term Left, Term Right>
ICA_KERNEL auto dot(const Left& a, const Right& b) {
  return Mapped(a.space(), times(a, b), Spreader{});
}

// (M Mᵀ)^(-1/2) M, by Newton and Schulz's iteration. A lane stays as it is once it is done, so that it does not matter
// how long the others take.
template <Term T>
ICA_KERNEL auto orthonormalised(const T& matrix) {
  const auto x = copy(matrix);
  const auto before = *x.space();
  const Identity<decltype(x.stored.layout)> identity{{x.space()}};
  Number going{splat(1)};
  for (int round = 0; round < 100 && in_any_run(going); ++round) {
    const auto gram = x * transposed(x);
    if (round == 0) {
      const Number mean = trace(gram) / x.stored.layout.size;
      const Number bound = mean + norm(gram - mean * identity);  // of its largest eigenvalue
      x = x / sqrt(bound);
      gram = gram / bound;
    }
    x = where(going, x + 0.5 * ((identity - gram) * x), x);
    // The error is squared in each round.
    going = going * (norm(identity - gram) > (is_single ? 3e-4 : 1e-8));
    *x.space() = before;
  }
  return x;
}
