// Carries Eigen's matrices to the kernels and back. Beside a pass or an update, the copies cost nothing.

class TargetKernels final : public WideKernels {
 public:
  TargetKernels(int dimension, int threads, const AlgorithmFacts& algorithm)
      : layout_{dimension},
        threads_(threads),
        memory_(layout_, scratch_rows(dimension, algorithm) + 4 * dimension + 8 +
                             run_needs(algorithm, Score::cubic, dimension).state_rows) {}

  Eigen::MatrixXd second_moments(const double* samples, int count, const Eigen::VectorXd& centre,
                                 const Eigen::VectorXd& scale) override {
    const Wide total = memory_.matrix();
    sum_over_chunks(total, layout_.size, {samples, layout_.size, count}, threads_,
                    [&](Wide sums, PackedSamples chunk, Scratch<WideLayout> scratch) {
                      sum_second_moments(sums, chunk, centre.data(), scale.data(), scratch);
                    });
    return lane_matrix(total, 0) / count;
  }

  void transform(Eigen::MatrixXd& samples, const Eigen::MatrixXd& matrix, const Eigen::VectorXd& centre) override {
    Rows<WideLayout> factor(layout_, matrix.cols());
    as_eigen(factor.matrix(), layout_.size, matrix.cols()) = matrix;
    const bool in_place = samples.rows() == layout_.size;
    Eigen::MatrixXd fewer_rows(layout_.size, in_place ? 0 : samples.cols());
    Eigen::MatrixXd& out = in_place ? samples : fewer_rows;
    const PackedSamples all{samples.data(), static_cast<int>(samples.rows()), static_cast<int>(samples.cols())};
    const Chunks chunks(all.size, layout_.size);
    chunks.for_each(threads_, [&](int chunk) {
      const std::int64_t first = chunks.first(chunk);
      transform_samples(out.col(first).data(), all.slice(first, chunks.size(chunk)), factor.matrix(), centre.data());
    });
    if (!in_place) samples = std::move(fewer_rows);
  }

  Means means(Score score, const Unmixer& unmixer, const Window& window, bool with_curvature) override {
    Scratch<WideLayout> scratch = memory_.scratch();
    const Wide transfer = load(unmixer.matrix, scratch);
    const ChunkedWindow chunked = load(window, with_curvature, scratch);
    const OutputMoments<WideLayout> moments(scratch);
    take_means(moments, score, transfer, chunked, scratch);
    auto state = as_eigen(moments.signs.state, layout_.size, SignEstimate<WideLayout>::rows);
    Means means;
    means.better_signs = unmixer.signs();
    if (score == Score::extended) {
      moments.note_evidence();
      moments.choose_signs();
      means.better_signs = state.col(3);
      state.col(3) = unmixer.signs();
      moments.extend();
    }
    means.contrast = first_lane(moments.contrast(scratch));
    means.covariance = lane_matrix(moments.covariance, 0);
    means.correlation = lane_matrix(moments.gradient, 0);
    if (with_curvature) means.curvature = lane_matrix(moments.curvature, 0);
    means.slope = as_eigen(moments.slope, layout_.size, 1);
    return means;
  }

  bool iterate(const Iteration& iteration, Unmixer& unmixer, const Eigen::MatrixXd& batch) override {
    const auto size = static_cast<int>(batch.cols());
    if (size > batch_capacity_) batch_ = Rows<WideLayout>(layout_, batch_capacity_ = size);
    as_eigen(batch_.matrix(), layout_.size, size) = batch;
    samples_seen_ += size;
    Scratch<WideLayout> scratch = memory_.scratch();
    RunState<WideLayout> run{};
    load(run, unmixer, iteration.constants.max_norm, scratch);
    run.rate = splat(iteration.constants.rate);
    run.size_limit = splat(iteration.size_limit);
    ICA_FOR(number, most_constants) run.constants[number] = splat(iteration.constants.of_algorithm[number]);
    WorkingGroup<WideLayout> group{iteration.kick ? iteration.number : 0, run};
    OutsideEvents events(*this, iteration, unmixer);
    built_in_update(iteration.form, layout_)({{iteration.number, splat(0)},
                                              &group,
                                              &group + 1,
                                              batch_.matrix().data,
                                              size,
                                              iteration.form.rule,
                                              scratch,
                                              &events});
    store(group.run, unmixer);
    return !events.diverged;
  }

