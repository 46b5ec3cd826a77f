#include <algorithm>

#include "icasweep/limits.hpp"
#include "solver/separation/fit.hpp"
#include "solver/setup/schedule_readers.hpp"

namespace icasweep::separation {
namespace {

// The step halves after each round of updates that fails to raise J, this many times.
constexpr int annealings = 4;
// A guided kick looks this far ahead of the updates, which teach much less for each sample.
constexpr int look_ahead = 8;

class Search {
 public:
  explicit Search(Fit& fit)
      : fit_(fit),
        solver_(fit.options.solver),
        d_(fit.dimension),
        largest_window_(std::min(fit.all().size, std::max(32'768, 256 * d_))),
        start_(fit.unmixer),
        best_(start_),
        batch_(d_, std::min<std::int64_t>({solver_.batch_size, fit.all().size, limits::batch_values / d_})),
        // Newton steps need some of the iterations too.
        last_update_(fit.effort.updates + (solver_.iterations - fit.effort.iterations()) / 2) {}

  SearchEnd run() {
    while (!walk()) {
      ++fit_.effort.restarts;
      fit_.effort.step_size /= 4;
      fit_.unmixer = start_;
    }
    return {window_size_, near_};
  }

 private:
  // False if W blew up.
  bool walk() {
    std::optional<KickClock> clock;
    if (solver_.kick && solver_.kick->size > 0) clock.emplace(*solver_.kick);
    const std::int64_t round = std::max<std::int64_t>(largest_window_ / batch_.cols(), 200);
    Iteration iteration(solver_, start_.matrix);
    bool over = false;
    double step = fit_.effort.step_size;
    int halvings = 0;
    for (std::int64_t n = 1; fit_.effort.updates < last_update_ && halvings <= annealings; ++n) {
      const auto kick_now = [&] {
        over = kick(*clock, n * batch_.cols());
        clock->advance();
      };
      iteration.kick = clock && clock->time() == n ? std::function<void()>(kick_now) : nullptr;
      if (!iterate(iteration, n, step)) return false;
      if (over) return true;
      if (n % round == 0 && !has_risen()) {
        step /= 2;
        ++halvings;
      }
    }
    has_risen();
    fit_.unmixer = best_;
    return true;
  }

  bool iterate(Iteration& iteration, std::int64_t n, double step) {
    fit_.announce("searching");
    fit_.shuffle.deal(batch_);
    ++fit_.effort.updates;
    iteration.advance_to(n, step / static_cast<double>(batch_.cols()));
    return fit_.kernels->iterate(iteration, fit_.unmixer, batch_);
  }

  // True if the search is over.
  bool kick(const KickClock& clock, std::int64_t samples_seen) {
    const KickOptions& kick = *solver_.kick;
    if (kick.kind != KickKind::guided) {
      ++fit_.effort.kicks;
      fit_.kernels->kick(kick.kind, fit_.unmixer.matrix,
                         kick_noise(kick.noise, d_, {fit_.options.seed}, clock.number()), kick.size * clock.decay());
      return false;
    }
    if (look_ahead * samples_seen < guided_size_) return false;
    const Window& window = fit_.window(guided_size_);
    window_size_ = window.size;
    guided_size_ = std::min(2 * guided_size_, largest_window_);
    ++fit_.effort.kicks;
    // On a short window, outputs that merely fit its noise can seem near too.
    near_ = fit_.kernels->guided_kick(fit_.rule, fit_.unmixer, window) &&
            window.size >= std::min(4 * d_ * d_, largest_window_);
    if (near_) return true;
    // Sources that are not independent never seem near, so the attempts are counted. Wide mixtures need more of them.
    return window.size >= largest_window_ && ++attempts_at_largest_ > d_ / 24;
  }

  // Whether J is clearly above its best so far. The best W is kept either way.
  bool has_risen() {
    const Window& window = fit_.window(largest_window_);
    const auto contrast_of = [&](const Unmixer& unmixer) {
      const Means means = fit_.kernels->means(fit_.rule.score, unmixer, window, false);
      fit_.record(means, window);
      return means.contrast;
    };
    if (!best_contrast_) best_contrast_ = contrast_of(best_);
    window_size_ = window.size;
    const double rise = contrast_of(fit_.unmixer) - *best_contrast_;
    if (rise > 0) {
      best_ = fit_.unmixer;
      *best_contrast_ += rise;
    }
    return rise > 1e-4 * d_;
  }

  Fit& fit_;
  const SolverOptions& solver_;
  int d_;
  int largest_window_;
  Unmixer start_;
  Unmixer best_;
  std::optional<double> best_contrast_;
  Eigen::MatrixXd batch_;
  std::int64_t last_update_;
  int window_size_ = 0;
  bool near_ = false;
  int attempts_at_largest_ = 0;
  // Of the next guided kick. Fourth moments from fewer samples are too noisy to steer by.
  int guided_size_ = std::min(largest_window_, std::max(512, 64 * d_));
};

}  // namespace

SearchEnd search(Fit& fit) { return Search(fit).run(); }

}  // namespace icasweep::separation
