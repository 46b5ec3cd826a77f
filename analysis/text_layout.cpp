#include "analysis/text_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace icasweep {

std::string in_columns(const std::vector<TextRow>& rows) {
  const auto characters = [](const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  std::vector<std::ptrdiff_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], characters(row[at]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      text.append(row[at]).append(widths[at] - characters(row[at]) + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string wrapped(const std::string& sentence, const std::string& lead) {
  constexpr std::size_t width = 116;
  std::string text, line = lead;
  std::istringstream words(sentence);
  for (std::string word; words >> word; line += word + ' ') {
    if (line.size() + word.size() <= width || line.size() == lead.size()) continue;
    line.back() = '\n';
    text += std::exchange(line, std::string(lead.size(), ' '));
  }
  line.back() = '\n';
  return text + line;
}

std::string short_list(std::vector<std::string> items, std::size_t most, std::string_view separator) {
  if (items.size() > most) *items.erase(items.begin() + static_cast<std::ptrdiff_t>(most) - 2, items.end() - 2) = "...";
  return fmt::to_string(fmt::join(items, separator));
}

}  // namespace icasweep
