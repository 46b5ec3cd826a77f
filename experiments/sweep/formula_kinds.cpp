#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "experiments/sweep/formula.hpp"
#include "experiments/sweep/kinds.hpp"
#include "experiments/text/wording.hpp"

namespace icasweep {
namespace {

// The index to check after this one: every early term, then about 500 in each decade, and the last.
// The solver refuses any bad term that this passes over.
std::int64_t next_checked(std::int64_t index, std::int64_t last) {
  constexpr std::int64_t checked_in_full = 20'000;
  return index < checked_in_full || index == last ? index + 1 : std::min(last, index + index / 200);
}

struct Sequence {
  Formula formula;

  double operator()(std::int64_t index) {
    formula.variables().front() = static_cast<double>(index);
    return formula.evaluate();
  }
};

void check_decay(const Node& node, Sequence& decay, std::string_view variable, std::int64_t last,
                 ParseContext& context) {
  for (std::int64_t index = 1; index <= last;
       index = context.terms_to_check-- > 0 ? index + 1 : next_checked(index, last)) {
    const double term = decay(index);
    if (std::isfinite(term) && term >= 0) continue;
    node.refuse(fmt::format("it gives {} at {} = {}; use a formula that is finite and not negative for {} = 1 to {}",
                            std::isnan(term) ? "no number" : number_text(term), variable, index, variable, last));
  }
}

// Gives the number of kicks that fall within the iterations.
std::int64_t check_kick_times(const Node& node, Sequence& times, std::int64_t iterations) {
  std::int64_t within = 0;
  double previous = 0;
  for (std::int64_t k = 1;;) {
    const double time = std::round(times(k));
    const bool past_end = time > static_cast<double>(iterations);
    if (past_end && k > within + 1) {  // some were passed over, so bisect for the last one
      k = (within + k) / 2;
      continue;
    }
    if (!std::isfinite(time)) node.refuse(fmt::format("it is not finite at k = {}; use a formula that is", k));
    if (k == 1 && time < 1) node.refuse(fmt::format("it gives {} at k = 1; the first kick needs 1 or more", time));
    if (time - previous < static_cast<double>(k - within)) {
      node.refuse(fmt::format("rounded, it gives {} at k = {} and {} at k = {}; use a formula that rises with each k",
                              previous, within, time, k));
    }
    if (past_end) return within;
    within = k;
    previous = time;
    k = next_checked(k, iterations + 1);
  }
}

Schedule make_schedule(const std::string& canonical, const Sequence& sequence) {
  if (canonical == "1") return Schedule::ones();
  if (canonical == "1/k") return Schedule::harmonic();
  if (canonical == "k*(k-1)/2+1") return Schedule::triangular();
  return Schedule(sequence);
}

using SequenceCheck = void (*)(const Node&, Sequence&, ParseContext&);

Choice read_formula(const Node& node, const std::string& variable, SequenceCheck check, ParseContext& context) {
  const std::string text = node.json.is_number() ? number_text(node.json.get<double>()) : formula_text(node, variable);
  const std::string canonical = canonical_formula(text);
  const Schedule& schedule = context.schedules.get(canonical, node, [&] {
    Sequence sequence{node.refuse_on_error([&] { return Formula(text, {variable}); })};
    if (canonical != "1" || variable != "n") check(node, sequence, context);  // the default step_decay needs none
    return make_schedule(canonical, sequence);
  });
  return {schedule, {printable(text), {}, SweepJson(canonical).dump()}};
}

Kind formula_kind(const std::string& variable, SequenceCheck check) {
  return {[=](const Node& node, ParseContext& context) { return read_formula(node, variable, check, context); },
          {{"type", {"string", "number"}}, {"minLength", 1}, {"maxLength", limits::formula_length}}};
}

}  // namespace

Kind step_decay_kind() {
  return formula_kind("n", [](const Node& node, Sequence& decay, ParseContext& context) {
    check_decay(node, decay, "n", context.iterations, context);
  });
}

Kind kick_times_kind() {
  return formula_kind("k", [](const Node& node, Sequence& times, ParseContext& context) {
    context.most_kicks = std::max(context.most_kicks, check_kick_times(node, times, context.iterations));
  });
}

Kind kick_decay_kind() {
  return formula_kind("k", [](const Node& node, Sequence& decay, ParseContext& context) {
    check_decay(node, decay, "k", std::max<std::int64_t>(context.most_kicks, 1), context);
  });
}

}  // namespace icasweep
