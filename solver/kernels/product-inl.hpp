// Matrix products. Each entry is one chain of fused multiply-adds in order of depth, however the work is blocked.

enum class Product { assign, add };

// A block of Rows × Vectors of the result, summed in registers.
template <Product Mode, int Rows, int Vectors, class Layout, class Left, class Depth>
ICA_KERNEL void product_block(Matrix<Layout> out, Left left, Matrix<Layout> right, int row, int vector, Depth depth) {
  Real sums[Rows][Vectors];
  ICA_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const Real factor = left.entry(row + r, 0);
    ICA_UNROLL
    for (int c = 0; c < Vectors; ++c) {
      sums[r][c] = Mode == Product::add ? mul_add(factor, right(0, vector + c), out(row + r, vector + c))
                                        : factor * right(0, vector + c);
    }
  }
  // Where registers are short, GCC would load every factor first, and then have none left for the sums and this row.
  constexpr bool keeps_order = (Rows + 1) * Vectors + Rows > registers;
  ICA_FOR(k, depth - 1) {
    Real right_row[Vectors];
    ICA_UNROLL
    for (int c = 0; c < Vectors; ++c) {
      right_row[c] = right(k + 1, vector + c);
      if constexpr (keeps_order) compute_here(right_row[c]);
    }
    ICA_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Real factor = left.entry(row + r, k + 1);
      ICA_UNROLL
      for (int c = 0; c < Vectors; ++c) {
        sums[r][c] = mul_add(factor, right_row[c], sums[r][c]);
        if constexpr (keeps_order) compute_here(sums[r][c]);
      }
    }
  }
  ICA_UNROLL
  for (int r = 0; r < Rows; ++r) {
    ICA_UNROLL
    for (int c = 0; c < Vectors; ++c) out(row + r, vector + c) = sums[r][c];
  }
}

template <int Vectors>
inline constexpr int block_rows = Vectors <= 2 && registers > 16 ? 8 : 4;

template <class Size, int Least>
inline constexpr bool may_reach = true;
template <int N, int Least>
inline constexpr bool may_reach<Fixed<N>, Least> = N >= Least;

// Both functions take whole blocks for as long as those fit, and then smaller ones: exactly the rest if its size is
// fixed, and otherwise one of a few sizes.
template <Product Mode, int Rows, int Vectors, class Layout, class Left, class Count, class Depth>
ICA_KERNEL void product_strip(Matrix<Layout> out, Left left, Matrix<Layout> right, int row, Count rows, int vector,
                              Depth depth) {
  if constexpr (may_reach<Count, Rows>) {
    for (; row + Rows <= rows; row += Rows) product_block<Mode, Rows, Vectors>(out, left, right, row, vector, depth);
  }
  if constexpr (std::is_same_v<Count, int>) {
    if constexpr (Rows > 1) product_strip<Mode, Rows / 2, Vectors>(out, left, right, row, rows, vector, depth);
  } else if constexpr (Count::value % Rows > 0) {
    product_block<Mode, Count::value % Rows, Vectors>(out, left, right, row, vector, depth);
  }
}

template <Product Mode, int Vectors, class Layout, class Left, class Count, class Width, class Depth>
ICA_KERNEL void product_strips(Matrix<Layout> out, Left left, Matrix<Layout> right, Count rows, int vector, Width width,
                               Depth depth) {
  if constexpr (may_reach<Width, Vectors>) {
    for (; vector + Vectors <= width; vector += Vectors) {
      product_strip<Mode, block_rows<Vectors>, Vectors>(out, left, right, 0, rows, vector, depth);
    }
  }
  if constexpr (std::is_same_v<Width, int>) {
    if constexpr (Vectors > 1) product_strips<Mode, Vectors - 1>(out, left, right, rows, vector, width, depth);
  } else if constexpr (constexpr int rest = Width::value % Vectors; rest > 0) {
    product_strip<Mode, block_rows<rest>, rest>(out, left, right, 0, rows, vector, depth);
  }
}

template <Product Mode, class Layout, class Left, class Count, class Width, class Depth>
ICA_ROUTINE void blocked_product(Matrix<Layout> out, Left left, Matrix<Layout> right, Count rows, Width width,
                                 Depth depth) {
  constexpr int d = fixed_size<Layout>;
  constexpr int block_vectors = registers > 16 ? (d == 5 || d == 6 ? d : 4) : (d == 8 ? 2 : 3);
  product_strips<Mode, block_vectors>(out, left, right, rows, 0, width, depth);
}

// out = left × right, or out += left × right, with left of rows × depth. `out` must not overlap the others.
template <Product Mode, class Layout, class Left, class Count, class Depth>
ICA_KERNEL void multiply(Matrix<Layout> out, Left left, Matrix<Layout> right, Count rows, Depth depth) {
  if constexpr (is_small<Layout> && !std::is_same_v<Count, int>) {
    product_block<Mode, Count::value, fixed_size<Layout>>(out, left, right, 0, 0, depth);
  } else if constexpr (is_small<Layout>) {
    ICA_FOR(row, rows) product_block<Mode, 1, fixed_size<Layout>>(out, left, right, row, 0, depth);
  } else {
    blocked_product<Mode>(out, left, right, rows, out.layout.width(), depth);
  }
}

// The same for square matrices.
template <Product Mode, class Layout, class Left>
ICA_KERNEL void multiply(Matrix<Layout> out, Left left, Matrix<Layout> right) {
  multiply<Mode>(out, left, right, out.layout.size, out.layout.size);
}

// Gauss-Jordan elimination: turns `right` into matrix⁻¹ × right, and destroys `matrix`. It needs no pivoting if the
// matrix's symmetric part is positive definite.
template <bool Pivoting, class Layout>
ICA_KERNEL void solve_in_place(Matrix<Layout> matrix, Matrix<Layout> right) {
  const Layout layout = matrix.layout;
  ICA_FOR(p, layout.size) {
    for (int r = p + 1; Pivoting && r < layout.size; ++r) {
      const Mask larger = absolute(matrix.entry(p, p)) < absolute(matrix.entry(r, p));
      for (const Matrix<Layout> side : {matrix, right}) {
        ICA_FOR(c, layout.width()) {
          const Real upper = side(p, c);
          side(p, c) = choose(larger, side(r, c), upper);
          side(r, c) = choose(larger, upper, side(r, c));
        }
      }
    }
    const Real scale = splat(1) / matrix.entry(p, p);
    ICA_FOR(c, layout.width()) {
      matrix(p, c) = matrix(p, c) * scale;
      right(p, c) = right(p, c) * scale;
    }
    ICA_FOR(r, layout.size) {
      if (r == p) continue;
      const Real factor = matrix.entry(r, p);
      ICA_FOR(c, layout.width()) {
        matrix(r, c) = neg_mul_add(factor, matrix(p, c), matrix(r, c));
        right(r, c) = neg_mul_add(factor, right(p, c), right(r, c));
      }
    }
  }
}
