#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/noise.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <numbers>

#include <lapsrl/core/kernels/noise.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

constexpr Floats floats;
constexpr hn::RebindToUnsigned<Floats> words;
constexpr hn::RebindToSigned<Floats> integers;
using Lanes = hn::Vec<Floats>;
using Bits = hn::Vec<hn::RebindToUnsigned<Floats>>;

constexpr Index round_size = 2 * noise_streams;

/// Of a positive normal number, as 2^k (1 + f) with 1 + f between the roots of 1/2 and 2. The
/// polynomial has the least greatest relative error, which is under that of rounding. Highway's
/// own also divides, and takes care of numbers that never come here.
HWY_INLINE Lanes logarithm(Lanes value) {
  const auto bits = hn::BitCast(integers, value);
  const auto k = hn::ShiftRight<23>(
      hn::Sub(bits, hn::BitCast(integers, hn::Set(floats, std::numbers::sqrt2_v<float> / 2))));
  const Lanes f =
      hn::Sub(hn::BitCast(floats, hn::Sub(bits, hn::ShiftLeft<23>(k))), hn::Set(floats, 1));
  const Lanes ratio =
      polynomial(floats, f, 1, -0.499999831F, 0.333339333F, -0.250025836F, 0.199634768F,
                 -0.165517898F, 0.148836887F, -0.14426867F, 0.0897949704F);
  return hn::MulAdd(f, ratio,
                    hn::Mul(hn::ConvertTo(floats, k), hn::Set(floats, std::numbers::ln2_v<float>)));
}

class Streams {
 public:
  HWY_INLINE explicit Streams(Rng& rng) {
    for (Index stream = 0; stream < noise_streams; ++stream) {
      for (int word = 0; word < 4; word += 2) {
        const std::uint64_t seed = rng();
        state_[word][stream] = static_cast<std::uint32_t>(seed);
        state_[word + 1][stream] = static_cast<std::uint32_t>(seed >> 32);
      }
    }
  }

  /// Writes `rounds` times `round_size` draws. Bits, radii and angles have a pass each: in one
  /// loop, the chain of dependent operations is too long for the processor to overlap its turns.
  HWY_INLINE void draw(Index rounds, float* values) {
    for (Index i = 0; i < noise_streams; i += lanes_of<Floats>) draw_bits(i, rounds, values + i);
    const auto for_each_pair = [&](auto body) HWY_ATTR {
      for (float* round = values; round < values + rounds * round_size; round += round_size) {
        for (Index i = 0; i < noise_streams; i += lanes_of<Floats>) {
          body(round + i, round + noise_streams + i);
        }
      }
    };
    for_each_pair([](float* first, float*)
                      HWY_ATTR { hn::StoreU(logarithm(hn::LoadU(floats, first)), floats, first); });
    for_each_pair([](float* first, float* second) HWY_ATTR {
      const Lanes radius = hn::Sqrt(hn::Mul(hn::Set(floats, -2), hn::LoadU(floats, first)));
      turn(radius, hn::BitCast(words, hn::LoadU(floats, second)), first, second);
    });
  }

 private:
  /// For each pair, a uniform draw on (0, 1] from 31 bits, and then 32 raw bits.
  HWY_INLINE void draw_bits(Index stream, Index rounds, float* values) {
    Bits a = hn::LoadU(words, state_[0] + stream);
    Bits b = hn::LoadU(words, state_[1] + stream);
    Bits c = hn::LoadU(words, state_[2] + stream);
    Bits d = hn::LoadU(words, state_[3] + stream);
    const auto next = [&]() HWY_ATTR {
      const Bits result = hn::Add(hn::RotateRight<25>(hn::Add(a, d)), a);
      const Bits shifted = hn::ShiftLeft<9>(b);
      c = hn::Xor(c, a);
      d = hn::Xor(d, b);
      b = hn::Xor(b, c);
      a = hn::Xor(a, d);
      c = hn::Xor(c, shifted);
      d = hn::RotateRight<21>(d);
      return result;
    };
    for (Index round = 0; round < rounds; ++round, values += round_size) {
      const Lanes whole = hn::ConvertTo(floats, hn::BitCast(integers, hn::ShiftRight<1>(next())));
      hn::StoreU(hn::MulAdd(whole, hn::Set(floats, 0x1p-31F), hn::Set(floats, 0x1p-32F)), floats,
                 values);
      hn::StoreU(hn::BitCast(floats, next()), floats, values + noise_streams);
    }
    hn::StoreU(a, words, state_[0] + stream);
    hn::StoreU(b, words, state_[1] + stream);
    hn::StoreU(c, words, state_[2] + stream);
    hn::StoreU(d, words, state_[3] + stream);
  }

