// Owning storage for vectors, and access to their single lanes.

ICA_KERNEL Element& lane(Real& value, int index) { return reinterpret_cast<Element*>(&value)[index]; }
// To the compiler, the words of a vector are of another type.
using LaneWord [[gnu::may_alias]] = Word;
ICA_KERNEL LaneWord& lane(Bits& value, int index) { return reinterpret_cast<LaneWord*>(&value)[index]; }

template <class Layout>
std::size_t cache_lines_for(Layout layout, std::int64_t rows) {
  return (rows * layout.stride() * sizeof(Real) + sizeof(CacheLine) - 1) / sizeof(CacheLine);
}

// Rows of a layout, zeroed.
template <class Layout>
class Rows {
 public:
  Rows(Layout layout, std::int64_t count) : layout_(layout), count_(count), lines_(cache_lines_for(layout, count)) {}

  ICA_KERNEL Matrix<Layout> matrix() { return {reinterpret_cast<Real*>(lines_.data()), layout_}; }

  ICA_KERNEL Scratch<Layout> scratch() { return {matrix(), static_cast<int>(count_)}; }

 private:
  Layout layout_;
  std::int64_t count_;
  std::vector<CacheLine> lines_;
};

// One lane's matrix as Eigen sees it. Kernels hold matrices transposed and Eigen holds them by columns, so
// this is the matrix itself.
using LaneMatrix = Eigen::Map<Eigen::MatrixX<Element>, Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
template <class Layout>
LaneMatrix lane_matrix(Matrix<Layout> matrix, int index) {
  const int d = matrix.layout.size;
  return {&lane(*matrix.data, index), d, d, {matrix.layout.stride() * lanes, Layout::wide ? 1 : lanes}};
}

// Sets one run's number.
template <class Layout>
ICA_KERNEL void set_lane(Real& value, int index, double number) {
  if constexpr (Layout::wide) {
    value = splat(number);
  } else {
    lane(value, index) = number;
  }
}
