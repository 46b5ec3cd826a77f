// Stands in for the Updater where the mixture is convolutive. A group is then one run, and a pack one trial.
//
// Each run has V_f = W_f A_f for every bin, and makes the updates of independent vector analysis on those. What the
// pack knows as the run's V is P, the root of the bins' mean shares, so it is judged and recorded like any other.
class VectorAnalysis {
  using Kept = precise::Group<precise::WideLayout>;
  static constexpr int in_group = precise::bin_group / lanes;

 public:
  VectorAnalysis(Job& job, TrialRange trial, std::size_t groups, precise::Kicker<precise::WideLayout>& kicker,
                 StepDecays& decays, std::span<precise::Turn<precise::WideLayout>> /*turns*/)
      : job_(job),
        d_(job.dimension),
        bins_(job.family.convolutive->bins),
        kicker_(kicker),
        decays_(decays),
        mixing_(d_ * d_, bins_),
        vectors_(mixing_.padded_bins() / lanes),
        sources_(job, trial, mixing_.padded_bins()),
        bin_kicker_(job, trial.first, mixing_),
        transfers_(groups, precise::BinArray(d_ * d_, bins_)),
        gradients_({1}, static_cast<std::int64_t>(groups) * 2 * d_ * d_ * vectors_),
        samples_({1}, 2 * slice_size * d_ * vectors_),
        outputs_({1}, 2 * slice_size * d_ * vectors_),
        sums_({1}, slice_size * d_ * in_group) {
    const std::vector<Eigen::MatrixXcd> matrices = mixing_matrices(*job.family.convolutive, {job.seed, trial.first});
    ICA_FOR(entry, d_ * d_) {
      ICA_FOR(bin, bins_) {
        mixing_.numbers(entry, 0)[bin] = matrices[bin](entry / d_, entry % d_).real();
        mixing_.numbers(entry, 1)[bin] = matrices[bin](entry / d_, entry % d_).imag();
      }
    }
  }

  // The groups come with their first W, which every bin takes.
  void start(std::span<Kept* const> groups) {
    first_ = groups.front();
    for (Kept* group : groups) {
      const Eigen::MatrixXd unmixing = precise::lane_matrix(group->run.transfer, 0);
      ICA_FOR(entry, d_ * d_) {
        ICA_FOR(number, 2 * mixing_.padded_bins()) {
          ICA_FOR(k, d_)
            transfer_of(*group).numbers(entry, 0)[number] +=
                unmixing(entry / d_, k) * mixing_.numbers(k * d_ + entry % d_, 0)[number];
        }
      }
      show_shares(*group, d_);
    }
  }

  std::int64_t advance(std::span<Kept* const> live, std::int64_t start, std::int64_t last) {
    for (std::int64_t iteration = start + 1; iteration <= last; ++iteration) {
      d_ == 2   ? iterate(Fixed<2>(), live, iteration)
      : d_ == 3 ? iterate(Fixed<3>(), live, iteration)
                : iterate(d_, live, iteration);
    }
    return last;
  }

 private:
  using Vectors = Rows<LaneLayout<int>>;

  template <class Size>
  ICA_ROUTINE void iterate(Size d, std::span<Kept* const> live, std::int64_t iteration) {
    const double* const decays = decays_.at(iteration, job_.family.iterations);
    const std::int64_t batch = job_.family.batch_size;
    for (std::int64_t done = 0; done < batch; done += slice_size) {
      const auto count = static_cast<int>(std::min<std::int64_t>(slice_size, batch - done));
      draw(count);
      for (Kept* group : live) {
        if (group->running > 0) add_gradient(d, *group, count, done == 0);
      }
    }
    for (Kept* group : live) {
      if (group->running == 0) continue;
      step(d, *group, precise::first_lane(group->decayed_rate(decays)));
      if (group->next_kick == iteration) kick(*group, iteration);
      show_shares(*group, d);
      const precise::UpdateContext now{iteration, precise::splat(static_cast<double>(iteration)),
                                       is_averaged(iteration, job_.family.iterations)};
      if (!precise::watch_transfer(group->run, now, kicker_.scratch())) kicker_.retire_diverged(*group, iteration);
    }
  }

  precise::BinArray& transfer_of(const Kept& group) { return transfers_[&group - first_]; }
  ICA_KERNEL Complex* gradient_of(const Kept& group) {
    return complex_in(gradients_) + (&group - first_) * d_ * d_ * vectors_;
  }
  ICA_KERNEL static Complex* complex_in(Vectors& rows) { return reinterpret_cast<Complex*>(rows.matrix().data); }

  ICA_KERNEL static Real rounded(const Precise* values, int vector) {
    Precise halves[parts];
    ICA_FOR(part, parts) halves[part] = values[vector * parts + part];
    return narrow(halves);
  }
  ICA_KERNEL static Complex rounded(precise::BinArray& array, int entry, int vector) {
    return {rounded(array.vectors(entry, 0), vector), rounded(array.vectors(entry, 1), vector)};
  }

