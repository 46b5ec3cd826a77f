// Random numbers as a function of (seed, purpose, trial, stream, position).

struct Key {
  std::uint64_t seed;
  Purpose purpose;
};

// The generator's counter going in, and four 32-bit draws coming out.
struct Block {
  Bits position;
  Bits stream;
};
inline constexpr int draws_per_block = 4;

// A stream is one source of a trial, or one row of a random matrix.
ICA_KERNEL Bits stream_of(Bits trial, Bits index) { return shift_left<16>(trial) | index; }

// The column of a matrix that each lane of a vector holds.
template <class Layout>
ICA_KERNEL Bits columns_of(int vector) {
  return Layout::wide ? lane_numbers() + splat_bits(vector * lanes) : splat_bits(vector);
}

template <int Round, int Count>
ICA_KERNEL void threefry_rounds(const std::uint64_t (&keys)[3], Block (&blocks)[Count]) {
  constexpr int rotations[] = {16, 42, 12, 31, 16, 32, 24, 21};
  constexpr int injection = Round / 4;
  ICA_UNROLL
  for (Block& block : blocks) {
    if constexpr (Round % 4 == 0) {
      block.position = block.position + splat_bits(keys[injection % 3]);
      block.stream = block.stream + splat_bits(keys[(injection + 1) % 3] + injection);
    }
    block.position = block.position + block.stream;
    block.stream = rotate_left<rotations[Round % 8]>(block.stream) ^ block.position;
  }
  if constexpr (Round < 12) threefry_rounds<Round + 1>(keys, blocks);
}

// Threefry-2x64-13 (Salmon, Moraes, Dror and Shaw, 2011). Several blocks at once hide its latency.
template <int Count>
ICA_KERNEL void threefry(Key key, Block (&blocks)[Count]) {
  const auto purpose = static_cast<std::uint64_t>(key.purpose);
  const std::uint64_t keys[3] = {key.seed, purpose, key.seed ^ purpose ^ 0x1BD11BDAA9FC1A22};
  threefry_rounds<0>(keys, blocks);
}

// Draw 0 to 3 of a finished block, as the midpoint of one of 2^32 equal parts of (1, 2).
ICA_KERNEL Real unit_draw(const Block& block, int draw) {
  const Bits word = draw < 2 ? block.position : block.stream;
  const Bits mantissa = draw % 2 == 0 ? shift_left<20>(word) : shift_right<12>(word);
  return as_real((mantissa & splat_bits(0x000FFFFFFFF00000)) | splat_bits(0x3FF0000000080000));
}

ICA_KERNEL Real uniform_value(Real unit, Real half_width) {
  return mul_add(unit, splat(2) * half_width, splat(-3) * half_width);
}

ICA_KERNEL Real tail_probability(Real unit) { return splat(1) - absolute(uniform_value(unit, splat(1))); }

// Which piece of a table a draw falls on, and its value there.
template <class Table = QuantileTable>
ICA_KERNEL Bits piece_number(Real unit) {
  constexpr std::uint64_t first_piece = (1023 - QuantileTable::octaves) << Table::piece_bits;
  const Bits piece = shift_right<52 - Table::piece_bits>(as_bits(tail_probability(unit))) - splat_bits(first_piece);
  if constexpr (std::is_same_v<Table, TwoSidedTable>) {
    return piece | (shift_right<51 - Table::side_bits>(as_bits(unit)) & splat_bits(1 << Table::side_bits));
  } else {
    return piece;
  }
}
template <class Table = QuantileTable>
ICA_KERNEL Real value_on_piece(Real unit, Bits piece) {
  const Real value = mul_add(as_real(shift_left<32>(piece)), tail_probability(unit), as_real(piece));
  return std::is_same_v<Table, TwoSidedTable> ? value : with_sign_of(value, uniform_value(unit, splat(1)));
}

ICA_KERNEL Real tabulated_value(Real unit, QuantileTable law) {
  return value_on_piece(unit, gather(law.pieces, piece_number(unit)));
}

// Every law is an increasing function of the same draw, so that cells of different kurtosis stay paired.
ICA_KERNEL Real source_value(Real unit, QuantileTable law) {
  return law.pieces == nullptr ? uniform_value(unit, splat(std::numbers::sqrt3)) : tabulated_value(unit, law);
}

ICA_KERNEL Real noise_value(Real unit, KickNoise noise, QuantileTable gaussian) {
  if (noise == KickNoise::uniform) return uniform_value(unit, splat(1));
  const Real deviation = splat(std::numbers::inv_sqrt3);
  if (noise == KickNoise::sign) return with_sign_of(deviation, uniform_value(unit, splat(1)));
  return deviation * tabulated_value(unit, gaussian);
}
