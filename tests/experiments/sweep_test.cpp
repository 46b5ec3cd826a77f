#include "experiments/sweep/sweep.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "experiments/sweep/formula.hpp"
#include "experiments/sweep/kinds.hpp"
#include "experiments/sweep/ranges.hpp"
#include "icasweep/error.hpp"
#include "tests/support/catch.hpp"

namespace icasweep {
namespace {

Sweep sweep_with(const std::vector<std::string>& overrides) {
  return parse_sweep(R"({"fixed": {"mixing": [[1, 1], [-1, 1]]}})", "sweep", overrides);
}

// The places of a sweep of one cell.
constexpr Place unperturbed = 0;
constexpr Place perturbed = 1;

RunKey key_with(const std::string& assignment, Place place = perturbed) {
  return sweep_with({assignment}).run_key(place);
}

double formula_at(const std::string& text, double n) {
  Formula formula(text, {"n"});
  formula.variables()[0] = n;
  return formula.evaluate();
}

TEST_CASE("a sweep that gives only the mixing has the solver's own defaults") {
  const Sweep sweep = sweep_with({});
  const Run run = sweep.run(perturbed);
  const Run plain;
  const KickOptions kick;
  CHECK(sweep.seed() == 1);
  CHECK(sweep.trials() == 1000);
  CHECK(sweep.cell_count() == 1);
  CHECK(run.problem.source_kurtosis == plain.problem.source_kurtosis);
  CHECK(run.problem.source_variance == plain.problem.source_variance);
  CHECK(run.options.step_size == plain.options.step_size);
  CHECK(run.options.step_decay == plain.options.step_decay);
  CHECK(run.options.batch_size == plain.options.batch_size);
  CHECK(run.options.iterations == plain.options.iterations);
  CHECK(run.options.score == plain.options.score);
  CHECK(run.options.initial == plain.options.initial);
  CHECK_FALSE((run.options.whiteness || run.options.max_norm || run.options.threshold));
  CHECK((run.options.kick->kind == kick.kind && run.options.kick->noise == kick.noise));
  CHECK((run.options.kick->size == kick.size && run.options.kick->decay == kick.decay));
  CHECK(run.options.kick->times == kick.times);
  CHECK_FALSE(sweep.run(unperturbed).options.kick);
}

TEST_CASE("each parameter reaches the run and its key") {
  const std::vector<std::string> shared{
      "mixing=[[1,2],[3,4]]", "fixed.source_kurtosis=[3,0]", "source_variance=2", "step_size=0.5",     "step_decay=1/n",
      "batch_size=1e2",       "nonlinearity=tanh",           "whiteness=true",    "initial=whitening", "max_norm=7"};
  const std::vector<std::string> kicks{"kick=rotation", "kick_noise=sign", "kick_size=3", "kick_times=10*k",
                                       "kick_decay=k^-0.5"};
  std::set<RunKey> keys{key_with("seed=1")};
  for (const auto& assignment : shared) CHECK(key_with(assignment, unperturbed) != key_with("seed=1", unperturbed));
  for (const auto& assignment : kicks) CHECK(key_with(assignment, unperturbed) == key_with("seed=1", unperturbed));
  std::vector<std::string> all = shared;
  all.insert(all.end(), kicks.begin(), kicks.end());
  all.insert(all.end(), {"algorithm=momentum", "iterations=7", "threshold=0.25", "precision=double"});
  for (const auto& assignment : all) keys.insert(key_with(assignment));
  CHECK(keys.size() == all.size() + 1);
  CHECK(sweep_with({}).fixed_settings().size() == all.size());

  all.emplace_back("momentum=0.25");
  const auto [problem, options] = parse_sweep(sweep_with(all).resolved_json()).run(perturbed);
  CHECK(std::get<Eigen::MatrixXd>(problem.mixing)(0, 1) == 2);
  CHECK(problem.source_kurtosis == std::vector<double>{3, 0});
  CHECK(problem.variance_of(1) == 2);
  CHECK((options.step_size == 0.5 && options.step_decay(4) == 0.25 && options.batch_size == 100));
  CHECK((options.score == Score::tanh && options.whiteness && std::get<Start>(options.initial) == Start::whitening));
  CHECK((options.algorithm == "momentum" && options.iterations == 7));
  CHECK((options.max_norm == 7 && options.threshold == 0.25));
  CHECK((options.kick->kind == KickKind::rotation && options.kick->noise == KickNoise::sign));
  CHECK((options.kick->size == 3 && options.kick->times(4) == 40 && options.kick->decay(4) == 0.5));
}

TEST_CASE("spelling and names do not change a run's key") {
  for (const std::string same :
       {"kick_size=1.0", "batch_size=1e1", "fixed.source_kurtosis=[-1.2,-1.20]", "step_decay=1.0", "max_norm=null",
        "kick_decay= 1.0 / k", R"(mixing={"name":"A","matrix":[[1.0,1],[-1,1e0]]})", "grid.step_size=[1e-3]",
        R"(step_size={"name":"slow","value":0.001})", R"(grid.z={"zip":{"kick":["additive"]}})"}) {
    CAPTURE(same);
    CHECK(key_with(same) == key_with("seed=1"));
  }
  CHECK(key_with("kick_size=-0.0") == key_with("kick_size=0"));
}

TEST_CASE("cells are numbered in row-major order, in the file's order of axes") {
  const Sweep sweep =
      sweep_with({"kick_size=[1,2]", R"(grid.z={"zip":{"step_decay":["1/n","1","1 / n"],"batch_size":[4,5,6]}})"});
  REQUIRE(sweep.cell_count() == 6);

  CHECK(sweep.run(sweep.place(4, 1)).options.batch_size == 5);
  CHECK(sweep.run(sweep.place(4, 1)).options.kick->size == 2);
  CHECK(sweep.run(sweep.place(0, 1)).options.step_decay == sweep.run(sweep.place(5, 0)).options.step_decay);
  CHECK(sweep.describe_cell(4) == "kick_size=2, z=1, 5, step_decay=1, batch_size=5");
}

TEST_CASE("a rotation is anticlockwise, and exact at right angles") {
  const Run run = sweep_with({R"(mixing={"rotation":90})"}).run(unperturbed);
  CHECK(std::get<Eigen::MatrixXd>(run.problem.mixing) == Eigen::MatrixXd{{0, -1}, {1, 0}});
}

TEST_CASE("ranges give the decimals that a user would type") {
  CHECK(linspace(0.1, 0.3, 3) == std::vector{0.1, 0.2, 0.3});
  CHECK(linspace(0.3, -0.1, 5) == std::vector{0.3, 0.2, 0.1, 0.0, -0.1});
  CHECK(linspace(0, 1, 4) == std::vector{0.0, 1.0 / 3, 2.0 / 3, 1.0});
  CHECK(geomspace(1e-4, 1e-1, 4) == std::vector{1e-4, 1e-3, 1e-2, 1e-1});
  CHECK(geomspace(-2, -0.5, 3) == std::vector{-2.0, -1.0, -0.5});
  CHECK(geomspace(1, 2, 3)[1] == std::sqrt(2.0));
  CHECK(geomspace(3, 7, 1) == std::vector{3.0});
  const std::vector<double> hundredths = linspace(-2, 3, 501);
  for (int i = 0; i <= 500; ++i) REQUIRE(hundredths[i] == (i - 200) / 100.0);
  const std::vector<double> coarse = geomspace(3e-5, 0.7, 12);
  const std::vector<double> fine = geomspace(0.7, 3e-5, 34);
  for (int i = 0; i < 12; ++i) CHECK(coarse[i] == fine[33 - 3 * i]);
}

TEST_CASE("formulas follow the usual rules of arithmetic") {
  const std::vector<std::pair<std::string, double>> at_four{{"1/(1+n/1000)", 1 / 1.004},
                                                            {"n^-0.5", 0.5},
                                                            {"-n^2", -16},
                                                            {"-2^2", -4},
                                                            {"2^3^2", 512},
                                                            {"2**-n*3", 0.1875},
                                                            {"10-n-1", 5},
                                                            {"24/n/2", 3},
                                                            {"n<5 ? 1 : 0.1", 1},
                                                            {"n<2 ? 1 : n<3 ? 2 : 3", 3},
                                                            {"min(1,2/n)", 0.5},
                                                            {"max(n,-n)", 4},
                                                            {"n>=4 || n!=4 && 0", 1},
                                                            {"n==2+2", 1},
                                                            {"n<-1", 0},
                                                            {"mod(-1,n)", 3},
                                                            {"log2(n*2)", 3},
                                                            {"floor(log10(250*n))", 3},
                                                            {"cos(pi*n/4)", -1},
                                                            {"round(2.5)+ceil(.1)", 4},
                                                            {"1e-3*n", 0.004}};
  for (const auto& [text, value] : at_four) {
    CAPTURE(text);
    CHECK(formula_at(text, 4) == value);
  }
  // A few units in the last place.
  CHECK(formula_at("exp(-n/7)*log(n)*n^0.3", 4) ==
        Approx(std::exp(-4.0 / 7) * std::log(4) * std::pow(4, 0.3)).epsilon(1e-14));
  for (const std::string wrong : {"1 2", "0,5", "n=3", "2n", "(n", "n+", "'n'", "n²", "tanh(n)", " ", "n?1"}) {
    CAPTURE(wrong);
    CHECK_THROWS_AS(formula_at(wrong, 4), InputError);
  }
}

TEST_CASE("a kick's size is checked only as far as there are kicks") {
  CHECK_NOTHROW(sweep_with({"kick_decay=sqrt(200-k)"}));  // kick 200 follows update 19901
  CHECK_THROWS_AS(sweep_with({"kick_decay=sqrt(199-k)"}), InputError);
  CHECK_NOTHROW(sweep_with({"iterations=2e9", "kick_times=1000*k", "kick_decay=2e6-k"}));
  CHECK_THROWS_AS(sweep_with({"iterations=2e9", "kick_times=1000*k", "kick_decay=2e6-1-k"}), InputError);
}

TEST_CASE("exclusions agree with the same test made in C++") {
  const Sweep sweep = sweep_with(
      {"batch_size=[1,10,100]", R"(kick=["additive","guided"])", "max_norm=[null,2]",
       R"(mixing=[{"rotation":10},{"name":"wide","random":{"dimension":3}}])",
       R"(exclude=["batch_size*dimension > 250", "kick != 'guided' && max_norm < 5", "mixing=='wide' && batch_size==1"])"});
  for (std::int64_t cell = 0; cell < sweep.cell_count(); ++cell) {
    const auto [problem, options] = sweep.run(sweep.place(cell, 1));
    CHECK(sweep.excluded(cell) == ((problem.dimension() == 3 && options.batch_size != 10) ||
                                   (options.kick->kind == KickKind::additive && options.max_norm)));
  }
}

TEST_CASE("default traces are log-spaced, and shrink for a large sweep") {
  const TraceOptions usual = sweep_with({}).trace_options();
  CHECK((usual.ici_trials == 100 && usual.unmixing_trials == 3));
  REQUIRE(usual.checkpoints.size() == 80);
  for (const int iterations : {1, 2, 3, 79, 80, 500, 2'000'000'000}) {
    const auto checkpoints = sweep_with({fmt::format("iterations={}", iterations)}).trace_options().checkpoints;
    CHECK(std::ssize(checkpoints) == std::min(79, iterations) + 1);
    CHECK((checkpoints.front() == 0 && checkpoints.back() == iterations));
    CHECK(std::adjacent_find(checkpoints.begin(), checkpoints.end(), std::greater_equal()) == checkpoints.end());
  }
  CHECK(sweep_with({"iterations=1000", "record.checkpoints=5"}).trace_options().checkpoints ==
        std::vector<std::int64_t>{0, 1, 10, 100, 1000});

  const Sweep large = sweep_with({R"(step_size={"linspace":[1,2,10000]})"});
  CHECK(
      (large.trace_options().ici_trials == 23 && large.trace_options().unmixing_trials == 1));  // 6.4 MB of ICI a trial
  const Sweep kept = sweep_with({"record.ici_trials=7", R"(record.defaults={"ici_trials":50,"unmixing_trials":2})"});
  CHECK((kept.trace_options().ici_trials == 7 && kept.trace_options().unmixing_trials == 2));
  CHECK((kept.record_gives("ici_trials") && !kept.record_gives("unmixing_trials")));
  CHECK(sweep_with({"iterations=2", "trials=9", "record=all"}).trace_options() == TraceOptions{{0, 1, 2}, 9, 9});
  CHECK(sweep_with({"record=none"}).trace_options() == TraceOptions{usual.checkpoints, 0, 0});
}

TEST_CASE("a matrix file is read as programs and people save it") {
  const std::vector<std::vector<double>> matrix{{1, -0.5}, {250, 4}};
  for (const std::string text :
       {"1,-0.5\n250,4", "\uFEFF1;-0,5\r\n250;4\r\n;\r\n", "  1   -5e-1\n\n +250 4.0\n", "1\t-0,5\t\r250\t4\t\r",
        "# saved\n1 -0.5\n250 4\n", "Mixing, take 2\n\ns1,s2\n1,-0.5\n250,4\n", ",0,1\n0,1,-0.5\n1,250,4\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1,-0.5\n\"2\",250,4\n", "mic,a,b\nleft,1,-0.5\nright,250,4\n",
        "\"1\",\"-0,5\"\n\"250\",\"4\"\n", "1 −0.5;\n250 4;\n", ",1,-0.5\n,250,4\n", "1 -0,5\n250 4",
        "Room\nby me\nVersion 2\n1\t-0,5\n250\t4\n# end 1",
        "# a 1\n# b 2\n# c 3\n# d 4\nRoom, left, take 2\n1,-0.5\n250,4", "1,-0.500\n250.000,4"}) {
    CAPTURE(text);
    CHECK(parse_matrix_text(text) == matrix);
  }
  for (const std::string text :
       {"", "a,b", "1,2\n3", "1,2\n3,x", "1,2\n3,nan", "1,2,3\n4,5,6", "1,,2\n3,4,5\n6,7,8", "1,250\t2\n3\t4",
        "1.250;0,5\n3;4", "1,2\n3,4\ntotal,6", ",2,3\n4,5,6\n7,8,0", ",0,1\n4,5,6\n7,8,0"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_matrix_text(text), InputError);
  }
}

TEST_CASE("a matrix's rows and columns are data even if they count") {
  CHECK(parse_matrix_text("1,2\n2,1.125") == std::vector<std::vector<double>>{{1, 2}, {2, 1.125}});
  CHECK(parse_matrix_text(",1,2\n,3,4") == std::vector<std::vector<double>>{{1, 2}, {3, 4}});
  std::string text;
  for (int entry = 0; entry < 144; ++entry) text += std::to_string(entry) + (entry % 12 == 11 ? "\n" : ",");
  const std::vector<std::vector<double>> rows = parse_matrix_text(text);
  CHECK((rows.size() == 12 && rows[0][0] == 0 && rows[11][0] == 132));
}

}  // namespace
}  // namespace icasweep
