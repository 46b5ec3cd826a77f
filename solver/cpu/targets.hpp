#pragma once

// The instruction sets for which kernels are compiled. Include this before any of Highway.
//
// Only sets with a fused multiply-add give the solver's bits, and the later AVX-512 sets add nothing that it uses.
// Any other processor gets the kernels on plain numbers, which give the same bits very slowly.
#define HWY_DISABLED_TARGETS ~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR)

#include <hwy/detect_targets.h>

#include <cstdint>

namespace icasweep::cpu {

// The Highway target in use. Highway's own choice would mean loading its library, which spends 4 ms on timing a clock.
std::int64_t chosen_target();

template <class Function>
Function* for_chosen_target(Function* avx512, Function* avx2, Function* baseline) {
  return chosen_target() == HWY_AVX3 ? avx512 : chosen_target() == HWY_AVX2 ? avx2 : baseline;
}

}  // namespace icasweep::cpu

#define ICA_DISPATCH(function)                                     \
  cpu::for_chosen_target<decltype(HWY_STATIC_DISPATCH(function))>( \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), &HWY_STATIC_DISPATCH(function))
