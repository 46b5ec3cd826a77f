// Prints the GFLOP/s of one core that does nothing but fused multiply-adds in float32: in its widest vectors, or in
// those of AVX2 if ICASWEEP_INSTRUCTION_SET says so.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

#if defined(__AVX512F__)
constexpr int widest_bytes = 64;
#elif defined(__AVX__)
constexpr int widest_bytes = 32;
#else
constexpr int widest_bytes = 16;
#endif

template <int Bytes>
double peak() {
  typedef float Vector __attribute__((vector_size(Bytes)));  // GCC would drop the size
  constexpr int lanes = Bytes / sizeof(float);
  constexpr int chains = 12;  // enough to cover the latency, and few enough for 16 registers
  constexpr int rounds = 20'000'000;
  volatile float unknown = 0.5;
  double best = 0;
  for (int repeat = 0; repeat < 10; ++repeat) {
    const Vector factor = Vector{} + unknown;
    Vector sums[chains];
    for (Vector& sum : sums) sum = Vector{} + unknown;
    const std::clock_t start = std::clock();
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (Vector& sum : sums) sum = sum * factor + factor;
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    for (const float sum : std::bit_cast<std::array<float, chains * lanes>>(sums)) unknown = sum / 2;
    best = std::max(best, 2e-9 * lanes * chains * rounds / seconds);
  }
  return best;
}

}  // namespace

int main() {
  const char* chosen = std::getenv("ICASWEEP_INSTRUCTION_SET");
  const std::array peaks{peak<widest_bytes>, peak<32>};
  std::printf("%.4g\n", peaks.at(chosen != nullptr && chosen == std::string_view("AVX2") ? 1 : 0)());
}
