// Draws samples of the sources or of noise, a round at a time. Each lane has a trial, and a place in that trial's
// samples. In the wide layout those are the same in all lanes, which hold different sources.
template <class Layout>
class SampleDraws {
 public:
  static constexpr int blocks = registers > 16 ? 8 : 4;  // of the generator, in a round
  static constexpr int round = blocks * draws_per_block;

  SampleDraws(Layout layout, const SourceTables& tables, Key key)
      : tables_(tables), pieces_(tables.pieces.data()), key_(key) {
    for (int c = 0; c < layout.width(); ++c) {
      Laws& laws = laws_.emplace_back();
      for (int l = 0; l < lanes; ++l) {
        const int source = Layout::wide ? c * lanes + l : c;
        const std::size_t table = source < layout.size ? tables.table_of[source] : 0;
        lane(laws.first_piece, l) = table;
        lane(laws.half_width, l) = table == 0 && source < layout.size ? std::numbers::sqrt3 : 0;
        laws.any_table = laws.any_table || table != 0;
      }
    }
  }

  // Fills `round` rows.
  ICA_ROUTINE void draw(Matrix<Layout> out, Bits trial, Bits first_block) const {
    if (tables_.recorded != nullptr) return gather_recorded(out, trial, first_block);
    ICA_FOR(c, out.layout.width()) {
      Real units[round];
      draw_units(units, stream_of(trial, columns_of<Layout>(c)), first_block, key_);
      const Laws laws = laws_[c];
      if (tables_.two_sided) {
        look_up<TwoSidedTable>(out, c, units, laws);
      } else if (laws.any_table) {
        look_up<QuantileTable>(out, c, units, laws);
      } else {
        ICA_UNROLL
        for (int v = 0; v < round; ++v) out(v, c) = uniform_value(units[v], laws.half_width);
      }
    }
  }

 private:
  // Of the sources in one vector of a sample.
  struct alignas(64) Laws {
    Real half_width;  // of a uniform source; else 0
    Bits first_piece;
    bool any_table;
  };

  template <class Table>
  ICA_KERNEL void look_up(Matrix<Layout> out, int vector, const Real (&units)[round], const Laws& laws) const {
    Bits numbers[round];
    ICA_UNROLL
    for (int v = 0; v < round; ++v) numbers[v] = laws.first_piece + piece_number<Table>(units[v]);
    _Pragma("GCC unroll 2") ICA_FOR(v, round) {
      const Real value = value_on_piece<Table>(units[v], pieces_at(numbers[v], std::make_index_sequence<lanes>()));
      out(v, vector) =
          Layout::wide ? choose(laws.half_width == splat(0), value, uniform_value(units[v], laws.half_width)) : value;
    }
  }

  ICA_KERNEL void draw_units(Real (&units)[round], Bits stream, Bits first_block, Key key) const {
    Block drawn[blocks];
    ICA_UNROLL
    for (int b = 0; b < blocks; ++b) drawn[b] = {first_block + splat_bits(b), stream};
    threefry(key, drawn);
    ICA_UNROLL
    for (int v = 0; v < round; ++v) units[v] = unit_draw(drawn[v / draws_per_block], v % draws_per_block);
  }

  // Plain loads, of numbers that lie in memory, are faster than the processors' gather instructions.
  template <std::size_t... Lane>
  ICA_KERNEL Bits pieces_at(Bits& numbers, std::index_sequence<Lane...> /*each*/) const {
    using Words [[gnu::vector_size(sizeof(Bits))]] = std::uint64_t;
    const Words words{pieces_[lane(numbers, Lane)]...};
    Bits pieces;
    std::memcpy(static_cast<void*>(&pieces), &words, sizeof pieces);
    return pieces;
  }

  // The first source's stream chooses a time, which serves every channel. In order of time, one draw places them all.
  ICA_ROUTINE void gather_recorded(Matrix<Layout> out, Bits trial, Bits first_block) const {
    Real units[round];
    const bool in_order = tables_.order == SampleOrder::time;
    draw_units(units, stream_of(trial, splat_bits(0)), in_order ? splat_bits(0) : first_block,
               {key_.seed, in_order ? Purpose::place : Purpose::sources});
    ICA_FOR(v, round) {
      ICA_FOR(l, Layout::wide ? 1 : lanes) {
        const float* sample = tables_.recorded->drawn(lane(units[in_order ? 0 : v], l),
                                                      in_order ? lane(first_block, l) * draws_per_block + v : 0);
        double* const row = &lane(out(v, 0), l);
        ICA_FOR(source, out.layout.size) row[Layout::wide ? source : source * lanes] = sample[source];
      }
    }
  }

  const SourceTables& tables_;
  const std::uint64_t* pieces_;
  Key key_;
  std::vector<Laws> laws_;  // [vector]
};
