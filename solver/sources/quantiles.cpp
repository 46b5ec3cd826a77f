#include "solver/sources/quantiles.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "icasweep/limits.hpp"
#include "icasweep/source_law.hpp"
#include "solver/setup/memo.hpp"
#include "solver/sources/interpolated_law.hpp"
#include "solver/sources/pieces.hpp"

namespace icasweep {
namespace {

template <class AnyLaw>
std::vector<Piece> fit_pieces(const AnyLaw& law) {
  std::vector<Piece> pieces(QuantileTable::size);
  for (int index = 0; index < QuantileTable::size; ++index) {
    Piece& piece = pieces[index] = Piece::spanning(index, index + 1, QuantileTable::piece_bits);
    if (piece.count > 0) piece.fit([&](double t) { return law.magnitude(t); });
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
    const double variance = piece.slope * piece.slope * piece.spread();
    const double step = piece.slope * Piece::spacing;
    const double fourth = variance * step * step * (3 * piece.count * piece.count - 7) / 20;
    const double probability = piece.count * Piece::spacing;
    total.second += probability * (mean * mean + variance);
    total.fourth += probability * (mean * mean * (mean * mean + 6 * variance) + fourth);
  }
  return total;
}

// Gives nothing if a relative error of `doubt` in the law's magnitudes could change a word.
std::optional<std::vector<std::uint64_t>> words_of(const std::vector<Piece>& pieces, double scale, double doubt) {
  std::vector<std::uint64_t> words;
  words.reserve(pieces.size());
  for (const Piece& piece : pieces) {
    words.push_back(piece_word(scale * piece.intercept, scale * piece.slope));
    if (doubt == 0 || piece.count == 0) continue;
    const double error = doubt * (piece.intercept + piece.slope * piece.middle);
    const double tilt = piece.slope == 0 ? 0 : error / std::sqrt(piece.spread());
    for (const double side : {-1.0, 1.0}) {
      const double intercept = piece.intercept + side * (error + tilt * piece.middle);
      if (piece_word(scale * intercept, scale * (piece.slope - side * tilt)) != words.back()) return std::nullopt;
    }
  }
  return words;
}

// A 32-bit draw cannot reach the far tail, where a heavy law has some of its fourth moment. So ask for a law whose
// reachable part has the kurtosis wanted.
template <class AnyLaw>
std::optional<std::vector<std::uint64_t>> tabulate(double kurtosis, double doubt) {
  std::vector<Piece> pieces;
  EvenMoments moments;
  double asked = kurtosis;
  for (int attempt = 0; attempt < 40; ++attempt) {
    pieces = fit_pieces(AnyLaw(asked));
    moments = moments_of(pieces);
    const double reached = moments.fourth / (moments.second * moments.second) - 3;
    if (std::abs(reached - kurtosis) <= 1e-4 * (kurtosis + 3)) break;
    asked = static_cast<float>((asked + 2) * std::clamp((kurtosis + 2) / std::abs(reached + 2), 0.5, 2.0)) - 2.0;
  }
  return words_of(pieces, 1 / std::sqrt(moments.second), doubt);
}

std::shared_ptr<const QuantileLaw> two_sided_law(double kurtosis) {
  static Memo<double, std::shared_ptr<const QuantileLaw>> made(1024);
  return made.get(kurtosis, [law = SourceLaw(kurtosis)] {
    const auto quantile = [&](double u) { return std::copysign(law.magnitude(2 * std::min(u, 1 - u)), u - 0.5); };
    return std::make_shared<const QuantileLaw>(law.description(), quantile);
  });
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

SourceTables::SourceTables(std::span<const Law> laws, const SampleSet* samples, SampleOrder sample_order)
    : two_sided(has_own_quantiles(laws)),
      pieces(two_sided ? 2 << TwoSidedTable::side_bits : QuantileTable::size),
      recorded(samples),
      order(sample_order) {
  std::map<Law, std::size_t> places;
  for (const Law& law : laws) {
    const auto [place, is_new] = places.try_emplace(law, pieces.size());
    if (is_new && two_sided) (law.quantiles ? law.quantiles : two_sided_law(law.kurtosis))->append_table(pieces);
    if (is_new && !two_sided) {
      const Quantiles own(law.kurtosis);
      if (own.table().pieces == nullptr) place->second = 0;
      if (place->second != 0) pieces.insert(pieces.end(), own.table().pieces, own.table().pieces + QuantileTable::size);
    }
    table_of.push_back(place->second);
  }
}

const SourceTables& gaussian_tables() {
  static const SourceTables tables(std::vector<Law>(limits::dimension, Law{0}));
  return tables;
}

QuantileTable gaussian_table() {
  static const Quantiles gaussian(0);
  return gaussian.table();
}

}  // namespace icasweep
