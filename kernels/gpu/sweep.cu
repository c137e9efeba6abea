/* Shrinking by three or more in one pass. A block is one warp, which sweeps down a strip. It sums
 * rows in registers, and columns only once an output row is complete. */
#include "strip-read.cuh"
#include "sweep.cuh"
#include "write-pixel.cuh"

template <int n_channels> struct SweepMemory {
  __align__ (16) float column_sums[n_channels][GG_STRIP_WIDTH];
  Span spans[GG_STRIP_WIDTH / GG_LEAST_SWEPT_SHRINK];
  float pixels[GG_MOST_SWEPT_PIXELS * n_channels];
};

template <int n_channels>
GG_PIXEL SweepMemory<n_channels> &
get_memory ()
{
  __shared__ SweepMemory<n_channels> memory;
  return memory;
}

/* Not inlined, as the sweep is unrolled. It is then slow to read the kernel's argument, and its
 * registers come on top of the sweep's, so it does as little as it can. */
template <int n_channels>
GG_PIXEL_RARE void
sum_spans (int n_columns, int first_pixel)
{
  SweepMemory<n_channels> &memory = get_memory<n_channels> ();

  __syncwarp ();
#pragma unroll 1
  for (int column = LANE; column < n_columns; column += GG_LANES) {
    Span span = memory.spans[column];
    float totals[n_channels];

    FOR (c, n_channels)
      totals[c] = span.first_weight * memory.column_sums[c][span.first] +
                  span.last_weight * memory.column_sums[c][span.last];
#pragma unroll 2
    for (int i = span.first + 1; i < span.last; i++)
      FOR (c, n_channels)
        totals[c] += memory.column_sums[c][i];
    FOR (c, n_channels)
      memory.pixels[n_channels * (first_pixel + column) + c] = totals[c];
  }
  __syncwarp ();
}

/* The warps share the letterbox's bars: two of one width, or of one height, but for an odd pixel.
 */
GG_PIXEL void
fill_bars (Pass arg)
{
  const GgWrite &write = arg->job.write;
  const GgRect &content = arg->job.geometry.content;
  bool is_wide = content.width == write.width;
  uint32_t width = is_wide ? write.width : write.width - content.width;
  GgRgb fill = {{write.fill, write.fill, write.fill}};
  uint32_t count = width * (is_wide ? write.height - content.height : write.height);

#pragma unroll 1
  for (uint32_t i = (blockIdx.y * gridDim.x + blockIdx.x) * GG_LANES + LANE; i < count;
       i += gridDim.x * gridDim.y * GG_LANES) {
    int x = (int) (i % width), y = (int) (i / width);

    x += !is_wide && x >= content.x ? content.width : 0;
    y += is_wide && y >= content.y ? content.height : 0;
    store_pixel (arg, x, y, fill, fill);
  }
}

template <int n_channels>
GG_PIXEL void
write_swept (Pass arg, GgRect part)
{
  const GgGeometry &geometry = arg->job.geometry;
  const GgResizing &resizing = arg->resizing;
  Raster raster (part.width);

#pragma unroll 1
  for (int i = LANE; i < part.width * part.height; i += GG_LANES) {
    int2 place = raster.find (i);
    const float *sums = get_memory<n_channels> ().pixels + n_channels * i;
    int column =
        geometry.mirror_x ? resizing.across.n_out - 1 - part.x - place.x : part.x + place.x;
    int row = geometry.mirror_y ? resizing.down.n_out - 1 - part.y - place.y : part.y + place.y;
    float colour[n_channels];

    FOR (c, n_channels)
      colour[c] = __saturatef (sums[n_channels == 3 && arg->swaps_colours ? 2 - c : c] *
                               (resizing.across.share * resizing.down.share));
    int x = geometry.content.x + (geometry.transpose ? row : column);
    int y = geometry.content.y + (geometry.transpose ? column : row);
    GgRgb rgb = finish_pixel<n_channels> (arg, colour, 1);

    store_pixel (arg, x, y, rgb, rgb);
  }
}

