// separate_call CHANNELS SAMPLES FILE: the least seconds that separate() takes on these doubles, sample after sample,
// and the passes that it makes.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

#include "icasweep/separate.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  Eigen::MatrixXd recording(std::stoi(argv[1]), std::stoi(argv[2]));
  std::ifstream(argv[3]).read(reinterpret_cast<char*>(recording.data()),
                              recording.size() * std::streamsize{sizeof(double)});
  double least = 1e9, total = 0, passes = 0;
  for (int repeat = 0; repeat < 30 && total < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    passes = icasweep::separate(recording, {}).effort.history.back().passes;
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, seconds);
    total += seconds;
  }
  std::printf("%.4g %.3g\n", least, passes);
}
