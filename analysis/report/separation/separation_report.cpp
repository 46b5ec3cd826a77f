#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <charconv>
#include <numeric>

#include "analysis/report/page.hpp"
#include "analysis/report/separation/spectrum.hpp"
#include "analysis/report/separation/waveform.hpp"
#include "experiments/separations/stored_separation.hpp"
#include "icasweep/error.hpp"

namespace icasweep {

namespace {

// Of all the components together.
constexpr std::int64_t waveform_points_in_page = 5'000'000;
constexpr std::int64_t weights_in_page = 100'000;
constexpr std::size_t strongest_channels = 3;

struct SampleRange {
  std::int64_t first = 0, end = 0;

  std::int64_t size() const { return end - first; }
};

// The samples that meet conditions such as time>=60. Without a sample rate, time is counted in samples.
SampleRange chosen_samples(const StoredSeparation& stored, const SummaryOptions& options) {
  if (!options.measure.empty()) throw InputError("a separation has no cells for --measure to work on");
  const double rate = stored.file.number_attribute(whole_file, "sample_rate").value_or(1);
  const auto samples = static_cast<double>(stored.samples);
  SampleRange range{0, stored.samples};
  for (const std::string& text : options.where) {
    const std::string condition = boost::erase_all_copy(text, " ");
    const bool is_start = condition.starts_with("time>"), is_inclusive = condition.find('=') == 5;
    const std::string number = is_start || condition.starts_with("time<") ? condition.substr(is_inclusive ? 6 : 5) : "";
    double time = NAN;
    if (std::from_chars(number.data(), number.data() + number.size(), time).ptr != number.data() + number.size() ||
        !std::isfinite(time))
      throw InputError("--where " + text + ": a separation has no cells; choose a time, as in 'time>=60' or 'time<90'");
    const double sample = time * rate;
    const auto edge = static_cast<std::int64_t>(
        std::clamp(is_start == is_inclusive ? std::ceil(sample) : std::floor(sample) + 1, 0.0, samples));
    range = {std::max(range.first, is_start ? edge : 0), std::min(range.end, is_start ? stored.samples : edge)};
    if (range.size() < 2)
      throw InputError(fmt::format("--where {}: too little is left; time runs from 0 to {:g}", text, samples / rate));
  }
  return range;
}

Json printed_variable(const LabelledReader& file, const std::string& name) {
  Json values = Json::array();
  for (const double value : file.read_all<double>(name)) values.push_back(printed(value));
  return values;
}

// How loud a component of a room is at each microphone, against the reference. `power` is its spectrum there.
Eigen::VectorXd room_gains(const StoredSeparation& stored, int component, const Eigen::ArrayXd& power) {
  const auto real = stored.file.read_all<double>("unmixing_real");
  const auto imaginary = stored.file.read_all<double>("unmixing_imaginary");
  const auto component_of = stored.file.read_all<double>("component_of");
  const Eigen::Index d = std::ssize(component_of), bins = std::ssize(real) / (d * d);
  const Eigen::VectorXd its_outputs = (Eigen::ArrayXd::Map(component_of.data(), d) == component + 1).cast<double>();
  Eigen::VectorXd heard = Eigen::VectorXd::Zero(d);
  Eigen::MatrixXd unmixing(2 * d, 2 * d);  // the complex matrix, as a real one
  for (Eigen::Index bin = 1; bin < bins; ++bin) {
    const auto part = [&](const std::vector<double>& all) { return Eigen::MatrixXd::Map(&all[bin * d * d], d, d); };
    unmixing << part(real).transpose(), -part(imaginary).transpose(), part(imaginary).transpose(),
        part(real).transpose();
    const Eigen::MatrixXd squares = unmixing.inverse().cwiseAbs2();
    const Eigen::VectorXd shares = (squares.topLeftCorner(d, d) + squares.bottomLeftCorner(d, d)) * its_outputs;
    const Eigen::Index first = bin * (power.size() - 1) / (bins - 1);
    const Eigen::Index count = std::max<Eigen::Index>(1, (power.size() - 1) / (bins - 1));
    const double weight = power.segment(first - count / 2, std::min(count, power.size() - first)).sum();
    if (shares.allFinite() && shares.sum() > 0)
      heard += weight * shares / std::max(shares[stored.reference()], 1e-3 * shares.sum());
  }
  return (heard / heard[stored.reference()]).cwiseSqrt();
}

// A component's weights, on as many channels as there is room for: first those that it has the largest share of.
Json weights_json(const Eigen::VectorXd& weights, const Eigen::VectorXd& deviations, std::size_t most) {
  const Eigen::ArrayXd shares = (deviations.array() > 0).select(weights.array() / deviations.array(), 0).square();
  std::vector<int> channels(weights.size());
  std::iota(channels.begin(), channels.end(), 0);
  std::ranges::stable_sort(channels, std::greater(), [&](int channel) { return shares[channel]; });
  channels.resize(std::min(channels.size(), most));
  Json json{{"channels", channels}, {"largestShares", Json::array()}};
  for (const int channel : channels) {
    json["values"].push_back(printed(weights[channel]));
    if (json["largestShares"].size() < strongest_channels && shares[channel] > 0)
      json["largestShares"].push_back(printed(shares[channel]));
  }
  return json;
}

// Samples that the fit left out are shown, but an outlier may not take the precision of its neighbours.
Eigen::ArrayXd within_reach(const Eigen::ArrayXd& source, const Eigen::ArrayXd& fitted) {
  const double low = fitted.minCoeff<Eigen::PropagateNumbers>(), high = fitted.maxCoeff<Eigen::PropagateNumbers>();
  const double reach = high > low ? high - low : 1e30, centre = high > low ? (low + high) / 2 : 0;
  return source.isFinite().select(source.max(centre - 2 * reach).min(centre + 2 * reach), NAN);
}

// Adds each component's waveform, spectrum and weights.
void add_components(Json& data, const StoredSeparation& stored, SampleRange range) {
  const std::vector<Omission> omissions = stored.omissions();
  const Eigen::ArrayXd left_out = Eigen::ArrayXd::NullaryExpr(
      range.size(), [&](Eigen::Index at) { return omissions[range.first + at] == Omission::none ? 0.0 : 1.0; });
  const std::int64_t stride = ((stored.components + 1) * range.size() - 1) / waveform_points_in_page + 1;
  data.update({{"first", range.first}, {"end", range.end}, {"stride", stride}});
  data["leftOut"] = left_out.any() ? Json(packed_waveform(left_out, stride)) : Json();

  SpectrumEstimator estimator(range.size(), stored.components);
  data["frequencies"] = estimator.band_frequencies();
  const Eigen::MatrixXd mixing = stored.is_room() ? Eigen::MatrixXd() : stored.mixing();
  const Eigen::VectorXd deviations =
      stored.is_room() ? Eigen::VectorXd::Ones(std::ssize(stored.channels)).eval() : mixing.rowwise().norm().eval();
  for (const double deviation : deviations) data["deviations"].push_back(drawn(deviation, 4));
  Eigen::ArrayXd source(range.size());
  for (int k = 0; k < stored.components; ++k) {
    stored.file.read<double>("sources", std::span(source.data(), source.size()), k * stored.samples + range.first);
    const Eigen::ArrayXd fitted = (left_out == 0 && source.isFinite()).select(source, NAN);
    const Eigen::ArrayXd power = estimator.power(fitted), bands = estimator.in_bands(power);
    Json decibels;
    for (const double band : bands) decibels.push_back(drawn(10 * std::log10(band / bands.maxCoeff())));
    const Eigen::VectorXd weights = stored.is_room() ? room_gains(stored, k, power) : mixing.col(k).eval();
    data["components"].push_back({{"waveform", packed_waveform(within_reach(source, fitted), stride)},
                                  {"spectrum", std::move(decibels)},
                                  {"weights", weights_json(weights, deviations, weights_in_page / stored.components)}});
  }
}

}  // namespace

Json separation_report(const std::filesystem::path& file, const SummaryOptions& options) {
  const StoredSeparation stored(file);
  const LabelledReader& reader = stored.file;
  Json data{{"title", "Separation of " + stored.text("recording")},
            {"samples", stored.samples},
            {"channels", stored.channels},
            {"units", reader.contains("unit") ? reader.read_strings("unit") : std::vector<std::string>()},
            {"isRoom", stored.is_room()}};
  for (const char* name : {"ending", "notes", "warnings", "parameters", "build", "reference_channel"})
    data[name] = stored.text(name);
  for (const char* name : {"sample_rate", "rank", "tolerance", "converged", "fitted_samples"}) {
    data[name] = reader.number_attribute(whole_file, name).value_or(NAN);
  }
  for (const char* name :
       {"variance_share", "kurtosis", "kappa", "stable", "passes", "gradient", "window", "agreement"}) {
    if (reader.contains(name)) data[name] = printed_variable(reader, name);
  }
  add_components(data, stored, chosen_samples(stored, options));
  return data;
}

}  // namespace icasweep