  /// The bits as a signed number are an angle in a half circle, and the lowest says in which.
  /// Taylor's series are exact to rounding at half that angle.
  HWY_INLINE static void turn(Lanes radius, Bits bits, float* cosine, float* sine) {
    const Lanes x = hn::Mul(hn::ConvertTo(floats, hn::BitCast(integers, bits)),
                            hn::Set(floats, std::numbers::pi_v<float> * 0x1p-33F));
    const Lanes y = hn::Mul(x, x);
    const Lanes s =
        hn::Mul(x, polynomial(floats, y, 1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880));
    const Lanes c = polynomial(floats, y, 1, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320);
    const Lanes signed_radius = hn::Xor(radius, hn::BitCast(floats, hn::ShiftLeft<31>(bits)));
    const Lanes twice = hn::Mul(hn::Add(s, s), signed_radius);
    hn::StoreU(hn::NegMulAdd(twice, s, signed_radius), floats, cosine);
    hn::StoreU(hn::Mul(twice, c), floats, sine);
  }

  std::uint32_t state_[4][noise_streams];
};

/// Calls `use(first, count, draws)` for each piece of `total` draws, while it is in the cache.
template <class Use>
HWY_INLINE void for_each_piece(Rng* rng, Index total, Use use) {
  constexpr Index piece = 8 * round_size;
  alignas(64) float draws[piece];
  if (rng == nullptr) {
    std::fill_n(draws, piece, 0.0F);
    for (Index i = 0; i < total; i += piece) use(i, std::min(piece, total - i), draws);
    return;
  }
  Streams streams(*rng);
  for (Index i = 0; i < total; i += piece) {
    const Index count = std::min(piece, total - i);
    streams.draw((count + round_size - 1) / round_size, draws);
    use(i, count, draws);
  }
}

template <bool underdamped>
HWY_INLINE double update_as(const LangevinUpdate u, Rng& rng) {
  LaneSum squares;
  const auto update_piece = [&](Index first, Index count, const float* draws) HWY_ATTR {
    vector_loop(Doubles(), count, [&](auto tag, Index k) HWY_ATTR {
      const Index i = first + k;
      const auto scale = hn::LoadU(tag, u.scales + i);
      const auto white = hn::Mul(scale, hn::LoadU(tag, u.gradient + i));
      squares.add(tag, hn::Mul(white, white));
      auto move = hn::Mul(hn::Set(tag, u.spread), load_widened(tag, draws + k));
      if constexpr (underdamped) {
        const auto before =
            hn::NegMulAdd(hn::Set(tag, u.kick), white, hn::LoadU(tag, u.velocity + i));
        const auto after = hn::MulAdd(hn::Set(tag, u.momentum), before, move);
        hn::StoreU(after, tag, u.velocity + i);
        move = hn::Add(before, after);
      } else {
        move = hn::NegMulAdd(hn::Set(tag, u.kick * (1 + u.momentum)), white, move);
      }
      const auto length = hn::Mul(hn::Set(tag, u.pace), scale);
      hn::StoreU(hn::MulAdd(length, move, hn::LoadU(tag, u.x + i)), tag, u.x + i);
    });
  };
  for_each_piece(u.spread > 0 ? &rng : nullptr, u.count, update_piece);
  return squares.total();
}

}  // namespace

void draw_normals(Rng& rng, float* values, Index count) {
  for_each_piece(&rng, count, [&](Index first, Index length, const float* draws) {
    std::copy_n(draws, length, values + first);
  });
}

double apply_update(const LangevinUpdate& update, Rng& rng) {
  return update.velocity != nullptr ? update_as<true>(update, rng) : update_as<false>(update, rng);
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(draw_normals);
HWY_EXPORT(apply_update);

void draw_normals(Rng& rng, float* values, Index count) {
  HWY_DYNAMIC_DISPATCH(draw_normals)(rng, values, count);
}

double apply_update(const LangevinUpdate& update, Rng& rng) {
  return HWY_DYNAMIC_DISPATCH(apply_update)(update, rng);
}

}  // namespace lapsrl::detail
#endif
