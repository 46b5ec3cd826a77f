// Matrices of lanes, in two layouts that make the same operations in the same order and so give the same bits.
//
// A matrix has rows of layout.width() vectors. Kernels hold W, V and F transposed, so that a row runs over the
// outputs: all that is done to each output is then done to whole vectors, and nothing is summed across lanes.

inline constexpr bool is_single = std::is_same_v<Element, float>;

// One run to a lane: a vector is one entry of several runs' matrices. Size is int or Fixed<d>.
template <class Size>
struct LaneLayout {
  static constexpr bool wide = false;
  [[no_unique_address]] Size size;

  ICA_KERNEL Size width() const { return size; }
  ICA_KERNEL int stride() const { return size; }
  // Where a vector's first part lies in a matrix of float64.
  ICA_KERNEL int precise_index(int row, int vector) const { return row * size + vector; }
  ICA_KERNEL static int vectors_for(int entries) { return entries; }
  ICA_KERNEL static Real entry(const Real* row, int column) { return row[column]; }
  ICA_KERNEL static void set_entry(Real* row, int column, Real value) { row[column] = value; }

  ICA_KERNEL static Mask in_column(int vector, int column) { return splat(vector) == splat(column); }
  ICA_KERNEL Real without_padding(int /*vector*/, Real value) const { return value; }
  // A vector of the matrix value × I
  ICA_KERNEL static Real diagonal(int row, int vector, Real value) { return row == vector ? value : splat(0); }
};

// One run in all lanes: a vector is several entries of a row, which is padded with zeros. The run's own numbers,
// such as its step size, stand in every lane.
struct WideLayout {
  static constexpr bool wide = true;
  int size;

  ICA_KERNEL int width() const { return vectors_for(size); }
  // A row of float64 has room for whole vectors of float32. An odd stride keeps a column out of a single cache set.
  ICA_KERNEL int stride() const {
    const int vectors = is_single ? width() : (width() + 1) / 2 * 2;
    return vectors <= 4 ? vectors : vectors | 1;
  }
  ICA_KERNEL int precise_index(int row, int vector) const {
    return row * precise::WideLayout{size}.stride() + vector * parts;
  }
  ICA_KERNEL static int vectors_for(int entries) { return (entries + lanes - 1) / lanes; }
  ICA_KERNEL static Real entry(const Real* row, int column) {
    return splat(reinterpret_cast<const Element*>(row)[column]);
  }
  ICA_KERNEL static void set_entry(Real* row, int column, Real value) {
    reinterpret_cast<Element*>(row)[column] = static_cast<Element>(first_lane(value));
  }

  ICA_KERNEL static Mask in_column(int vector, int column) { return lane_offsets() == splat(column - vector * lanes); }
  ICA_KERNEL Real without_padding(int vector, Real value) const {
    return (vector + 1) * lanes <= size ? value
                                        : choose(lane_offsets() < splat(size - vector * lanes), value, splat(0));
  }
  ICA_KERNEL static Real diagonal(int row, int vector, Real value) {
    return choose(in_column(vector, row), value, splat(0));
  }
};

// The dimension if it is fixed, else 0.
template <class Layout>
inline constexpr int fixed_size = 0;
template <int D>
inline constexpr int fixed_size<LaneLayout<Fixed<D>>> = D;

// Whether an update fits in registers, and so is best written out in full.
template <class Layout>
inline constexpr bool is_small = fixed_size<Layout> != 0 && fixed_size<Layout> <= 4;

// A view; it owns nothing. A fixed layout must take no room, or GCC copies views through memory in the inner loop.
template <class Layout>
struct Matrix {
  Real* data;
  [[no_unique_address]] Layout layout;

  ICA_KERNEL Real* row(int index) const { return data + static_cast<std::ptrdiff_t>(index) * layout.stride(); }
  ICA_KERNEL Matrix from_row(int index) const { return {row(index), layout}; }
  ICA_KERNEL Real& operator()(int index, int vector) const { return row(index)[vector]; }
  ICA_KERNEL Real entry(int index, int column) const { return Layout::entry(row(index), column); }
  ICA_KERNEL void set_entry(int index, int column, Real value) const { Layout::set_entry(row(index), column, value); }
};

template <class Layout>
struct Transposed {
  Matrix<Layout> matrix;

  ICA_KERNEL Real entry(int index, int column) const { return matrix.entry(column, index); }
};
template <class Layout>
ICA_KERNEL Transposed<Layout> transposed(Matrix<Layout> matrix) {
  return {matrix};
}

// Scratch space. It is passed by value, so what a function takes is free again when it returns.
template <class Layout>
struct Scratch {
  Matrix<Layout> free;
  int free_rows;

  ICA_KERNEL Matrix<Layout> rows(int count) {
    free_rows -= count;
    check_bound(free_rows >= 0);
    const Matrix<Layout> taken = free;
    free = free.from_row(count);
    return taken;
  }
  ICA_KERNEL Matrix<Layout> square() { return rows(free.layout.size); }
  // The same memory, with a size that may here be known at compile time.
  template <class AnySize>
  ICA_KERNEL Matrix<Layout> view(Matrix<AnySize> matrix) const {
    return {matrix.data, free.layout};
  }
};

template <class Layout>
ICA_KERNEL auto slice_length(int remaining = slice_size) {
  if constexpr (is_small<Layout>) {
    return Fixed<1>();
  } else {
    return remaining < slice_size ? remaining : slice_size;
  }
}

// Loops over a size or a width. The compiler writes them out in full where that is fixed and small.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared here
#define ICA_FOR(index, count) for (int index = 0; index < (count); ++index)
#define ICA_FOR_VECTORS(row, vector, rows, layout) \
  ICA_FOR(row, rows)                               \
    ICA_FOR(vector, (layout).width())

template <class Layout>
ICA_KERNEL void set_diagonal(Matrix<Layout> out, Real value) {
  ICA_FOR_VECTORS(r, c, out.layout.size, out.layout) out(r, c) = Layout::diagonal(r, c, value);
}

template <class Layout>
ICA_KERNEL void copy_rows(Matrix<Layout> out, Matrix<Layout> in, int rows) {
  ICA_FOR_VECTORS(r, c, rows, out.layout) out(r, c) = in(r, c);
}

template <class Layout>
ICA_KERNEL void clear_rows(Matrix<Layout> out, int rows) {
  ICA_FOR_VECTORS(r, c, rows, out.layout) out(r, c) = splat(0);
}

template <class Layout>
ICA_KERNEL void copy_diagonal(Matrix<Layout> row, Matrix<Layout> square) {
  ICA_FOR(i, square.layout.size) row.set_entry(0, i, square.entry(i, i));
}

template <class Layout, class Rows>
ICA_KERNEL void transpose(Matrix<Layout> out, Matrix<Layout> in, Rows rows) {
  ICA_FOR(r, in.layout.size) {
    if constexpr (Layout::wide) out(r, Layout::vectors_for(rows) - 1) = splat(0);
    ICA_FOR(c, rows) out.set_entry(r, c, in.entry(c, r));
  }
}

// The sum of the entries of one row, in order.
template <class Layout>
ICA_KERNEL Real row_total(Matrix<Layout> row) {
  Real total = row.entry(0, 0);
  ICA_FOR(i, row.layout.size - 1) total = total + row.entry(0, i + 1);
  return total;
}
