/* Strips to planar floats at a smaller size. */
#include "strip-matrix.h"

#include "finish.h"

GG_PIXEL void
store_shrunk (const GgStrips &strips, const float *totals, int x, int y)
{
  const GgWrite &write = strips.write;
  float pixel[GG_SPAN] = {};

  GG_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] = fminf (totals[c] * strips.scale, 255);
  if (write.tone.is_active)
    gg_px_apply_tone (&write.tone, pixel);
  GG_UNROLL
  for (int c = 0; c < 3; c++) {
    size_t at = ((size_t) c * write.height + y) * write.width + x;
    float value = pixel[c] * write.gain[c] + write.bias[c];

    if (write.store == GG_STORE_F16)
      ((uint16_t *) write.data)[at] = (uint16_t) gg_px_to_half (value);
    else
      ((float *) write.data)[at] = value;
  }
}

/* The strip's columns that an output column covers; those at its ends only in part. */
struct alignas (16) Span {
  uint32_t left, right;
  float left_weight, right_weight;
};
static_assert (sizeof (Span) == GG_SPAN_BYTES);

/* The sums of the strip's columns over one output row. After them come the spans, and then the
 * warp's output pixels. */
extern __shared__ __align__ (16) float column_sums[];

GG_PIXEL Span *
get_spans ()
{
  return (Span *) (column_sums + 3 * GG_SWEEP_WIDTH);
}

/* `shift` is from the strip's first column to the region's. Positions are in 1 / n_columns of an
 * input pixel. */
GG_PIXEL Span
find_span (const GgStrips &strips, uint32_t column, int shift)
{
  uint32_t in = strips.region.width, out = strips.n_columns;
  uint32_t start = column * in, stop = start + in - 1, left = start / out, right = stop / out;
  float per_unit = gg_px_reciprocal ((float) out);

  return {left + shift, right + shift, (float) ((left + 1) * out - start) * per_unit,
          (float) (stop + 1 - right * out) * per_unit};
}

/* Not inlined, as the sweep is unrolled. It is then slow to read the kernel's argument, and its
 * registers come on top of the sweep's, so it does as little as it can. */
static __device__ __noinline__ void
sum_spans (int n_columns, int place)
{
  __syncwarp ();
#pragma unroll 1
  for (int column = GG_LANE; column < n_columns; column += GG_LANES) {
    Span span = get_spans ()[column];
    float totals[3];

    GG_UNROLL
    for (int c = 0; c < 3; c++)
      totals[c] = span.left_weight * column_sums[c * GG_SWEEP_WIDTH + span.left] +
                  span.right_weight * column_sums[c * GG_SWEEP_WIDTH + span.right];
#pragma unroll 2
    for (uint32_t i = span.left + 1; i < span.right; i++) {
      GG_UNROLL
      for (int c = 0; c < 3; c++)
        totals[c] += column_sums[c * GG_SWEEP_WIDTH + i];
    }
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      column_sums[place + 3 * column + c] = totals[c];
  }
  __syncwarp ();
}

/* Rows are summed in registers, and columns only once an output row is complete. The sweep begins
 * within the output row before the warp's first, whose sums are thrown away. */
template <typename Window>
GG_PIXEL void
shrink_strip (const GgStrips &strips)
{
  const GgRect &region = strips.region;
  int first_column = blockIdx.x * strips.columns_per_warp,
      n_columns = min (strips.columns_per_warp, strips.n_columns - first_column);
  int x = (region.x + (int) ((uint32_t) first_column * region.width / strips.n_columns)) &
          -GG_SWEEP_SPAN;
  int first_row = blockIdx.y * strips.rows_per_warp,
      end_row = min (first_row + strips.rows_per_warp, strips.n_rows);
  uint32_t top = (uint32_t) first_row * region.height;
  int y = GG_SWEEP_ALIGN (strips.mosaic,
                          region.y + (int) ((top + strips.n_rows - 1) / strips.n_rows) - 1);
  /* How far the output row reaches past the top of the input row, in 1 / n_rows of one. */
  int out_row = first_row - 1, reach = (int) (top - (uint32_t) ((y - region.y) * strips.n_rows));
  float per_unit = 1 / (float) strips.n_rows;
  Linear sums = {};
  Window window (strips.mosaic);
  Matrix<Clip::to_unit> matrix (strips);
  auto find_place = [&] (int row) {
    return 3 * GG_SWEEP_WIDTH + (4 + 3 * (row - first_row)) * strips.columns_per_warp;
  };

  for (int column = GG_LANE; column < n_columns; column += GG_LANES)
    get_spans ()[column] = find_span (strips, first_column + column, region.x - x);
  gg_sweep (strips.mosaic, window, x, y, [&] (int, int, const typename Window::Row &colours) {
    Linear row = matrix (colours);

    if (reach > strips.n_rows) {
      GG_UNROLL
      for (int i = 0; i < 3 * GG_SWEEP_SPAN; i++)
        sums.c[i / GG_SWEEP_SPAN][i % GG_SWEEP_SPAN] += row.c[i / GG_SWEEP_SPAN][i % GG_SWEEP_SPAN];
      reach -= strips.n_rows;
      return true;
    }

    float share = (float) reach * per_unit, rest = (float) (strips.n_rows - reach) * per_unit;
    GG_UNROLL
    for (int c = 0; c < 3; c++) {
      float whole[GG_SWEEP_SPAN];
      GG_UNROLL
      for (int i = 0; i < GG_SWEEP_SPAN; i++) {
        whole[i] = sums.c[c][i] + share * row.c[c][i];
        sums.c[c][i] = rest * row.c[c][i];
      }
      gg_px_store_quad (column_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE, whole);
      gg_px_store_quad (column_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE + 4, whole + 4);
    }
    if (out_row >= first_row)
      sum_spans (n_columns, find_place (out_row));
    reach += region.height - strips.n_rows;
    return ++out_row < end_row;
  });

  for (int row = first_row; row < end_row; row++)
    for (int column = GG_LANE; column < n_columns; column += GG_LANES)
      store_shrunk (strips, column_sums + find_place (row) + 3 * column, first_column + column,
                    row);
}

KERNEL (shrink, 16)
{
  shrink_strip<GgPairWindow> (strips);
}

KERNEL (corrected_shrink, 12)
{
  shrink_strip<GgFloatWindow> (strips);
}
