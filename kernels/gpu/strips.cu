/* The kernels from bytes to bytes, which are the commonest jobs. A warp has a few rows of a
 * strip. */
#include "strip-polar.cuh"
#include "strip-read.cuh"
#include "strip-write.cuh"

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_WARPS 24
#define FLOAT_WARPS 20
#define PREFETCHED_PIXELS (3 << 20) /* a little more than all warps have at once */
#else
#define MOST_WARPS 16
#define FLOAT_WARPS 16
#define PREFETCHED_PIXELS 0 /* a small cache would drop them again */
#endif

/* Has the cache fetch the rows of a warp that comes later. */
template <int bits, int n_rows>
GG_PIXEL void
prefetch_later_strip (Pass arg, int y)
{
  const GgInput &in = arg->job.input;
  int row = y + (int) (PREFETCHED_PIXELS * gg_px_reciprocal ((float) in.width)) + LANE % n_rows,
      byte = 128 * (LANE / n_rows);

  if (PREFETCHED_PIXELS > 0 && byte < bits * GG_LANES && row < in.height)
    prefetch (in.data + ((uint32_t) row * (uint32_t) (in.row_bits / 8) + arg->strips.first_byte +
                         blockIdx.x * GG_LANES * bits + byte));
}

/* A strip's row 0 must have no green in its even columns. Where the top row has, it goes upwards.
 */
template <typename Strip, typename Writer>
GG_PIXEL void
develop_strip (Pass arg)
{
  constexpr int n_kept = 2 * Strip::halo, n_own = Strip::binning * Writer::n_rows;
  __shared__ typename Writer::Staged staged[GG_STRIP_WARPS];
  __builtin_assume (threadIdx.x < GG_STRIP_WARPS * GG_LANES);
  const GgStrips &strips = arg->strips;
  int top = arg->first_row + ((int) blockIdx.y * GG_STRIP_WARPS + WARP) * Writer::n_rows,
      step = strips.goes_upwards ? -1 : 1;
  int y = arg->job.develop.y + Strip::binning * top + (strips.goes_upwards ? n_own - 1 : 0);
  int span = min ((int) blockIdx.x * GG_LANES + LANE, strips.last_span);
  StripWords<Strip::bits, (Strip::halo > 0)> loaded[n_kept + n_own];
  Strip strip (arg, {y});
  Writer writer = {arg, staged[WARP]};

  if (top >= arg->height)
    return;
  load_rows<Strip::bits, (Strip::halo > 0), n_kept + n_own> (
      arg, strips.first_byte + Strip::bits * span, y - step * Strip::halo, step, loaded);
  prefetch_later_strip<Strip::bits, n_own> (arg, y);
  auto add_rows = [&] (bool swaps) {
    FOR (i, n_kept)
      strip.unpack (loaded[i], i);
    FOR (row, Writer::n_rows) {
      FOR (i, Strip::binning)
        strip.unpack (loaded[n_kept + Strip::binning * row + i], n_kept + Strip::binning * row + i);
      writer.add (strip, row, strips.goes_upwards ? Writer::n_rows - 1 - row : row, swaps);
    }
  };

  if (!Writer::has_matrix && arg->swaps_colours)
    add_rows (true);
  else
    add_rows (false);
  writer.finish (top);
}

#define STRIP(name, warps, ...)                                                                    \
  KERNEL (name, GG_STRIP_WARPS *GG_LANES, warps / GG_STRIP_WARPS, develop_strip<__VA_ARGS__>)

STRIP (whole_malvar, MOST_WARPS, PairStrip<>, PairWriter<3>)
STRIP (whole_levelled, MOST_WARPS, PairStrip<true>, PairWriter<3>)
STRIP (whole_malvar_to_rgba, MOST_WARPS, PairStrip<true>, PairWriter<4>)
STRIP (whole_bilinear, MOST_WARPS, PairStrip<true>, PairWriter<3>)
STRIP (whole_bilinear_to_rgba, MOST_WARPS, PairStrip<true>, PairWriter<4>)
STRIP (whole_bin2, MOST_WARPS, Bin2Strip, PairWriter<3, GG_STRIP_ROWS>)
STRIP (whole_bin2_to_rgba, MOST_WARPS, Bin2Strip, PairWriter<4>)
STRIP (pairs_to_grey, MOST_WARPS, PairStrip<>, CodeWriter<1>)
STRIP (pairs_to_bytes, MOST_WARPS, PairStrip<>, CodeWriter<3>)
STRIP (pairs_to_srgb, MOST_WARPS, PairStrip<>, CodeWriter<3>)
STRIP (balanced_to_bytes, FLOAT_WARPS, BalancedStrip, CodeWriter<3>)
STRIP (balanced_to_rgba, FLOAT_WARPS, BalancedStrip, CodeWriter<4>)
STRIP (balanced_to_srgb, FLOAT_WARPS, MosaicStrip<8, false>, CodeWriter<3>)
STRIP (balanced_to_nv12, FLOAT_WARPS, MosaicStrip<8, false>, Nv12Writer)
STRIP (levelled_to_bytes, FLOAT_WARPS, MosaicStrip<8, true>, CodeWriter<3>)
STRIP (levelled_to_srgb, FLOAT_WARPS, MosaicStrip<8, true>, CodeWriter<3>)
STRIP (levelled_to_power, FLOAT_WARPS, MosaicStrip<8, true>, CodeWriter<3>)
STRIP (bilinear_to_srgb, FLOAT_WARPS, MosaicStrip<8, true>, CodeWriter<3>)
STRIP (levelled_to_rgba, FLOAT_WARPS, MosaicStrip<8, true>, CodeWriter<4>)
STRIP (mono_bytes, MOST_WARPS, MonoStrip<8, true>, CodeWriter<1, GG_LONG_STRIP_ROWS>)
STRIP (yuv_to_bytes, MOST_WARPS, YuvStrip, CodeWriter<3>)
STRIP (yuv_to_srgb, MOST_WARPS, YuvStrip, CodeWriter<3>)
STRIP (yuv_to_rgba, MOST_WARPS, YuvStrip, CodeWriter<4>)
STRIP (polar_intensity, MOST_WARPS, PolarStrip, CodeWriter<1>)
STRIP (polar_degree, MOST_WARPS, PolarStrip, CodeWriter<1>)
STRIP (polar_angle, MOST_WARPS, PolarStrip, CodeWriter<1>)
