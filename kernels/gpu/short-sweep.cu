/* Shrinking by any factor in one pass. A block has a few rows of a strip, which its warps share.
 * Their sums wait in shared memory until the sweep is over, and the registers are free. Blocks are
 * placed in the output, seen the input's way round, and so also make the bars of a letterbox. */
#include "strip-read.cuh"
#include "sweep.cuh"
#include "write.cuh"

constexpr int N_ROWS = GG_SHORT_SWEEP_ROWS;

/* With gaps. */
template <int n_channels>
using RowSums = float[N_ROWS][n_channels][GG_STRIP_WIDTH + GG_STRIP_WIDTH / GG_LANES];

/* Where the sums along one of the input's axes go in the output. */
struct Placement {
  int offset, n_sums;
  bool is_mirrored;

  /* It may be outside of the sums, where there is a bar. */
  METHOD int
  find_sum (int place) const
  {
    return is_mirrored ? n_sums - 1 + offset - place : place - offset;
  }

  METHOD bool
  is_picture (int place) const
  {
    return (uint32_t) (place - offset) < (uint32_t) n_sums;
  }

  /* The first sum of `n_places` from `place` on, and how many there are. That may be below 1. */
  METHOD int2
  find_sums (int place, int n_places) const
  {
    int first = find_sum (is_mirrored ? place + n_places - 1 : place);
    return make_int2 (max (first, 0), min (first + n_places, n_sums) - max (first, 0));
  }
};

template <int n_channels> struct ShortSweep {
  Pass arg;
  RowSums<n_channels> &sums;
  Placement across, down;
  int x, y;     /* of the block */
  int2 columns; /* its sums across: the first, and how many */
  int left;     /* of its strip, in the input */

  METHOD
  ShortSweep (Pass arg, RowSums<n_channels> &sums)
      : arg (arg), sums (sums), x ((int) blockIdx.x * arg->block_step_x),
        y ((int) blockIdx.y * N_ROWS)
  {
    const GgGeometry &g = arg->job.geometry;

    across = {g.transpose ? g.content.y : g.content.x, arg->resizing.across.n_out, g.mirror_x != 0};
    down = {g.transpose ? g.content.x : g.content.y, arg->resizing.down.n_out, g.mirror_y != 0};
    columns = across.find_sums (x, arg->block_step_x);
    left = find_strip_left (arg, columns.x);
  }

  template <typename Strip, template <int, bool> typename ReaderOf>
  METHOD void
  sum_own_rows () const
  {
    int2 rows = down.find_sums (y + WARP * arg->rows_per_warp, arg->rows_per_warp);
    int first = abs (rows.x - down.find_sum (y)), step = down.is_mirrored ? -1 : 1;

    if (min (rows.y, columns.y) > 0)
      sum_rows<Strip, ReaderOf> (
          arg, left, rows.x, rows.y, [&] (int row, const SpanPixels<n_channels> &whole) {
            if (row >= 0)
              FOR (c, n_channels) {
                float *to =
                    sums[first + step * row][n_channels == 3 && arg->swaps_colours ? 2 - c : c] +
                    skip_gaps (SPAN * LANE);
                FOR_EACH_PIXEL (quad, i, 2)
                  to[4 * quad + i] = whole.at[c][quad][i];
              }
          });
  }

  /* The means of one column of the output, in all of the block's rows. */
  METHOD void
  sum_column (int place, Pixels<n_channels, 2> &pixels, int to) const
  {
    const GgResizing &resizing = arg->resizing;
    int sum = min (max (across.find_sum (place), columns.x), columns.x + columns.y - 1);
    Span span =
        find_span (resizing.across, sum, 0, resizing.across.n_in, arg->job.develop.x - left);
    int first = skip_gaps (span.first), last = skip_gaps (span.last);

    FOR (c, n_channels)
      FOR (row, N_ROWS)
        pixels.at[c][to][row] =
            span.first_weight * sums[row][c][first] + span.last_weight * sums[row][c][last];
#pragma unroll 1
    for (int i = span.first + 1; i < span.last; i++)
      FOR (c, n_channels)
        FOR (row, N_ROWS)
          pixels.at[c][to][row] += sums[row][c][skip_gaps (i)];
    FOR (c, n_channels)
      FOR (row, N_ROWS)
        pixels.at[c][to][row] =
            __saturatef (pixels.at[c][to][row] * (resizing.across.share * resizing.down.share));
  }

  /* A lane sums two columns, which are a transposed output's rows. Rows that were not swept hold
   * anything, but are clipped to numbers, and the fill replaces them. */
  METHOD void
  write () const
  {
    const GgWrite &write = arg->job.write;
    const GgGeometry &geometry = arg->job.geometry;
    const GgRect &content = geometry.content;
    int end = min (x + arg->block_step_x, geometry.transpose ? write.height : write.width);
    bool has_fill =
        columns.y < end - x || !down.is_picture (y) || !down.is_picture (y + N_ROWS - 1);

    __syncthreads ();
#pragma unroll 1
    for (int place = x + 2 * THREAD; place - 2 * LANE < end; place += 2 * (int) blockDim.x) {
      int2 corner = make_int2 (y, place);
      Pixels<n_channels, 2> pixels = {};
      Pixels<1, 2> coverage;

      if (columns.y > 0)
        FOR (i, 2)
          sum_column (place + i, pixels, i);
      if (!geometry.transpose) {
        transpose_squares (pixels);
        corner = make_int2 (place & -4, y + (place & 2));
      }
      if (has_fill)
        FOR_EACH_PIXEL (row, i, 2)
          coverage.at[0][row][i] =
              (uint32_t) (corner.x + i - content.x) < (uint32_t) content.width &&
              (uint32_t) (corner.y + row - content.y) < (uint32_t) content.height;
      if ((place & -4) < end)
        RowWriter<1> (arg, nullptr, 0, corner.x, corner.y, write.width - corner.x)
            .write (pixels, has_fill, &coverage);
    }
  }
};

