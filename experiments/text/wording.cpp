#include "experiments/text/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

namespace icasweep {

std::string count_text(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string bytes_text(double bytes) {
  constexpr std::array<std::string_view, 7> units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.2g} s", seconds);
  if (seconds < 99.5) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 100 * 3600) return fmt::format("{:.1f} days", seconds / 86400);
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string percent_text(double share) {
  constexpr double rounding_slack = 1e-10;  // 0.29 × 1000 falls just short of 290
  return fmt::format("{:g}%", std::floor(std::clamp(share, 0.0, 1.0) * 1000 + rounding_slack) / 10);
}

std::string listed(std::span<const std::string> items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

std::string valid_utf8(std::string_view text) {
  using Json = nlohmann::json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string printable(std::string_view text) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  std::string line = valid_utf8(text);
  std::ranges::replace_if(line, is_control, ' ');
  return line;
}

std::string csv_text(std::string_view text) {
  const bool like_a_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!like_a_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
  return (like_a_formula ? "\"'" : "\"") + boost::replace_all_copy(std::string(text), "\"", "\"\"") + '"';
}

bool is_plain_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+.,/:@").contains(letter);
  };
  return !text.empty() && std::all_of(text.begin(), text.end(), is_plain);
}

std::string shell_word(const std::string& text) {
  return is_plain_word(text) ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace icasweep
