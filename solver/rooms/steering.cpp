// The update of the room model, with frequencies in the lanes. It is compiled once for each instruction set.

#include "solver/cpu/targets.hpp"
#include "solver/kernels/prelude.hpp"
#include "solver/rooms/outputs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/rooms/steering.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace icasweep::cpu::HWY_NAMESPACE {

#include "solver/cpu/target-inl.hpp"

namespace single {
#include "solver/kernels/complex-inl.hpp"

namespace {

using rooms::Lanes;
constexpr int vectors_in_group = rooms::group_width / lanes;

// One vector's share of an array of groups.
struct Part {
  Real* first;

  Part(const Lanes* groups, int part) : first(reinterpret_cast<Real*>(const_cast<Lanes*>(groups)) + part) {}
  ICA_KERNEL Real& operator[](int index) const { return first[index * vectors_in_group]; }
  ICA_KERNEL Complex complex(int index) const { return {(*this)[2 * index], (*this)[2 * index + 1]}; }
  ICA_KERNEL void set(int index, Complex value) const {
    (*this)[2 * index] = value.real, (*this)[2 * index + 1] = value.imaginary;
  }
};

// Takes from each output the multiple of output k that minimises its weighted power, and rescales k. An output that
// holds nothing, as where channels are identical, must not be raised to the size of the others.
template <int D>
ICA_ROUTINE void steer_by(int k, Part y, Part weights, int frames) {
  Complex steps[D]{};
  Real totals[D]{}, scale = splat(1);
  ICA_FOR(t, frames) {
    const Complex source = y.complex(t * D + k);
    const Real power = squared_size(source);
    ICA_UNROLL
    for (int n = 0; n < D; ++n) {
      const Real weight = weights[t * D + n];
      const Complex product = mul_conjugate(y.complex(t * D + n), source);
      steps[n] = {mul_add(weight, product.real, steps[n].real), mul_add(weight, product.imaginary, steps[n].imaginary)};
      totals[n] = mul_add(weight, power, totals[n]);
    }
  }
  const int shares = (frames + D) * D;
  Complex share = y.complex(shares + k);
  ICA_UNROLL
  for (int n = 0; n < D; ++n) {
    const Mask holds = splat(1e-6 * frames) < totals[n];
    steps[n] = choose(holds, splat(n == k ? 0 : -1) / totals[n], splat(0)) * steps[n];
    share = mul_add(splat(-1) * steps[n], y.complex(shares + n), share);
    if (n == k) scale = choose(holds, square_root(splat(frames) / totals[n]), scale);
  }
  y.set(shares + k, splat(1) / scale * share);
  ICA_FOR(row, frames + D) {
    const Complex source = y.complex(row * D + k);
    ICA_UNROLL
    for (int n = 0; n < D; ++n) y.set(row * D + n, mul_add(steps[n], source, y.complex(row * D + n)));
    y.set(row * D + k, scale * source);
  }
}

void steer_group(rooms::Outputs& outputs, int group, const rooms::Variances* variances, Lanes* new_powers) {
  const int d = outputs.size, frames = outputs.frames, count = d * frames;
  ICA_FOR(part, vectors_in_group) {
    const Part y(outputs.values_of(group), part), powers(new_powers, part);
    if (variances != nullptr) {
      const Part nearby(variances->nearby.data(), part);
      const int groups = static_cast<int>(variances->nearby.size()) / count;
      const Real each = splat(1.0 / std::max(groups, 1));
      ICA_FOR(i, count) {
        Real sum = splat(0);
        ICA_FOR(g, groups) sum = sum + nearby[g * count + i];
        powers[i] = splat(1) / mul_add(each, sum, splat(variances->common[i]));
      }
      constexpr std::array by_size{steer_by<2>, steer_by<3>, steer_by<4>, steer_by<5>,
                                   steer_by<6>, steer_by<7>, steer_by<8>};
      ICA_FOR(k, d) by_size.at(d - 2)(k, y, powers, frames);
    }
    ICA_FOR(n, d) {
      Real total = splat(1e-20);
      ICA_FOR(t, frames) total = total + (powers[t * d + n] = squared_size(y.complex(t * d + n)));
      const Real scale = splat(frames) / total;
      ICA_FOR(t, frames) powers[t * d + n] = scale * powers[t * d + n];
    }
  }
}

}  // namespace
}  // namespace single

static void steer_in_lanes(rooms::Outputs& outputs, int group, const rooms::Variances* variances,
                           rooms::Lanes* powers) {
  single::steer_group(outputs, group, variances, powers);
}

}  // namespace icasweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace icasweep::cpu {
static auto* steering() { return ICA_DISPATCH(steer_in_lanes); }
}  // namespace icasweep::cpu

void icasweep::rooms::steer(Outputs& outputs, int group, const Variances* variances, Lanes* powers) {
  cpu::steering()(outputs, group, variances, powers);
}
#endif
