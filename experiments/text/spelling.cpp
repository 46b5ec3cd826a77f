#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <cctype>
#include <numeric>
#include <utility>

#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// Levenshtein's distance, blind to letter case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j]));
      const std::size_t best = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> likely_spelling(std::string_view word, const std::vector<std::string>& known) {
  word = word.substr(0, 100);
  std::optional<std::string> best;
  std::size_t least = (word.size() + 1) / 3 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  if (best || word.size() < 4) return best;
  const auto holds_word = [&](const std::string& candidate) { return candidate.contains(word); };
  if (std::ranges::count_if(known, holds_word) != 1) return std::nullopt;
  return *std::ranges::find_if(known, holds_word);
}

std::string suggest_word(std::string_view word, const std::vector<std::string>& known) {
  if (const auto likely = likely_spelling(word, known)) return fmt::format("did you mean \"{}\"?", *likely);
  return fmt::format("use {}{}", known.size() > 1 ? "one of " : "", listing(known));
}

std::string abridged(std::string_view text, std::size_t length) {
  if (text.size() <= length) return std::string(text);
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // never cut inside a UTF-8 character
  return std::string(text.substr(0, length)) + "...";
}

std::string listing(std::span<const std::string> names, std::size_t length) {
  return abridged(fmt::to_string(fmt::join(names, ", ")), length);
}

std::optional<std::pair<int, int>> parse_range(const std::string& word) {
  using boost::conversion::try_lexical_convert;
  const std::size_t dash = word.find('-');
  const std::string first = word.substr(0, dash), last = dash == std::string::npos ? word : word.substr(dash + 1);
  std::pair<int, int> ends;
  if (!try_lexical_convert(first, ends.first) || !try_lexical_convert(last, ends.second)) return std::nullopt;
  return ends;
}

std::size_t choice_of(std::string_view option, std::string_view word, std::span<const std::string_view> known) {
  if (const auto found = std::ranges::find(known, word); found != known.end()) return found - known.begin();
  throw InputError(
      fmt::format("{} is \"{}\"; {}", option, abridged(word), suggest_word(word, {known.begin(), known.end()})));
}

}  // namespace icasweep