template <typename Strip, template <int, bool> typename ReaderOf = SpanReader>
GG_PIXEL void
shrink_strip (Pass arg)
{
  constexpr int n_channels = Strip::n_channels;
  __builtin_assume (threadIdx.x < GG_LANES);
  const GgAxisSums &across = arg->resizing.across, &down = arg->resizing.down;
  SweepMemory<n_channels> &memory = get_memory<n_channels> ();
  GgRect part = {(int) blockIdx.x * arg->block_step_x, (int) blockIdx.y * arg->block_step_y};

  part.width = min (arg->block_step_x, across.n_out - part.x);
  part.height = min (arg->block_step_y, down.n_out - part.y);
  int x = find_strip_left (arg, part.x);

  for (int column = LANE; column < part.width; column += GG_LANES)
    memory.spans[column] =
        find_span (across, part.x + column, 0, across.n_in, arg->job.develop.x - x);
  sum_rows<Strip, ReaderOf> (
      arg, x, part.y, part.height, [&] (int row, const SpanPixels<n_channels> &sums) {
        FOR (c, n_channels)
          FOR (quad, 2)
            store_quad (memory.column_sums[c] + SPAN * LANE + 4 * quad, sums.at[c][quad]);
        if (row >= 0)
          sum_spans<n_channels> (part.width, row * part.width);
      });
  write_swept<n_channels> (arg, part);
  fill_bars (arg);
}

KERNEL (sweep_pairs, GG_LANES, 16, shrink_strip<PairStrip<>>)
KERNEL (sweep_mosaic8, GG_LANES, 12, shrink_strip<MosaicStrip<8, false>>)
KERNEL (sweep_levelled8, GG_LANES, 12, shrink_strip<MosaicStrip<8, true>>)
KERNEL (sweep_mosaic12, GG_LANES, 12, shrink_strip<MosaicStrip<12, true>>)
KERNEL (sweep_legacy_mosaic12, GG_LANES, 12, shrink_strip<MosaicStrip<12, true>>)
KERNEL (sweep_mosaic16, GG_LANES, 12, shrink_strip<MosaicStrip<16, true>>)
KERNEL (sweep_mono8, GG_LANES, 16, shrink_strip<MonoStrip<8, true>>)
KERNEL (sweep_mono12, GG_LANES, 16, shrink_strip<MonoStrip<12, true>>)
KERNEL (sweep_rgb, GG_LANES, 16, shrink_strip<RgbStrip>)
KERNEL (sweep_yuv, GG_LANES, 16, shrink_strip<YuvStrip>)
KERNEL (sweep_shifted_pairs, GG_LANES, 16, shrink_strip<PairStrip<>, ShiftedMosaicReader>)
KERNEL (sweep_shifted_mosaic8, GG_LANES, 12,
        shrink_strip<MosaicStrip<8, true>, ShiftedMosaicReader>)
KERNEL (sweep_shifted_mono8, GG_LANES, 16, shrink_strip<MonoStrip<8, true>, ShiftedSpanReader>)
KERNEL (sweep_shifted_mono10, GG_LANES, 16, shrink_strip<MonoStrip<10, true>, ShiftedSpanReader>)
KERNEL (sweep_shifted_mono12, GG_LANES, 16, shrink_strip<MonoStrip<12, true>, ShiftedSpanReader>)
KERNEL (sweep_legacy_mono12, GG_LANES, 16, shrink_strip<MonoStrip<12, true>, ShiftedSpanReader>)
KERNEL (sweep_shifted_mono16, GG_LANES, 16, shrink_strip<MonoStrip<16, true>, ShiftedSpanReader>)
KERNEL (sweep_shifted_rgb, GG_LANES, 16, shrink_strip<RgbStrip, ShiftedSpanReader>)
KERNEL (sweep_shifted_yuv, GG_LANES, 16, shrink_strip<YuvStrip, ShiftedSpanReader>)
