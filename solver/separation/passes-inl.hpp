// Passes over many samples, a chunk to a thread.

using Wide = Matrix<WideLayout>;

// The first `columns` of some rows as Eigen sees them, which is transposed.
auto as_eigen(Wide matrix, Eigen::Index columns, Eigen::Index rows) {
  using Stride = Eigen::OuterStride<>;
  return Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, Stride>(&lane(*matrix.data, 0), columns, rows,
                                                               Stride(matrix.layout.stride() * lanes));
}

// Samples without padding. The left factor of a product is read an entry at a time, so it needs none.
struct PackedSamples {
  const double* values;
  int dimension;
  int size;

  ICA_KERNEL const double* sample(std::int64_t index) const { return values + index * dimension; }
  ICA_KERNEL Real entry(int index, int column) const { return splat(sample(index)[column]); }
  ICA_KERNEL PackedSamples slice(std::int64_t first, int count) const { return {sample(first), dimension, count}; }
};

// total = the sum over the chunks of what sum_chunk(out, its samples, scratch) leaves in `rows` rows.
template <class SumChunk>
void sum_over_chunks(Wide total, int rows, PackedSamples samples, int threads, const SumChunk& sum_chunk) {
  const WideLayout layout = total.layout;
  const Chunks chunks(samples.size, layout.size);
  Rows<WideLayout> sums(layout, static_cast<std::int64_t>(chunks.count()) * rows);
  chunks.for_each(threads, [&](int chunk) {
    Rows<WideLayout> scratch(layout, 4 * slice_size);
    sum_chunk(sums.matrix().from_row(chunk * rows), samples.slice(chunks.first(chunk), chunks.size(chunk)),
              scratch.scratch());
  });
  clear_rows(total, rows);
  ICA_FOR(chunk, chunks.count()) {
    ICA_FOR_VECTORS(r, c, rows, layout) total(r, c) = total(r, c) + sums.matrix()(chunk * rows + r, c);
  }
}

ICA_ROUTINE void sum_second_moments(Wide sums, PackedSamples samples, const double* centre, const double* scale,
                                    Scratch<WideLayout> scratch) {
  const Wide slice = scratch.rows(slice_size);
  for (int first = 0; first < samples.size; first += slice_size) {
    const int count = std::min(slice_size, samples.size - first);
    ICA_FOR(l, count) {
      double* out = &lane(slice(l, 0), 0);
      const double* in = samples.sample(first + l);
      ICA_FOR(i, samples.dimension) out[i] = (in[i] - centre[i]) * scale[i];
    }
    multiply<Product::add>(sums, transposed(slice), slice, samples.dimension, count);
  }
}

// `out` may be where the samples are, if the matrix is square.
ICA_ROUTINE void transform_samples(double* out, PackedSamples samples, Wide matrix, const double* centre) {
  const int d = matrix.layout.size;
  Rows<WideLayout> products(matrix.layout, slice_size);
  std::vector<double> centred(static_cast<std::size_t>(slice_size) * samples.dimension);
  for (int first = 0; first < samples.size; first += slice_size) {
    const int count = std::min(slice_size, samples.size - first);
    ICA_FOR(l, count) {
      double* row = &centred[l * samples.dimension];
      const double* in = samples.sample(first + l);
      ICA_FOR(i, samples.dimension) row[i] = in[i] - centre[i];
    }
    multiply<Product::assign>(products.matrix(), PackedSamples{centred.data(), samples.dimension, count}, matrix, count,
                              samples.dimension);
    ICA_FOR(l, count) {
      const double* row = &lane(products.matrix()(l, 0), 0);
      ICA_FOR(i, d) *out++ = row[i];
    }
  }
}

// A window whose own covariance is known, so that the outputs' needs no pass.
struct ChunkedWindow : PackedSamples {
  Wide covariance;
  bool with_curvature;
  Precision precision;
  int threads;
  std::int64_t* samples_seen;
};

ICA_ROUTINE void sum_output_moments(Wide sums, Score score, Wide transfer, PackedSamples samples, bool with_curvature,
                                    Scratch<WideLayout> scratch) {
  Scratch<WideLayout> place{sums, OutputMoments<WideLayout>::rows_for(sums.layout.size)};
  OutputMoments<WideLayout>(place).take_sums(score, transfer, samples, {false, with_curvature}, scratch);
}

// Samples that are rounded to float32 as they are read.
struct RoundedSamples {
  PackedSamples samples;
  int size;
  float* values;

  ICA_KERNEL single::Real entry(int index, int column) const {
    return single::splat(values[index * samples.dimension + column]);
  }
  ICA_KERNEL RoundedSamples slice(int first, int count) const {
    const double* precise_values = samples.sample(first);
    ICA_FOR(i, count * samples.dimension) values[i] = static_cast<float>(precise_values[i]);
    return *this;
  }
};

// The same in float32. Its sums are kept short, and added in float64.
ICA_ROUTINE void sum_rounded_moments(Wide sums, Score score, Wide transfer, PackedSamples samples,
                                     bool with_curvature) {
  constexpr int longest_sum = 2048;
  using Layout = single::WideLayout;
  const Layout layout{sums.layout.size};
  const int rows = single::OutputMoments<Layout>::rows_for(layout.size);
  single::Rows<Layout> memory(layout, layout.size + rows + 4 * slice_size);
  std::vector<float> values(static_cast<std::size_t>(slice_size) * layout.size);
  single::Scratch<Layout> scratch = memory.scratch();
  const auto rounded = scratch.square();
  const single::OutputMoments<Layout> moments(scratch);
  ICA_FOR(r, layout.size) {
    ICA_FOR(i, layout.size) rounded.set_entry(r, i, single::splat(lane(transfer(r, 0), i)));
  }
  for (int first = 0; first < samples.size; first += longest_sum) {
    const int count = std::min(longest_sum, samples.size - first);
    moments.take_sums(score, rounded, RoundedSamples{samples.slice(first, count), count, values.data()},
                      {false, with_curvature}, scratch);
    ICA_FOR_VECTORS(r, c, rows, sums.layout) {
      sums(r, c) = sums(r, c) + single::widen(moments.covariance(r, c / single::parts), c % single::parts);
    }
  }
}

ICA_ROUTINE void take_means(const OutputMoments<WideLayout>& moments, Score score, Wide transfer, ChunkedWindow window,
                            Scratch<WideLayout> scratch) {
  sum_over_chunks(moments.covariance, moments.rows(), window, window.threads,
                  [&](Wide sums, PackedSamples samples, Scratch<WideLayout> own_scratch) {
                    if (window.precision == Precision::mixed) {
                      sum_rounded_moments(sums, score, transfer, samples, window.with_curvature);
                    } else {
                      sum_output_moments(sums, score, transfer, samples, window.with_curvature, own_scratch);
                    }
                  });
  moments.divide_by(window.size);
  const Wide input_by_output = scratch.square();
  multiply<Product::assign>(input_by_output, window.covariance, transfer);
  multiply<Product::assign>(moments.covariance, transposed(transfer), input_by_output);
  *window.samples_seen += window.size;
}
