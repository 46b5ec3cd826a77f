// What a convolutive mixture keeps and does in float64. Each lane holds a frequency bin.

// Bins come in groups of this many, and sums over bins go group by group, so that their order is the same for any
// number of lanes. The bins that fill the last group hold zeros.
inline constexpr int bin_group = 16;

// Complex numbers for every bin: [entry][real, imaginary][bin].
class BinArray {
 public:
  BinArray(int entries, int bins)
      : padded_((bins + bin_group - 1) / bin_group * bin_group),
        lines_(static_cast<std::size_t>(2 * entries) * padded_ * sizeof(double) / sizeof(CacheLine)) {}

  int padded_bins() const { return padded_; }
  ICA_KERNEL double* numbers(int entry, int part) { return lines_.front().values + (2 * entry + part) * padded_; }
  ICA_KERNEL Real* vectors(int entry, int part) { return reinterpret_cast<Real*>(numbers(entry, part)); }

 private:
  int padded_;
  std::vector<CacheLine> lines_;
};

// The sources of one trial. Row l of the draws has, in a BinArray's order, a standard Gaussian for each part of each
// source in each bin; and then a uniform number for each source, which decides its scale.
class BinSources {
 public:
  BinSources(const Job& job, TrialRange trial, int padded_bins)
      : gaussians_(2 * job.dimension * padded_bins),
        laws_(laws_for(gaussians_, job.dimension)),
        stream_({gaussians_ + job.dimension}, laws_, {job.seed, Purpose::sources}, trial, slice_size) {}

  ICA_KERNEL Matrix<WideLayout> take(int count) { return stream_.take(count); }
  // The root of an exponential number, over √2 for the two parts.
  ICA_KERNEL Real scale(Matrix<WideLayout> draws, int sample, int source) const {
    const Real unit = mul_add(draws.entry(sample, gaussians_ + source), splat(std::numbers::inv_sqrt3 / 2), splat(0.5));
    return square_root(splat(-0.5) * logarithm(unit));
  }

 private:
  static std::vector<Law> laws_for(int gaussians, int sources) {
    std::vector<Law> laws(gaussians, Law{0});
    laws.resize(gaussians + sources);
    return laws;
  }

  int gaussians_;
  SourceTables laws_;
  DrawStream<WideLayout> stream_;
};

// Kicks every bin by a complex χ of its own, whose two parts each have half the variance of a real one. A complex
// matrix acts as the real one [[Re, -Im], [Im, Re]] does, so the kicks of real mixtures serve.
class BinKicker {
  using Layout = LaneLayout<int>;

 public:
  BinKicker(const Job& job, std::int64_t trial, BinArray& mixing)
      : d_(job.dimension),
        id_{job.seed, trial},
        mixing_(mixing),
        noise_(d_ * d_, mixing.padded_bins()),
        rows_({2 * d_}, 12 * d_) {}

  ICA_ROUTINE void kick(BinArray& transfer, const KickOptions& options, double size, std::int64_t number) {
    if (std::pair(options.noise, number) != drawn_) draw(options.noise, number);
    ICA_FOR(vector, transfer.padded_bins() / lanes) {
      Scratch<Layout> scratch = rows_.scratch();
      const Matrix<Layout> kicked = as_real_matrix(transfer, vector, scratch);
      const Matrix<Layout> mixing = as_real_matrix(mixing_, vector, scratch),
                           noise = as_real_matrix(noise_, vector, scratch);
      random_kick(options.kind, kicked, mixing, noise, splat(size * std::numbers::sqrt2 / 2), scratch);
      ICA_FOR(entry, d_ * d_) {
        ICA_FOR(part, 2) transfer.vectors(entry, part)[vector] = kicked(entry % d_, entry / d_ + part * d_);
      }
    }
  }

 private:
  // Transposed, as the kernels hold matrices.
  ICA_KERNEL Matrix<Layout> as_real_matrix(BinArray& complex, int vector, Scratch<Layout>& scratch) const {
    const Matrix<Layout> real = scratch.square();
    ICA_FOR(entry, d_ * d_) {
      const int i = entry / d_, j = entry % d_;
      real(j, i) = real(j + d_, i + d_) = complex.vectors(entry, 0)[vector];
      real(j, i + d_) = complex.vectors(entry, 1)[vector];
      real(j + d_, i) = splat(0) - real(j, i + d_);
    }
    return real;
  }

  // Bin f has the streams of rows 2 d f onwards, first for the real part.
  ICA_ROUTINE void draw(KickNoise law, std::int64_t number) {
    ICA_FOR(vector, noise_.padded_bins() / lanes) {
      ICA_FOR(row, 2 * d_) {
        Bits streams;
        ICA_FOR(l, lanes) lane(streams, l) = 2 * d_ * (vector * lanes + l) + row;
        for (int first = 0; first < d_; first += draws_per_block) {
          Block block[1] = {
              {splat_bits((number << 16) + first / draws_per_block), stream_of(splat_bits(id_.trial), streams)}};
          threefry({id_.seed, Purpose::kicks}, block);
          for (int j = first; j < std::min(d_, first + draws_per_block); ++j)
            noise_.vectors(row % d_ * d_ + j, row / d_)[vector] =
                noise_value(unit_draw(block[0], j - first), law, gaussian_table());
        }
      }
    }
    drawn_ = {law, number};
  }

  int d_;
  TrialId id_;
  BinArray& mixing_;
  BinArray noise_;
  Rows<Layout> rows_;
  std::pair<KickNoise, std::int64_t> drawn_{};
};
