#include <algorithm>

#include "analysis/report/page.hpp"
#include "experiments/separations/stored_separation.hpp"

namespace icasweep {

namespace {

// The page has room for about this many points in all, and a plot for about that many.
constexpr std::int64_t waveform_points_in_page = 100'000;
constexpr std::int64_t waveform_points_in_plot = 700;
constexpr std::size_t strongest_channels = 3;

double hundredths(double value) { return std::round(100 * value) / 100; }

// The least and greatest value of each of `points` stretches, so that no spike is lost, and a close view of the middle.
Json waveform_json(const Eigen::RowVectorXd& source, std::int64_t points) {
  Json low, high, close;
  const std::int64_t samples = source.size();
  for (std::int64_t point = 0; point < points; ++point) {
    const std::int64_t first = point * samples / points;
    const auto stretch = source.segment(first, (point + 1) * samples / points - first);
    low.push_back(hundredths(stretch.minCoeff<Eigen::PropagateNumbers>()));
    high.push_back(hundredths(stretch.maxCoeff<Eigen::PropagateNumbers>()));
    close.push_back(hundredths(source[(samples - points) / 2 + point]));
  }
  return {{"low", low}, {"high", high}, {"close", close}};
}

Json rounded_variable(const LabelledReader& file, const std::string& name) {
  Json values = Json::array();
  for (const double value : file.read_all<double>(name)) values.push_back(to_digits(value, 4));
  return values;
}

// For each component, the channels in which it has the largest share of the variance.
Json strongest_json(const StoredSeparation& stored) {
  const Eigen::ArrayXXd powers = stored.mixing().transpose().array().square();
  const Eigen::ArrayXd totals = powers.colwise().sum();
  Json lists;
  for (std::int64_t k = 0; k < stored.components; ++k) {
    std::vector<std::pair<double, std::string>> shares;
    for (std::int64_t channel = 0; channel < totals.size(); ++channel) {
      if (totals[channel] > 0)
        shares.emplace_back(to_digits(powers(k, channel) / totals[channel], 3), stored.channels[channel]);
    }
    std::sort(shares.rbegin(), shares.rend());
    shares.resize(std::min(shares.size(), strongest_channels));
    lists.push_back(shares);
  }
  return lists;
}

}  // namespace

Json separation_report(const std::filesystem::path& file) {
  const StoredSeparation stored(file);
  const LabelledReader& reader = stored.file;
  Json data{{"samples", stored.samples}, {"channels", stored.channels.size()}, {"isRoom", stored.is_room()}};
  for (const char* name : {"recording", "ending", "notes", "warnings", "parameters", "build"})
    data[name] = stored.text(name);
  for (const char* name : {"sample_rate", "rank", "tolerance", "converged", "fitted_samples"}) {
    data[name] = reader.number_attribute(whole_file, name).value_or(NAN);
  }
  for (const char* name : {"variance_share", "kurtosis"}) data[name] = rounded_variable(reader, name);
  if (!stored.is_room()) {
    for (const char* name : {"kappa", "stable", "passes", "gradient"}) data[name] = rounded_variable(reader, name);
    if (reader.contains("agreement")) data["agreement"] = rounded_variable(reader, "agreement");
    data["window"] = reader.read_all<std::int64_t>("window");
    data["strongest"] = strongest_json(stored);
  }
  const std::vector<Omission> omissions = stored.omissions();
  const std::int64_t points =
      std::min({stored.samples, waveform_points_in_plot, waveform_points_in_page / stored.components + 1});
  for (int k = 0; k < stored.components; ++k) {
    Eigen::RowVectorXd source = stored.source(k);
    // An outlier would flatten the rest of its waveform.
    for (Eigen::Index i = 0; i < source.size(); ++i) source[i] = omissions[i] == Omission::none ? source[i] : NAN;
    if (stored.is_room()) source *= 10 / source.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
    data["waveforms"].push_back(waveform_json(source, points));
  }
  data["title"] = "Separation of " + data["recording"].get<std::string>();
  return data;
}

}  // namespace icasweep
