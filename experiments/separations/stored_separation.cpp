#include "experiments/separations/stored_separation.hpp"

#include <fmt/format.h>

#include "experiments/separations/separation_file.hpp"
#include "icasweep/error.hpp"

namespace icasweep {
namespace {

// The file has it by rows.
Eigen::MatrixXd stored_matrix(const LabelledReader& file, const std::string& name, Eigen::Index rows,
                              Eigen::Index columns, Eigen::Index first = 0) {
  Eigen::MatrixXd transposed(columns, rows);
  file.read<double>(name, std::span(transposed.data(), transposed.size()), first);
  return transposed.transpose();
}

RoomUnmixing stored_room(const StoredSeparation& stored) {
  const Eigen::Index d = std::ssize(stored.channels), bins = stored.file.shape("frequency").at(0);
  RoomUnmixing room{static_cast<int>(2 * (bins - 1)), {}, {}, stored.reference()};
  for (Eigen::Index bin = 0; bin < bins; ++bin) {
    Eigen::MatrixXcd& unmixing = room.unmixing.emplace_back(d, d);
    unmixing.real() = stored_matrix(stored.file, "unmixing_real", d, d, bin * d * d);
    unmixing.imag() = stored_matrix(stored.file, "unmixing_imaginary", d, d, bin * d * d);
  }
  for (const double number : stored.file.read_all<double>("component_of"))
    room.component_of.push_back(static_cast<int>(number) - 1);
  return room;
}

}  // namespace

StoredSeparation::StoredSeparation(const std::filesystem::path& path) : file(path) {
  if (file.kind() != separation_kind.name)
    throw InputError(fmt::format("{} is not a separation file; give what icasweep separate wrote", path.string()));
  if (file.number_attribute(whole_file, "format_version") > separation_format_version)
    throw InputError(fmt::format("{} has a newer format than this build reads; use a newer icasweep", path.string()));
  channels = file.read_strings("channel");
  const std::vector<std::int64_t> shape = file.shape("sources");
  const std::int64_t d = std::ssize(channels);
  const auto has_its_matrices = [&] {
    if (!is_room()) return file.shape("mixing") == std::vector{d, shape[0]};
    const std::int64_t bins = file.shape("frequency").at(0);
    return d <= limits::microphones && bins > 2 && bins % 2 == 1 &&
           file.shape("unmixing_real") == std::vector{bins, d, d} && file.shape("component_of") == std::vector{d} &&
           reference() < d;
  };
  if (shape.size() != 2 || shape[0] * shape[1] == 0 || !has_its_matrices())
    throw InputError(fmt::format("{} has been cut down or changed: its variables do not match", path.string()));
  components = static_cast<int>(shape[0]);
  samples = shape[1];
}

Eigen::VectorXd StoredSeparation::mean() const { return stored_matrix(file, "mean", std::ssize(channels), 1); }
Eigen::MatrixXd StoredSeparation::unmixing() const {
  return stored_matrix(file, "unmixing", components, std::ssize(channels));
}
Eigen::MatrixXd StoredSeparation::mixing() const {
  return stored_matrix(file, "mixing", std::ssize(channels), components);
}

Eigen::RowVectorXd StoredSeparation::source(int component) const {
  Eigen::RowVectorXd values(samples);
  file.read<double>("sources", std::span(values.data(), values.size()), component * samples);
  return values;
}

Eigen::MatrixXd StoredSeparation::sources(std::int64_t first, std::int64_t count) const {
  Eigen::MatrixXd columns(count, components);
  for (int k = 0; k < components; ++k)
    file.read<double>("sources", std::span(columns.col(k).data(), count), k * samples + first);
  return columns.transpose();
}

std::vector<Omission> StoredSeparation::omissions() const {
  std::vector<Omission> reasons(samples);
  if (file.contains("left_out"))
    file.read<std::uint8_t>("left_out", {reinterpret_cast<std::uint8_t*>(reasons.data()), reasons.size()});
  return reasons;
}

int StoredSeparation::reference() const {
  return static_cast<int>(std::ranges::find(channels, text("reference_channel")) - channels.begin());
}

// A room's sources sum to its reference. Otherwise the unmixing must make the first source.
bool StoredSeparation::separates(const Signals& recorded) const {
  const std::vector<int>& rows = recorded.chosen_rows;
  if (rows.size() != channels.size() || recorded.values.cols() != samples) return false;
  Eigen::RowVectorXd expected = source(0);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(recorded.values.rows()), centre = weights;
  if (is_room()) {
    for (int k = 1; k < components; ++k) expected += source(k);
    weights[rows[reference()]] = 1;
  } else {
    weights(rows) = unmixing().row(0).transpose().array();
    centre(rows) = mean().array();
  }
  const double tolerance = 1e-5 * (is_room() ? expected.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>() : 1);
  for (Eigen::Index i = 0; i < samples; ++i) {
    // A channel with no weight may be missing, and an outlier's rounding grows with it.
    const auto terms = (weights == 0).select(0, weights * (recorded.values.col(i).array() - centre));
    const double error = std::abs(expected[i] - terms.sum());
    if (!std::isnan(expected[i]) && !(error < tolerance || error < 1e-12 * terms.abs().sum())) return false;
  }
  return !expected.array().isNaN().all();
}

void StoredSeparation::remove(const std::set<int>& removed, Signals& recorded) const {
  using Eigen::indexing::all;
  SeparatedSignals part;
  part.treatment.omissions = omissions();
  if (is_room()) {
    part.room = stored_room(*this);
    part.whitening.mean = mean();
    part.sources.resize(components, 0);
    auto microphones = recorded.values(recorded.chosen_rows, all);
    microphones = without_components(part, microphones, removed);
    return;
  }
  // A separation of only those components, in which the rows that were not chosen have no share of them.
  const std::vector<int> listed(removed.begin(), removed.end());
  std::set<int> renumbered;
  part.sources.resize(std::ssize(listed), samples);
  for (int k = 0; k < std::ssize(listed); ++k) {
    part.sources.row(k) = source(listed[k]);
    renumbered.insert(k);
  }
  part.mixing.setZero(recorded.values.rows(), std::ssize(listed));
  part.mixing(recorded.chosen_rows, all) = mixing()(all, listed);
  recorded.values = without_components(part, std::move(recorded.values), renumbered);
}

}  // namespace icasweep
