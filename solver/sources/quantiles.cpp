#include "solver/sources/quantiles.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "icasweep/source_law.hpp"
#include "solver/setup/memo.hpp"
#include "solver/sources/interpolated_law.hpp"

namespace icasweep {
namespace {

// |s| = intercept + slope × t on one piece, where t takes `count` evenly spaced values around `middle`.
struct Piece {
  double middle = 0;
  double count = 0;
  double intercept = 0;
  double slope = 0;
};
constexpr double tail_spacing = 0x1p-31;

// The variance of the values that t takes on a piece
double spread(const Piece& piece) { return tail_spacing * tail_spacing * (piece.count * piece.count - 1) / 12; }

// Lines through two Gauss points get each piece's share of any smooth moment right to fourth order.
template <class Law>
std::vector<Piece> fit_pieces(const Law& law) {
  constexpr int per_octave = 1 << QuantileTable::piece_bits;
  const auto values_below = [](int index) {
    const double edge = std::ldexp(1 + double(index % per_octave) / per_octave, index / per_octave - 32);
    return std::ceil(edge / tail_spacing - 0.5);
  };
  std::vector<Piece> pieces(QuantileTable::size);
  for (int index = 0; index < QuantileTable::size; ++index) {
    Piece& piece = pieces[index];
    piece.count = values_below(index + 1) - values_below(index);
    if (piece.count == 0) continue;
    piece.middle = (values_below(index) + piece.count / 2) * tail_spacing;
    const double offset = std::sqrt(spread(piece));
    const double before = law.magnitude(piece.middle - offset);
    const double after = law.magnitude(piece.middle + offset);
    // Rounding makes a flat piece's slope the same on every host.
    if (before - after > 1e-7 * before) piece.slope = (after - before) / (2 * offset);
    piece.intercept = (before + after) / 2 - piece.slope * piece.middle;
  }
  return pieces;
}

struct EvenMoments {
  double second = 0;
  double fourth = 0;
};

EvenMoments moments_of(const std::vector<Piece>& pieces) {
  EvenMoments total;
  for (const Piece& piece : pieces) {
    const double mean = piece.intercept + piece.slope * piece.middle;
    const double variance = piece.slope * piece.slope * spread(piece);
    const double step = piece.slope * tail_spacing;
    const double fourth = variance * step * step * (3 * piece.count * piece.count - 7) / 20;
    const double probability = piece.count * tail_spacing;
    total.second += probability * (mean * mean + variance);
    total.fourth += probability * (mean * mean * (mean * mean + 6 * variance) + fourth);
  }
  return total;
}

// Keeping 20 bits also hides the last-place differences between one host's C library and another's.
std::uint64_t top_half(double value) { return (std::bit_cast<std::uint64_t>(value) + (1U << 31)) >> 32; }

// The slope's half of the word is also the end of the intercept's mantissa; allow for it when rounding.
std::uint64_t word_of(double intercept, double slope) {
  const std::uint64_t low = top_half(slope);
  const auto whole = std::bit_cast<std::uint64_t>(intercept);
  return whole < low ? 0 : top_half(std::bit_cast<double>(whole - low)) << 32 | low;
}

// Gives nothing if a relative error of `doubt` in the law's magnitudes could change a word.
std::optional<std::vector<std::uint64_t>> words_of(const std::vector<Piece>& pieces, double scale, double doubt) {
  std::vector<std::uint64_t> words;
  words.reserve(pieces.size());
  for (const Piece& piece : pieces) {
    words.push_back(word_of(scale * piece.intercept, scale * piece.slope));
    if (doubt == 0 || piece.count == 0) continue;
    const double error = doubt * (piece.intercept + piece.slope * piece.middle);
    const double tilt = piece.slope == 0 ? 0 : error / std::sqrt(spread(piece));
    for (const double side : {-1.0, 1.0}) {
      const double intercept = piece.intercept + side * (error + tilt * piece.middle);
      if (word_of(scale * intercept, scale * (piece.slope - side * tilt)) != words.back()) return std::nullopt;
    }
  }
  return words;
}

// A 32-bit draw cannot reach the far tail, where a heavy law has some of its fourth moment. So ask for a law whose
// reachable part has the kurtosis wanted.
template <class Law>
std::optional<std::vector<std::uint64_t>> tabulate(double kurtosis, double doubt) {
  std::vector<Piece> pieces;
  EvenMoments moments;
  double asked = kurtosis;
  for (int attempt = 0; attempt < 40; ++attempt) {
    pieces = fit_pieces(Law(asked));
    moments = moments_of(pieces);
    const double reached = moments.fourth / (moments.second * moments.second) - 3;
    if (std::abs(reached - kurtosis) <= 1e-4 * (kurtosis + 3)) break;
    asked = static_cast<float>((asked + 2) * std::clamp((kurtosis + 2) / std::abs(reached + 2), 0.5, 2.0)) - 2.0;
  }
  return words_of(pieces, 1 / std::sqrt(moments.second), doubt);
}

}  // namespace

std::vector<std::uint64_t> quantile_table(double kurtosis, bool exactly) {
  if (!exactly && kurtosis >= InterpolatedLaw::least_kurtosis) {
    if (auto words = tabulate<InterpolatedLaw>(kurtosis, InterpolatedLaw::doubt)) return std::move(*words);
  }
  return tabulate<SourceLaw>(kurtosis, 0).value();
}

Quantiles::Quantiles(double kurtosis) {
  if (kurtosis == -1.2) return;
  static Memo<double, decltype(pieces_)> tables(4096);  // 32 MB
  pieces_ = tables.get(kurtosis,
                       [&] { return std::make_shared<const std::vector<std::uint64_t>>(quantile_table(kurtosis)); });
}

SourceTables::SourceTables(std::span<const double> kurtoses) : pieces(QuantileTable::size) {
  std::map<double, std::size_t> places;
  for (const double kurtosis : kurtoses) {
    const auto [place, is_new] = places.try_emplace(kurtosis, 0);
    const Quantiles law(kurtosis);
    if (const std::uint64_t* own = law.table().pieces; is_new && own != nullptr) {
      place->second = pieces.size();
      pieces.insert(pieces.end(), own, own + QuantileTable::size);
    }
    table_of.push_back(place->second);
  }
}

QuantileTable gaussian_table() {
  static const Quantiles gaussian(0);
  return gaussian.table();
}

}  // namespace icasweep
