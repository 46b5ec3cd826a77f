#include "runner/console/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace icasweep {
namespace {

constexpr double first_log_interval = 10;
constexpr double longest_log_interval = 600;
constexpr const char* erase_line = "\r\033[K";

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void tell(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

ProgressDisplay::~ProgressDisplay() {
  if (bar_drawn_) std::fputs(erase_line, stderr);
}

void ProgressDisplay::show(const Progress& progress) {
  const double age = progress.seconds;
  const bool terminal = isatty(STDERR_FILENO) == 1;
  if (!terminal && age < std::max(next_line_, first_log_interval)) return;
  const double share = progress.share();
  const std::string text = progress.text();
  if (!terminal) {
    next_line_ = age + std::clamp(age / 2, first_log_interval, longest_log_interval);
    tell(text);
    return;
  }

  bar_drawn_ = true;
  // A line that wraps could not be erased.
  const int columns = terminal_columns() - 1;
  constexpr int room_for_text = 56;
  const int width = std::min(40, columns - room_for_text);
  const std::string bar =
      width < 5 ? "" : fmt::format("[{:<{}}] ", std::string(std::lround(std::min(share, 1.0) * width), '#'), width);
  std::fputs((erase_line + (bar + text).substr(0, columns)).c_str(), stderr);
}

}  // namespace icasweep
