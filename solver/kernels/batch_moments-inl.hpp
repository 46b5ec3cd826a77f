// With the cubic score, F depends on a batch only through its fourth moments (and, under the whiteness constraint,
// its second). Runs share those, and an update costs the same whatever the batch's length.

// The distinct products of `Degree` of D variables, each with its factors in ascending order.
template <int D, int Degree>
struct Monomials {
  static constexpr int count = Degree == 2   ? D * (D + 1) / 2
                               : Degree == 3 ? D * (D + 1) * (D + 2) / 6
                                             : D * (D + 1) * (D + 2) * (D + 3) / 24;
  int factors[count][Degree] = {};

  ICA_KERNEL constexpr Monomials() {
    for (int m = 1; m < count; ++m) {
      int raised = Degree - 1;
      while (factors[m - 1][raised] == D - 1) --raised;
      for (int f = 0; f < Degree; ++f) factors[m][f] = f < raised ? factors[m - 1][f] : factors[m - 1][raised] + 1;
    }
  }
};

// For each monomial of degree 3 and each further factor, the monomial of degree 4 that they make.
template <int D>
struct CubeTerms {
  int quartic[Monomials<D, 3>::count][D] = {};
  double orderings[Monomials<D, 3>::count] = {};  // how often the monomial occurs in (s_1 + ... + s_D)³

  ICA_KERNEL constexpr CubeTerms() {
    const Monomials<D, 3> cubes;
    const Monomials<D, 4> quartics;
    for (int m = 0; m < cubes.count; ++m) {
      const auto& [a, b, c] = cubes.factors[m];
      orderings[m] = a == c ? 1 : a == b || b == c ? 3 : 6;
      for (int k = 0; k < D; ++k) {
        for (int q = 0; q < quartics.count; ++q) {
          const auto& [e, f, g, h] = quartics.factors[q];
          if (tally(a) + tally(b) + tally(c) + tally(k) == tally(e) + tally(f) + tally(g) + tally(h)) quartic[m][k] = q;
        }
      }
    }
  }
  ICA_KERNEL static constexpr int tally(int factor) { return 1 << (3 * factor); }
};

// Sums over a batch's samples.
template <int D>
struct MomentSums {
  Real second[Monomials<D, 2>::count];
  Real fourth[Monomials<D, 4>::count];

  ICA_KERNEL void clear() {
    ICA_UNROLL
    for (Real& sum : second) sum = splat(0);
    ICA_UNROLL
    for (Real& sum : fourth) sum = splat(0);
  }

  ICA_KERNEL void add(const Real* s, bool whiteness) {
    constexpr Monomials<D, 2> pairs;
    constexpr Monomials<D, 4> quartics;
    if (whiteness) {
      ICA_UNROLL
      for (int m = 0; m < pairs.count; ++m) second[m] = second[m] + s[pairs.factors[m][0]] * s[pairs.factors[m][1]];
    }
    ICA_UNROLL
    for (int m = 0; m < quartics.count; ++m) {
      fourth[m] = mul_add(s[quartics.factors[m][0]] * s[quartics.factors[m][1]],
                          s[quartics.factors[m][2]] * s[quartics.factors[m][3]], fourth[m]);
    }
  }
};

// The sums, arranged for the update: Σ s_k y_i³ is Σ_m cubic[m][k] × (monomial m of row i of V).
template <int D>
struct MomentBatch {
  Real cubic[Monomials<D, 3>::count][D];
  Real covariance[D * D];

  // How many of its vectors, from the first, are in use.
  ICA_KERNEL static int vectors(bool whiteness) { return Monomials<D, 3>::count * D + (whiteness ? D * D : 0); }

  ICA_KERNEL void assign(const MomentSums<D>& sums, bool whiteness) {
    constexpr Monomials<D, 2> pairs;
    constexpr CubeTerms<D> terms;

    ICA_UNROLL
    for (int m = 0; m < Monomials<D, 3>::count; ++m) {
      ICA_UNROLL
      for (int k = 0; k < D; ++k) cubic[m][k] = splat(terms.orderings[m]) * sums.fourth[terms.quartic[m][k]];
    }
    if (!whiteness) return;
    ICA_UNROLL
    for (int m = 0; m < pairs.count; ++m) {
      covariance[pairs.factors[m][0] * D + pairs.factors[m][1]] = sums.second[m];
      covariance[pairs.factors[m][1] * D + pairs.factors[m][0]] = sums.second[m];
    }
  }
};

// A batch that is known by its moments.
template <int D>
struct SharedMoments {
  MomentBatch<D>* moments;
  int size;
};

template <int D, class Layout, class AnyRule>
ICA_KERNEL void sum_gradient(Matrix<Layout> gradient, Matrix<Layout> transfer, SharedMoments<D> shared,
                             Scorer<Layout, AnyRule> scorer, Scratch<Layout> scratch) {
  MomentBatch<D>* const batch = shared.moments;
  constexpr Monomials<D, 3> cubes;
  const auto source_by_score = scratch.square();
  ICA_UNROLL
  for (int m = 0; m < cubes.count; ++m) {
    ICA_UNROLL
    for (int i = 0; i < D; ++i) {
      const Real a = transfer(cubes.factors[m][0], i);
      const Real b = transfer(cubes.factors[m][1], i);
      const Real c = transfer(cubes.factors[m][2], i);
      // Squares first: several monomials share each.
      const Real monomial = cubes.factors[m][1] == cubes.factors[m][2] ? b * c * a : a * b * c;
      ICA_UNROLL
      for (int k = 0; k < D; ++k) {
        Real& sum = source_by_score(k, i);
        sum = m == 0 ? monomial * batch->cubic[m][k] : mul_add(monomial, batch->cubic[m][k], sum);
      }
    }
  }

  set_diagonal(gradient, splat(-shared.size));
  multiply<Product::add>(gradient, transposed(transfer), source_by_score);
  if (scorer.rule.whiteness) {
    const auto source_by_output = scratch.square();
    const auto covariance_error = scratch.square();
    multiply<Product::assign>(source_by_output, Matrix<Layout>{batch->covariance, transfer.layout}, transfer);
    set_diagonal(covariance_error, splat(-shared.size));
    multiply<Product::add>(covariance_error, transposed(transfer), source_by_output);
    constrain_to_white(gradient, covariance_error, scratch);
  }
}
