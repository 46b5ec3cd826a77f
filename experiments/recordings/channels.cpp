#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <set>

#include "experiments/recordings/formats.hpp"
#include "experiments/text/wording.hpp"
#include "icasweep/error.hpp"
#include "icasweep/limits.hpp"

namespace icasweep::recordings {
namespace {

bool has_number(const Channel& channel) { return channel.kind <= ChannelKind::dummy; }

// With any number after it, as in Marker0 or STI 014.
bool is_status_name(const std::string& name) {
  static const std::set<std::string> known{"status", "trigger",    "triggers",       "sti",
                                           "marker", "markers",    "marker channel", "event",
                                           "events", "annotation", "annotations"};
  return known.contains(boost::to_lower_copy(name.substr(0, name.find_last_not_of("0123456789 _-") + 1)));
}

// The places in `channels` that one name, number or range stands for.
std::vector<int> places_of(const std::string& word, const std::vector<Channel>& channels) {
  std::vector<int> numbered;
  std::vector<int> nameable;
  std::vector<std::string> names;
  for (int place = 0; place < std::ssize(channels); ++place) {
    if (has_number(channels[place])) numbered.push_back(place);
    if (channels[place].kind > ChannelKind::times || channels[place].name.empty()) continue;
    nameable.push_back(place);
    names.push_back(channels[place].name);
  }
  auto found = std::ranges::find(names, word);
  if (found == names.end()) found = std::ranges::find_if(names, [&](auto& name) { return boost::iequals(name, word); });
  if (found != names.end()) return {nameable[found - names.begin()]};

  const std::optional<std::pair<int, int>> range = parse_range(word);
  if (!range) throw InputError(fmt::format("it has no channel \"{}\"; {}", abridged(word), suggest_word(word, names)));
  const auto [first, last] = *range;
  if (first < 1 || last < first || last > std::ssize(numbered)) {
    throw InputError(fmt::format("it has no channel {}; they are numbered from 1 to {}", word, numbered.size()));
  }
  return {numbered.begin() + first - 1, numbered.begin() + last};
}

void require_one_rate(const std::vector<Channel>& channels, const std::vector<int>& chosen) {
  std::map<double, std::vector<std::string>> by_rate;
  for (const int place : chosen) by_rate[channels[place].rate].push_back(channels[place].name);
  if (by_rate.size() == 1) return;
  std::string groups;
  for (const auto& [rate, names] : by_rate) groups += fmt::format("; {:g} Hz: {}", rate, listing(names));
  throw InputError(fmt::format("its channels differ in sample rate ({}); choose channels of one rate with --channels",
                               groups.substr(2)));
}

std::vector<int> chosen_places(const std::vector<Channel>& channels, const std::vector<std::string>& words) {
  std::vector<int> chosen;
  std::vector<bool> taken(channels.size());
  for (const std::string& word : words) {
    for (const int place : places_of(word, channels)) {
      if (taken[place]) throw InputError(fmt::format("channel {} is chosen twice", channels[place].name));
      taken[place] = true;
      chosen.push_back(place);
    }
  }
  for (int place = 0; words.empty() && place < std::ssize(channels); ++place) {
    if (channels[place].kind == ChannelKind::data && !is_status_name(channels[place].name)) chosen.push_back(place);
  }
  if (chosen.empty()) throw InputError("it has no channel that holds data; name any others with --channels");
  if (std::ssize(chosen) > limits::dimension) {
    throw InputError(fmt::format("it has {}; choose at most {}, or transpose it if those are samples",
                                 counted(std::ssize(chosen), "channel"), count_text(limits::dimension)));
  }
  require_one_rate(channels, chosen);
  return chosen;
}

// A nameless column has no number that --channels would agree with, so it goes by the channel `before` it.
std::string why_left_out(const Channel& channel, const std::string& before, const SignalChoice& choice) {
  const std::string column = !channel.name.empty() ? "column " + abridged(channel.name)
                             : before.empty()      ? "a column before the first channel"
                                                   : "a column after " + before;
  if (channel.kind == ChannelKind::no_samples) return "";
  if (channel.kind == ChannelKind::times) return column + " holds times or counts";
  if (channel.kind == ChannelKind::labels) return column + " holds dates, words or too few numbers";
  if (choice.keeps_others) return channel.name + " has another sample rate";
  if (!choice.channels.empty()) return "";
  return channel.name + (channel.kind == ChannelKind::dummy ? " has no range of values" : " is a status channel");
}

}  // namespace

std::vector<Channel> with_distinct_names(std::vector<Channel> channels) {
  std::map<std::string, int> uses;
  int number = 0;
  for (Channel& channel : channels) {
    channel.name = printable(channel.name);
    channel.unit = printable(channel.unit);
    if (!has_number(channel)) continue;
    if (++number; channel.name.empty()) channel.name = fmt::format("ch{}", number);
    ++uses[channel.name];
  }
  std::map<std::string, int> last_suffix;
  for (Channel& channel : channels) {
    if (!has_number(channel) || uses[channel.name] == 1) continue;
    const std::string stem = channel.name;
    while (uses.contains(channel.name)) channel.name = fmt::format("{}-{}", stem, ++last_suffix[stem]);
  }
  return channels;
}

std::vector<int> choose_channels(std::vector<Channel> channels, const SignalChoice& choice, Signals& signals) {
  channels = with_distinct_names(std::move(channels));
  const std::vector<int> chosen = chosen_places(channels, choice.channels);
  std::vector<int> places = choice.keeps_others ? std::vector<int>() : chosen;
  std::string before;
  for (int place = 0; place < std::ssize(channels); ++place) {
    const Channel& channel = channels[place];
    const bool is_chosen = std::ranges::find(chosen, place) != chosen.end();
    if (choice.keeps_others && channel.kind <= ChannelKind::times && channel.rate == channels[chosen[0]].rate) {
      if (channel.kind == ChannelKind::times && !is_chosen) signals.time_rows.push_back(std::ssize(places));
      places.push_back(place);
    } else if (const std::string reason = why_left_out(channel, before, choice); !is_chosen && !reason.empty()) {
      signals.notes.push_back(reason + ", and is left out");
    }
    if (has_number(channel)) before = channel.name;
  }
  for (const int place : chosen) signals.chosen_rows.push_back(std::ranges::find(places, place) - places.begin());
  for (const int place : places) {
    signals.channels.push_back(channels[place].name);
    signals.units.push_back(channels[place].unit);
  }
  return places;
}

void check_size(std::int64_t channels, std::int64_t samples) {
  if (samples <= 0) throw InputError("it holds no samples");
  const std::int64_t most = std::min(limits::recording_samples, limits::recording_values / channels);
  if (samples <= most) return;
  throw InputError(fmt::format("it has more than the {} samples that {} may have; cut it, or choose fewer channels",
                               count_text(most), counted(channels, "channel")));
}

void read_blocks(std::int64_t samples, std::int64_t length, const SignalChoice& choice, Signals& signals,
                 const std::function<void(std::int64_t, SampleBlock&)>& read) {
  check_size(std::ssize(signals.channels), samples);
  signals.values.resize(std::ssize(signals.channels), samples);
  for (std::int64_t first = 0; first < samples; first += length) {
    if (choice.progress && first % 16'384 < length)
      choice.progress(static_cast<double>(first) / static_cast<double>(samples));
    SampleBlock block = signals.values.middleCols(first, std::min(length, samples - first));
    read(first, block);
  }
}

}  // namespace icasweep::recordings
