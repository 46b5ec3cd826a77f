// The Operations of algorithms and typed scores, on lanes and for any operands.

// With x = k ln 2 + r, e^x is 2^k times a Taylor series in r. The power comes in two halves, so that it can overflow.
ICA_KERNEL Real exponential(Real x) {
  using Limits = std::numeric_limits<Element>;
  constexpr int mantissa = Limits::digits - 1, bias = Limits::max_exponent - 1;
  constexpr double rounder =
      1.5 * static_cast<double>(Word{1} << mantissa) + bias;  // leaves an exponent in the low bits
  constexpr double high = static_cast<Element>(std::numbers::ln2);
  constexpr double low = is_single ? std::numbers::ln2 - high : 2.3190468138462996e-17;
  x = greater(splat(-1.3 * bias), lesser(splat(1.3 * bias), x));
  const Real k = mul_add(x, splat(std::numbers::log2e), splat(rounder)) - splat(rounder);
  const Real r = neg_mul_add(k, splat(low), neg_mul_add(k, splat(high), x));
  constexpr int degree = is_single ? 7 : 13;
  double coefficient = is_single ? 1.0 / 5040 : 1.0 / 6227020800;
  Real series = splat(coefficient);
  ICA_UNROLL
  for (int term = degree; term > 0; --term) series = mul_add(series, r, splat(coefficient *= term));
  const Real half = mul_add(k, splat(0.5), splat(rounder));
  const Real rest = (k - (half - splat(rounder))) + splat(rounder);
  return series * as_real(shift_left<mantissa>(as_bits(half))) * as_real(shift_left<mantissa>(as_bits(rest)));
}

ICA_KERNEL Real any_logarithm(Real x) {
  const Real ordinary = logarithm(greater(x, splat(std::numeric_limits<Element>::min())));
  const Real special =
      choose(x == splat(0), splat(-never), choose(splat(0) < x, x, splat(std::numeric_limits<double>::quiet_NaN())));
  return choose(both(splat(0) < x, x < splat(never)), ordinary, special);
}

ICA_KERNEL Mask is_whole(Real size) {
  const Real rounder = splat(1 / std::numeric_limits<Element>::epsilon());
  return choose(size < rounder, (size + rounder) - rounder, size) == size;
}

// As in C, a negative base needs a whole exponent.
ICA_KERNEL Real power(Real base, Real exponent) {
  const Real size = exponential(exponent * any_logarithm(absolute(base)));
  const Real turned =
      choose(is_whole(absolute(exponent)), choose(is_whole(splat(0.5) * absolute(exponent)), size, splat(0) - size),
             splat(std::numeric_limits<double>::quiet_NaN()));
  return choose(exponent == splat(0), splat(1), choose(base < splat(0), turned, size));
}

// Were the operation an argument, every use would be compiled with all the others and only then pruned.
template <Operation Which>
ICA_KERNEL Real apply(Real a, [[maybe_unused]] Real b) {
  if constexpr (Which == Operation::add) return a + b;
  if constexpr (Which == Operation::subtract) return a - b;
  if constexpr (Which == Operation::multiply) return a * b;
  if constexpr (Which == Operation::divide) return a / b;
  if constexpr (Which == Operation::power) return power(a, b);
  // Processors differ in what their own minimum makes of a NaN.
  if constexpr (Which == Operation::least) return choose(b < a, b, a);
  if constexpr (Which == Operation::greatest) return choose(a < b, b, a);
  if constexpr (Which == Operation::less) return choose(a < b, splat(1), splat(0));
  if constexpr (Which == Operation::less_or_equal) return choose(a <= b, splat(1), splat(0));
  if constexpr (Which == Operation::where) return choose(a == splat(0), splat(0), b);
  if constexpr (Which == Operation::unless) return choose(a == splat(0), b, splat(0));
  if constexpr (Which == Operation::magnitude) return absolute(a);
  if constexpr (Which == Operation::root) return square_root(a);
  if constexpr (Which == Operation::exponential) return exponential(a);
  if constexpr (Which == Operation::logarithm) return any_logarithm(a);
  if constexpr (Which == Operation::tanh) return hyperbolic_tangent(a);
}

// Finds the operation once, and not for each vector.
template <int Number = 0>
ICA_KERNEL void apply_to_all(Operation operation, Real* out, const Real* a, const Real* b, int count) {
  if (static_cast<int>(operation) == Number) {
    ICA_FOR(v, count) out[v] = apply<static_cast<Operation>(Number)>(a[v], b[v]);
  } else if constexpr (static_cast<Operation>(Number + 1) != Operation::constant) {
    apply_to_all<Number + 1>(operation, out, a, b, count);
  }
}

// A GPU leaves typed scores to the CPU.
ICA_ROUTINE void evaluate_formula([[maybe_unused]] std::span<const ScoreInstruction> formula,
                                  [[maybe_unused]] Real* scores, [[maybe_unused]] const Real* outputs,
                                  [[maybe_unused]] int vectors) {
#ifndef __CUDA_ARCH__
  constexpr int block = 40;
  Real values[ScoreFormula::most_instructions][block];
  for (int first = 0; first < vectors; first += block) {
    const int count = vectors - first < block ? vectors - first : block;
    for (std::size_t step = 0; const auto& [operation, left, right, constant] : formula) {
      Real* const out = ++step == formula.size() ? scores + first : values[step - 1];
      if (operation == Operation::constant) {
        ICA_FOR(v, count) out[v] = splat(constant);
      } else {
        apply_to_all(operation, out, left == 0 ? outputs + first : values[left - 1],
                     right == 0 ? outputs + first : values[right - 1], count);
      }
    }
  }
#endif
}
