#include "solver/cpu/targets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>

#include "icasweep/error.hpp"
#include "icasweep/tile.hpp"

namespace icasweep {
namespace {

struct InstructionSet {
  std::int64_t target;
  std::string name;
};

const std::vector<InstructionSet>& usable_sets() {
  static const std::vector<InstructionSet> sets = [] {
    std::vector<InstructionSet> found;
#if HWY_ARCH_X86
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw");
    if (avx512 && (HWY_TARGETS & HWY_AVX3) != 0) found.push_back({HWY_AVX3, "AVX-512"});
    if (avx2 && (HWY_TARGETS & HWY_AVX2) != 0) found.push_back({HWY_AVX2, "AVX2"});
#endif
    if (HWY_STATIC_TARGET != HWY_AVX3 && HWY_STATIC_TARGET != HWY_AVX2) {
      found.push_back({HWY_STATIC_TARGET, HWY_STATIC_TARGET == HWY_NEON ? "NEON" : "scalar"});
    }
    return found;
  }();
  return sets;
}

std::atomic<std::size_t> first_allowed = 0;

}  // namespace

std::int64_t cpu::chosen_target() { return usable_sets()[first_allowed].target; }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : std::span(usable_sets()).subspan(first_allowed)) names.push_back(set.name);
  return names;
}

void use_instruction_set(std::string_view name) {
  const auto found =
      name.empty() ? usable_sets().begin() : std::ranges::find(usable_sets(), name, &InstructionSet::name);
  if (found == usable_sets().end()) {
    throw InputError(
        fmt::format("the instruction set {} is not at hand; use {}", name, fmt::join(instruction_sets(), " or ")));
  }
  first_allowed = found - usable_sets().begin();
}

}  // namespace icasweep