  void kick(KickKind kind, Eigen::MatrixXd& unmixing, const Eigen::MatrixXd& noise, double size) override {
    Scratch<WideLayout> scratch = memory_.scratch();
    const Wide transfer = load(unmixing, scratch);
    const Wide wide_noise = load(noise, scratch);
    const Wide mixing = identity(scratch);
    random_kick(kind, transfer, mixing, wide_noise, splat(size), scratch);
    store(transfer, unmixing);
  }

  bool guided_kick(Rule rule, Unmixer& unmixer, const Window& window) override {
    Scratch<WideLayout> scratch = memory_.scratch();
    const Wide transfer = load(unmixer.matrix, scratch);
    const SignEstimate<WideLayout> signs{load(unmixer.sign_state, scratch)};
    const ChunkedWindow chunked = load(window, true, scratch);
    Real passes = splat(0);
    const Mask near = HWY_NAMESPACE::guided_kick(rule, transfer, signs, chunked, {.samples = window.size, .full = true},
                                                 splat(0) < splat(1), passes, scratch);
    store(transfer, unmixer.matrix);
    store(signs.state, unmixer.sign_state);
    return all_of(near);
  }

 private:
  struct OutsideEvents final : GroupEvents<WideLayout> {
    OutsideEvents(TargetKernels& of_kernels, const Iteration& of_iteration, Unmixer& of_unmixer)
        : kernels(of_kernels), iteration(of_iteration), unmixer(of_unmixer) {}

    // A kick is made outside, by calls that use the same memory.
    void kick(WorkingGroup<WideLayout>& group) override {
      store(group.run, unmixer);
      iteration.kick();
      Scratch<WideLayout> scratch = kernels.memory_.scratch();
      kernels.load(group.run, unmixer, iteration.constants.max_norm, scratch);
    }
    void may_have_diverged(WorkingGroup<WideLayout>& group) override { diverged = all_of(has_diverged(group.run)); }

    TargetKernels& kernels;
    const Iteration& iteration;
    Unmixer& unmixer;
    bool diverged = false;
  };

  void load(RunState<WideLayout>& run, const Unmixer& unmixer, double max_norm, Scratch<WideLayout>& scratch) const {
    run.transfer = load(unmixer.matrix, scratch);
    run.signs = {load(unmixer.sign_state, scratch)};
    run.state = load(unmixer.algorithm_state, scratch);
    run.mixing = run.inverse_mixing = identity(scratch);
    run.max_norm = splat(max_norm);
    run.bounded = max_norm != never;
  }

  static void store(const RunState<WideLayout>& run, Unmixer& unmixer) {
    store(run.transfer, unmixer.matrix);
    store(run.signs.state, unmixer.sign_state);
    store(run.state, unmixer.algorithm_state);
  }

  Wide load(const Eigen::MatrixXd& matrix, Scratch<WideLayout>& scratch) const {
    const auto rows = static_cast<int>(matrix.cols());
    const Wide loaded = scratch.rows(rows);
    ICA_FOR(r, rows) loaded(r, layout_.width() - 1) = splat(0);
    as_eigen(loaded, layout_.size, rows) = matrix;
    return loaded;
  }
  ChunkedWindow load(const Window& window, bool with_curvature, Scratch<WideLayout>& scratch) {
    return {{window.samples, layout_.size, window.size},
            load(window.covariance, scratch),
            with_curvature,
            precision,
            threads_,
            &samples_seen_};
  }
  static void store(Wide loaded, Eigen::MatrixXd& matrix) { matrix = as_eigen(loaded, matrix.rows(), matrix.cols()); }

  // The samples are the observations themselves, so what the kernels call V is W.
  static Wide identity(Scratch<WideLayout>& scratch) {
    const Wide matrix = scratch.square();
    set_diagonal(matrix, splat(1));
    return matrix;
  }

  WideLayout layout_;
  int threads_;
  Rows<WideLayout> memory_;
  int batch_capacity_ = 0;
  Rows<WideLayout> batch_{layout_, 0};
};
