// What comes before a plug-in's text. The compiler's flags choose one instruction set.

#include <hwy/highway.h>

#include <algorithm>

#include "solver/kernels/prelude.hpp"

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

// clang-format off
#include "solver/cpu/target-inl.hpp"
#include "solver/cpu/pack_update-inl.hpp"
#include "solver/cpu/update_groups-inl.hpp"
namespace single {
#include "solver/cpu/pack_update-inl.hpp"
#include "solver/cpu/update_groups-inl.hpp"
}
// clang-format on

}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

using icasweep::Algorithm;
using icasweep::AlgorithmConstant;
