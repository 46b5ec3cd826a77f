// Does to a pack's groups what happens only now and then: kicks them, and retires the lanes that diverge.
template <class Layout>
class Kicker {
 public:
  Kicker(Job& job, Layout layout, TrialRange trials, Recorder<Layout>& recorder)
      : job_(job),
        layout_(layout),
        trials_(trials),
        recorder_(recorder),
        scratch_(layout, job.family.precision == Precision::full ? job.needs.scratch_rows : scratch_rows(layout.size)),
        noise_(layout, 2 * layout.size) {}

  ICA_ROUTINE void kick(Group<Layout>& group, std::int64_t iteration) {
    for_due_kicks(group, iteration, [&](KickedLanes& kicked) {
      const Real size = kicked.size * splat(kicked.clock.decay());
      if (kicked.options->kind == KickKind::guided) return guide(group, kicked, opposite(size == splat(0)));
      random_kick(kicked.options->kind, group.run.transfer, group.run.mixing,
                  noise(part_of(group), kicked.options->noise, kicked.clock.number()), size, scratch_.scratch());
    });
  }

  // `make` changes the group's V.
  template <class Make>
  ICA_KERNEL void for_due_kicks(Group<Layout>& group, std::int64_t iteration, Make make) {
    group.next_kick = std::numeric_limits<std::int64_t>::max();
    for (KickedLanes& kicked : group.kicked) {
      if (kicked.clock.time() == iteration) {
        recorder_.before_kick(group);
        make(kicked);
        recorder_.after_kick(group, kicked.clock.number());
        kicked.clock.advance();
      }
      group.next_kick = std::min(group.next_kick, kicked.clock.time());
    }
  }

  ICA_ROUTINE void retire_diverged(Group<Layout>& group, std::int64_t iteration) {
    Real diverged = choose(has_diverged(group.run), splat(1), splat(0));
    for (int l = 0; l < group.capacity; ++l) {
      if (lane(diverged, l) == 0) continue;
      if (group.members[l].running) recorder_.show(group, iteration, true);
      group.idle(l, job_.needs.state_rows);
    }
  }

  Scratch<Layout> scratch() { return scratch_.scratch(); }

 private:
  int part_of(const Group<Layout>& group) const { return group.members[0].trial - trials_.first < lanes ? 0 : 1; }

  ICA_ROUTINE void guide(Group<Layout>& group, KickedLanes& kicked, Mask wanted) {
    const GuidedAttempt attempt = kicked.pace.next(kicked.clock.time() * job_.family.batch_size, layout_.size);
    if (attempt.samples == 0 || !any_of(wanted)) return;
    const int part = part_of(group);
    auto& window = windows_[part];
    if (!window) window.emplace(layout_, job_, trial_part(trials_, part), job_.window_memory[part]);
    Real passes = splat(0);
    const Mask finished = guided_kick(job_.form().rule, group.run.transfer, group.run.signs,
                                      window->first(attempt.samples), attempt, wanted, passes, scratch_.scratch());
    group.rereadings.push_back({passes * splat(attempt.samples), static_cast<double>(kicked.clock.time())});
    kicked.size = choose(finished, splat(0), kicked.size);
  }

  // Neighbouring groups mostly want the same χ_k.
  Matrix<Layout> noise(int part, KickNoise law, std::int64_t number) {
    const Matrix<Layout> drawn = noise_.matrix().from_row(part * layout_.size);
    if (std::pair(law, number) != noise_drawn_[part]) {
      const QuantileTable gaussian = law == KickNoise::gaussian ? gaussian_table() : QuantileTable{};
      draw_noise(drawn, law, gaussian, {job_.seed, Purpose::kicks}, TrialLanes<Layout>(trial_part(trials_, part)).trial,
                 number);
      noise_drawn_[part] = {law, number};
    }
    return drawn;
  }

  Job& job_;
  Layout layout_;
  TrialRange trials_;
  Recorder<Layout>& recorder_;
  std::optional<SampleWindow<Layout>> windows_[2];
  Rows<Layout> scratch_, noise_;
  std::pair<KickNoise, std::int64_t> noise_drawn_[2]{};
};
