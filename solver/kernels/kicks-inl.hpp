// The random kicks. As in the update, every matrix is held transposed.

// noise = χ_kᵀ. Row i of χ is a stream of its own.
template <class Layout>
ICA_ROUTINE void draw_noise(Matrix<Layout> noise, KickNoise law, QuantileTable gaussian, Key key, Bits trial,
                            std::int64_t kick) {
  const Layout layout = noise.layout;
  for (int first = 0; first < layout.size; first += draws_per_block) {
    const Bits position = splat_bits((kick << 16) + first / draws_per_block);
    ICA_FOR(c, layout.width()) {
      Block block[1] = {{position, stream_of(trial, columns_of<Layout>(c))}};
      threefry(key, block);
      for (int draw = 0; draw < draws_per_block && first + draw < layout.size; ++draw) {
        noise(first + draw, c) = noise_value(unit_draw(block[0], draw), law, gaussian);
      }
    }
  }
  if constexpr (Layout::wide) {
    ICA_FOR(j, layout.size) {
      for (int i = layout.size; i < layout.width() * lanes; ++i) noise.set_entry(j, i, splat(0));
    }
  }
}

// change = (R - I)ᵀ / b for the rotation R = (I - bS)⁻¹ (I + bS), S being the skew part of χ: R - I = (I - bS)⁻¹ 2bS.
template <class Layout>
ICA_KERNEL void cayley_change(Matrix<Layout> change, Matrix<Layout> noise, Real size, Scratch<Layout> scratch) {
  const Layout layout = noise.layout;
  const auto denominator = scratch.square();
  transpose(change, noise, layout.size);
  ICA_FOR_VECTORS(j, c, layout.size, layout) {
    change(j, c) = noise(j, c) - change(j, c);
    denominator(j, c) = neg_mul_add(splat(0.5) * size, change(j, c), Layout::diagonal(j, c, splat(1)));
  }
  solve_in_place<false>(denominator, change);
}

// Kicks the lanes whose size b is not zero. `mixing` is (A diag(σ))ᵀ.
template <class Layout>
ICA_ROUTINE void random_kick(KickKind kind, Matrix<Layout> transfer, Matrix<Layout> mixing, Matrix<Layout> noise,
                             Real size, Scratch<Layout> scratch) {
  const auto direction = scratch.square();
  const auto change = scratch.square();
  // W moves by b × factor × (I or W)
  Matrix<Layout> factor = noise;
  Matrix<Layout> base = transfer;
  switch (kind) {
    case KickKind::additive:
      base = mixing;
      break;
    case KickKind::relative:
      break;
    case KickKind::rotation:
      cayley_change(change, noise, size, scratch);
      factor = change;
      break;
    case KickKind::guided:  // not a random kick: see guided-inl.hpp
      return;
  }
  multiply<Product::assign>(direction, base, factor);
  const Mask idle = size == splat(0);
  ICA_FOR_VECTORS(k, c, transfer.layout.size, transfer.layout) {
    transfer(k, c) = choose(idle, transfer(k, c), mul_add(size, direction(k, c), transfer(k, c)));
  }
}