/* Several sources share a kernel, as its writer is most of the code. */
GG_PIXEL void
shrink_mono (Pass arg)
{
  __shared__ RowSums<1> sums;
  ShortSweep<1> block (arg, sums);
  int bits = arg->job.input.encoding.bits;

  if (bits == 8)
    block.sum_own_rows<MonoStrip<8, true>, ShiftedSpanReader> ();
  else if (bits == 10)
    block.sum_own_rows<MonoStrip<10, true>, ShiftedSpanReader> ();
  else if (bits == 12)
    block.sum_own_rows<MonoStrip<12, true>, ShiftedSpanReader> ();
  else
    block.sum_own_rows<MonoStrip<16, true>, ShiftedSpanReader> ();
  block.write ();
}

GG_PIXEL void
shrink_colour (Pass arg)
{
  __shared__ RowSums<3> sums;
  ShortSweep<3> block (arg, sums);

  if (arg.has (GG_YUV))
    block.sum_own_rows<YuvStrip, ShiftedSpanReader> ();
  else
    block.sum_own_rows<RgbStrip, ShiftedSpanReader> ();
  block.write ();
}

GG_PIXEL void
shrink_pairs (Pass arg)
{
  __shared__ RowSums<3> sums;
  ShortSweep<3> block (arg, sums);

  block.sum_own_rows<PairStrip<>, ShiftedMosaicReader> ();
  block.write ();
}

GG_PIXEL void
shrink_mosaic (Pass arg)
{
  __shared__ RowSums<3> sums;
  ShortSweep<3> block (arg, sums);
  int bits = arg->job.input.encoding.bits;

  if (bits == 8)
    block.sum_own_rows<MosaicStrip<8, true>, ShiftedMosaicReader> ();
  else if (bits == 12)
    block.sum_own_rows<MosaicStrip<12, true>, SpanReader> ();
  else
    block.sum_own_rows<MosaicStrip<16, true>, SpanReader> ();
  block.write ();
}

MEMBER (short_sweep_mono, 5, shrink_mono)
MEMBER (short_sweep_colour, 4, shrink_colour)
MEMBER (short_sweep_pairs, 4, shrink_pairs)
MEMBER (short_sweep_mosaic, 3, shrink_mosaic)