  // Always in halves, so that the order is the same for any vector.
  ICA_KERNEL static Element total_of(const Real* group) {
    using Four [[gnu::vector_size(4 * sizeof(Element))]] = Element;
    Four quarters[4];
    std::memcpy(quarters, static_cast<const void*>(group), sizeof quarters);
    const Four sums = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  // samples_ is [vector][sample][source].
  ICA_ROUTINE void draw(int count) {
    const auto draws = sources_.take(count);
    ICA_FOR(l, count) {
      ICA_FOR(j, d_) {
        const Real scale = splat(precise::first_lane(sources_.scale(draws, l, j)));
        const Precise* const real = &draws(l, 2 * j * vectors_ * parts);
        ICA_FOR(v, vectors_)
          complex_in(samples_)[(v * count + l) * d_ + j] =
              scale * Complex{rounded(real, v), rounded(real, vectors_ + v)};
      }
    }
  }

  // Adds the sum over the samples of (y / r) yᴴ, where r² is the mean over the bins of an output's |y|².
  template <class Size>
  ICA_KERNEL void add_gradient(Size d, Kept& group, int count, bool is_first) {
    precise::BinArray& transfer = transfer_of(group);
    Real* const sums = sums_.matrix().data;
    ICA_FOR(v, vectors_) {
      Complex matrix[most_entries];
      ICA_FOR(entry, d * d) matrix[entry] = rounded(transfer, entry, v);
      const Complex* s = complex_in(samples_) + v * count * d;
      Complex* y = complex_in(outputs_) + v * count * d;
      for (int l = 0; l < count; ++l, s += d, y += d) {
        ICA_FOR(i, d) {
          Complex sum{splat(0), splat(0)};
          ICA_FOR(j, d) sum = mul_add(matrix[i * d + j], s[j], sum);
          y[i] = sum;
          Real& power = sums[(l * d + i) * in_group + v % in_group];
          power = v < in_group ? squared_size(sum) : power + squared_size(sum);
        }
      }
    }
    alignas(64) Element weights[slice_size * limits::convolutive_dimension];
    ICA_FOR(index, count * d) weights[index] = total_of(sums + index * in_group);
    ICA_FOR(index, count * d) weights[index] = std::sqrt(static_cast<Element>(bins_) / weights[index]);
    ICA_FOR(v, vectors_) {
      ICA_FOR(i, d) {
        Complex* const total = gradient_of(group) + (v * d + i) * d;
        Complex row[limits::convolutive_dimension];
        ICA_FOR(k, d) row[k] = is_first ? Complex{splat(0), splat(0)} : total[k];
        const Complex* y = complex_in(outputs_) + v * count * d;
        for (int l = 0; l < count; ++l, y += d) {
          const Complex score = splat(weights[l * d + i]) * y[i];
          ICA_FOR(k, d) row[k] = mul_conjugate_add(score, y[k], row[k]);
        }
        ICA_FOR(k, d) total[k] = row[k];
      }
    }
  }

  // V += ν (I - F) V, where `rate` is ν / L and the gradient is L F.
  template <class Size>
  ICA_KERNEL void step(Size d, Kept& group, double rate) {
    precise::BinArray& transfer = transfer_of(group);
    const Real batch = splat(static_cast<double>(job_.family.batch_size));
    ICA_FOR(v, vectors_) {
      const Complex* const gradient = gradient_of(group) + v * d * d;
      Complex matrix[most_entries];
      ICA_FOR(entry, d * d) matrix[entry] = rounded(transfer, entry, v);
      ICA_FOR(i, d) {
        ICA_FOR(j, d) {
          Complex descent = (splat(0) - batch) * matrix[i * d + j];
          ICA_FOR(k, d) descent = mul_add(gradient[i * d + k], matrix[k * d + j], descent);
          ICA_FOR(half, 2) {
            Precise* const total = transfer.vectors(i * d + j, half) + v * parts;
            const Real change = half == 0 ? descent.real : descent.imaginary;
            ICA_FOR(part, parts)
              total[part] = precise::neg_mul_add(precise::splat(rate), widen(change, part), total[part]);
          }
        }
      }
    }
  }

  ICA_ROUTINE void kick(Kept& group, std::int64_t iteration) {
    show_shares(group, d_);
    kicker_.for_due_kicks(group, iteration, [&](precise::KickedLanes& kicked) {
      const double size = precise::first_lane(kicked.size) * kicked.clock.decay();
      bin_kicker_.kick(transfer_of(group), *kicked.options, size, kicked.clock.number());
      show_shares(group, d_);
    });
  }

  // P² is the mean over the bins of |V_f|², with each row scaled to the sum 1. It is NaN once a bin has diverged.
  template <class Size>
  ICA_KERNEL void show_shares(Kept& group, Size d) {
    precise::BinArray& transfer = transfer_of(group);
    const Real limit = splat(1e16);
    ICA_FOR(i, d) {
      Real shares[limits::convolutive_dimension][in_group];
      ICA_FOR(v, vectors_) {
        Real powers[limits::convolutive_dimension], total = splat(0);
        ICA_FOR(j, d) {
          powers[j] = squared_size(rounded(transfer, i * d + j, v));
          total = total + powers[j];
        }
        const Real scale = choose(total < limit, splat(1) / greater(total, splat(1e-30)), splat(NAN));
        ICA_FOR(j, d)
          shares[j][v % in_group] = mul_add(scale, powers[j], v < in_group ? splat(0) : shares[j][v % in_group]);
      }
      ICA_FOR(j, d)
        precise::lane(group.run.transfer(j, 0), i) = std::sqrt(static_cast<double>(total_of(shares[j])) / bins_);
    }
  }

  static constexpr int most_entries = limits::convolutive_dimension * limits::convolutive_dimension;

  Job& job_;
  int d_, bins_;
  precise::Kicker<precise::WideLayout>& kicker_;
  StepDecays& decays_;
  precise::BinArray mixing_;
  int vectors_;  // of all the bins
  precise::BinSources sources_;
  precise::BinKicker bin_kicker_;
  std::vector<precise::BinArray> transfers_;  // [group]
  Vectors gradients_, samples_, outputs_, sums_;
  const Kept* first_ = nullptr;
};
