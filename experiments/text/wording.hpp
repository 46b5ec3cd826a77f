#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Text for people and for other programs, and the words that users type.
namespace icasweep {

std::string count_text(std::int64_t count);                      // 12,345
std::string counted(std::int64_t count, std::string_view noun);  // 1 cell, 12,345 cells
std::string bytes_text(double bytes);                            // 640 B, 1.23 MB
std::string duration_text(double seconds);                       // 0.42 s, 17 s, 3 min 20 s, 2 h 5 min, 3.5 days
// Rounded down, so that only the whole is 100%.
std::string percent_text(double share);
std::string listed(std::span<const std::string> items);  // a, b and c

// Names need not be UTF-8, but JSON and xarray take nothing else. Other bytes become U+FFFD.
std::string valid_utf8(std::string_view text);
// The same, with spaces for control characters.
std::string printable(std::string_view text);
// One CSV field: quoted where needed, and marked as text where a spreadsheet would take it for a formula.
std::string csv_text(std::string_view text);
// Whether it needs no quotes in a script.
bool is_plain_word(const std::string& text);
// One word to the shell, whatever it holds.
std::string shell_word(const std::string& text);

// The known word that `word` is most likely a misspelling of, if any is near.
std::optional<std::string> likely_spelling(std::string_view word, const std::vector<std::string>& known);

// A remedy for an unknown word: its likely spelling, or else the words to choose from.
std::string suggest_word(std::string_view word, const std::vector<std::string>& known);

// The place of an option's word among the known ones. Throws InputError if it has none.
std::size_t choice_of(std::string_view option, std::string_view word, std::span<const std::string_view> known);

// The ends of a range such as 1-8. A single number is both ends, and any other word gives nothing.
std::optional<std::pair<int, int>> parse_range(const std::string& word);

// The text, cut short if it would swamp a message.
std::string abridged(std::string_view text, std::size_t length = 60);
// The same for names with commas between them.
std::string listing(std::span<const std::string> names, std::size_t length = 300);

}  // namespace icasweep
