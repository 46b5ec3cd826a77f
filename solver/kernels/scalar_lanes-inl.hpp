// The lane operations for one run at a time. solver/cpu/vector_lanes-inl.hpp has the same ones for a vector of runs.

using Real = Element;
using Word = std::conditional_t<sizeof(Element) == 8, std::uint64_t, std::uint32_t>;
using Bits = Word;
using Mask = bool;
inline constexpr int lanes = 1;
inline constexpr int registers = 16;

// A Real's lanes in float64 take so many vectors.
using Precise = double;
inline constexpr int parts = 1;
ICA_KERNEL Precise widen(Real value, int /*part*/) { return value; }
ICA_KERNEL Real narrow(const Precise (&values)[parts]) { return static_cast<Real>(values[0]); }

ICA_KERNEL Real splat(double value) { return static_cast<Real>(value); }
ICA_KERNEL Bits splat_bits(Word value) { return value; }
ICA_KERNEL Bits lane_numbers() { return 0; }
ICA_KERNEL Real lane_offsets() { return 0; }

ICA_KERNEL Real mul_add(Real a, Real b, Real c) { return std::fma(a, b, c); }
ICA_KERNEL Real neg_mul_add(Real a, Real b, Real c) { return std::fma(-a, b, c); }
ICA_KERNEL void compute_here(Real& /*value*/) {}
ICA_KERNEL Real lesser(Real a, Real b) { return a < b ? a : b; }
ICA_KERNEL Real greater(Real a, Real b) { return a > b ? a : b; }
ICA_KERNEL Real absolute(Real a) { return std::fabs(a); }
ICA_KERNEL Real square_root(Real a) { return std::sqrt(a); }
ICA_KERNEL Real with_sign_of(Real size, Real sign) { return std::copysign(size, sign); }

ICA_KERNEL Real choose(Mask mask, Real yes, Real no) { return mask ? yes : no; }
ICA_KERNEL Mask both(Mask a, Mask b) { return a && b; }
ICA_KERNEL Mask either(Mask a, Mask b) { return a || b; }
ICA_KERNEL Mask opposite(Mask a) { return !a; }
ICA_KERNEL bool all_of(Mask mask) { return mask; }
ICA_KERNEL bool any_of(Mask mask) { return mask; }

ICA_KERNEL Bits as_bits(Real value) { return std::bit_cast<Bits>(value); }
ICA_KERNEL Real as_real(Bits value) { return std::bit_cast<Real>(value); }
template <int Count>
ICA_KERNEL Bits shift_left(Bits value) {
  return value << Count;
}
template <int Count>
ICA_KERNEL Bits shift_right(Bits value) {
  return value >> Count;
}
template <int Count>
ICA_KERNEL Bits rotate_left(Bits value) {
  return (value << Count) | (value >> (8 * sizeof(Word) - Count));
}

ICA_KERNEL Bits gather(const Word* table, Bits index) { return table[index]; }
ICA_KERNEL Real gather(const Element* table, Bits index) { return table[index]; }
ICA_KERNEL Real permute(Real value, Bits /*from*/) { return value; }
ICA_KERNEL double first_lane(Real value) { return value; }
