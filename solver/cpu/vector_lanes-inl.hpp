// The lane operations of solver/kernels/scalar_lanes-inl.hpp, on one of Highway's targets.

namespace hn = hwy::HWY_NAMESPACE;
using RealTag = hn::ScalableTag<Element>;
using BitsTag = hn::RebindToUnsigned<RealTag>;
using IndexTag = hn::RebindToSigned<RealTag>;

using Real = hn::Vec<RealTag>;
using Word = hn::TFromD<BitsTag>;
using Bits = hn::Vec<BitsTag>;
using Mask = hn::Mask<RealTag>;
inline constexpr int lanes = sizeof(Real) / sizeof(Element);
inline constexpr int registers = HWY_TARGET == HWY_AVX2 ? 16 : 32;

using Precise = hn::Vec<hn::ScalableTag<double>>;
inline constexpr int parts = sizeof(double) / sizeof(Element);
template <class Tag = RealTag>
ICA_KERNEL Precise widen(hn::Vec<Tag> value, [[maybe_unused]] int part) {
  if constexpr (sizeof(hn::TFromD<Tag>) == sizeof(double)) {
    return value;
  } else {
    const hn::Half<Tag> half;
    return hn::PromoteTo(hn::ScalableTag<double>(),
                         part == 0 ? hn::LowerHalf(half, value) : hn::UpperHalf(half, value));
  }
}
template <class Tag = RealTag>
ICA_KERNEL hn::Vec<Tag> narrow(const Precise (&values)[parts]) {
  if constexpr (sizeof(hn::TFromD<Tag>) == sizeof(double)) {
    return values[0];
  } else {
    return hn::Combine(Tag(), hn::DemoteTo(hn::Half<Tag>(), values[parts - 1]),
                       hn::DemoteTo(hn::Half<Tag>(), values[0]));
  }
}

ICA_KERNEL Real splat(double value) { return hn::Set(RealTag(), static_cast<Element>(value)); }
ICA_KERNEL Bits splat_bits(Word value) { return hn::Set(BitsTag(), value); }
template <class Number>
inline constexpr Number counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
ICA_KERNEL Bits lane_numbers() { return hn::LoadU(BitsTag(), counting<Word>); }
ICA_KERNEL Real lane_offsets() { return hn::LoadU(RealTag(), counting<Element>); }

ICA_KERNEL Real mul_add(Real a, Real b, Real c) { return hn::MulAdd(a, b, c); }
ICA_KERNEL Real neg_mul_add(Real a, Real b, Real c) { return hn::NegMulAdd(a, b, c); }
// Keeps the compiler from putting off the operation that gave this value.
ICA_KERNEL void compute_here([[maybe_unused]] Real& value) {
#if HWY_TARGET == HWY_AVX2
  auto raw = value.raw;
  asm("" : "+x"(raw));
  value.raw = raw;
#endif
}
ICA_KERNEL Real lesser(Real a, Real b) { return hn::Min(a, b); }
ICA_KERNEL Real greater(Real a, Real b) { return hn::Max(a, b); }
ICA_KERNEL Real absolute(Real a) { return hn::Abs(a); }
ICA_KERNEL Real square_root(Real a) { return hn::Sqrt(a); }
ICA_KERNEL Real with_sign_of(Real size, Real sign) { return hn::CopySign(size, sign); }

ICA_KERNEL Real choose(Mask mask, Real yes, Real no) { return hn::IfThenElse(mask, yes, no); }
ICA_KERNEL Mask both(Mask a, Mask b) { return hn::And(a, b); }
ICA_KERNEL Mask either(Mask a, Mask b) { return hn::Or(a, b); }
ICA_KERNEL Mask opposite(Mask a) { return hn::Not(a); }
ICA_KERNEL bool all_of(Mask mask) { return hn::AllTrue(RealTag(), mask); }
ICA_KERNEL bool any_of(Mask mask) { return !hn::AllFalse(RealTag(), mask); }

ICA_KERNEL Bits as_bits(Real value) { return hn::BitCast(BitsTag(), value); }
ICA_KERNEL Real as_real(Bits value) { return hn::BitCast(RealTag(), value); }
template <int Count>
ICA_KERNEL Bits shift_left(Bits value) {
  return hn::ShiftLeft<Count>(value);
}
template <int Count>
ICA_KERNEL Bits shift_right(Bits value) {
  return hn::ShiftRight<Count>(value);
}
template <int Count>
ICA_KERNEL Bits rotate_left(Bits value) {
  return hn::RotateRight<8 * sizeof(Word) - Count>(value);
}

ICA_KERNEL Bits gather(const Word* table, Bits index) {
  return hn::GatherIndex(BitsTag(), table, hn::BitCast(IndexTag(), index));
}
ICA_KERNEL Real gather(const Element* table, Bits index) {
  return hn::GatherIndex(RealTag(), table, hn::BitCast(IndexTag(), index));
}
// Lane l of the result is lane from[l] of the value.
ICA_KERNEL Real permute(Real value, Bits from) {
  return hn::TableLookupLanes(value, hn::IndicesFromVec(RealTag(), hn::BitCast(IndexTag(), from)));
}
ICA_KERNEL double first_lane(Real value) { return hn::GetLane(value); }
