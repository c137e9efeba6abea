/* polar= on uncorrected bytes, as a source that needs no tile. A cell's four bytes in a word give a
 * component in one instruction. */
#pragma once

#include "polar.h"
#include "strip-sources.cuh"

/* The weights are signed bytes in the order of the cell's sites, and the scale a power of two. */
GG_PIXEL float
weigh_cell (uint32_t cell, uint32_t weights, float scale)
{
  constexpr float carrier = 12582912; /* this one takes negative numbers too */

  return __fmaf_rn (__uint_as_float (add_products (cell, weights, __float_as_uint (carrier))),
                    scale, -carrier * scale);
}

constexpr uint32_t S0_WEIGHTS = 0x01010101, S1_WEIGHTS = 0x010000FF, S2_WEIGHTS = 0x00FF0100;

/* The angle from 0 to `full_scale`, within 1.4e-5 of that, which is for bytes alone. It is found
 * from the middle of a quadrant, so that the signs are all that is left to choose by. */
GG_PIXEL float
approximate_aolp (float s1, float s2, float full_scale)
{
  auto turn = [] (float value, float by) {
    return __uint_as_float (__float_as_uint (value) ^ (__float_as_uint (by) & 0x80000000));
  };
  /* Without polarization, clipping makes 0 of the quotient. */
  float t = __saturatef (fabsf (s2) * gg_px_reciprocal (fabsf (s1) + fabsf (s2))) - 0.5f, u = t * t;
  float slope = 0.31805961f * full_scale +
                u * (-0.40893171f * full_scale +
                     u * (0.74490918f * full_scale + u * (-0.79420041f * full_scale)));

  return 0.5f * full_scale -
         turn (0.25f * full_scale + turn (0.125f * full_scale - t * slope, s1), s2);
}

/* For a mono sensor. Its mix is in 8-bit codes. */
struct PolarStrip : CellStrip<1> {
  using CellStrip::CellStrip;

  METHOD void
  mix (int, SpanPixels<1> &row) const
  {
    FOR (x, SPAN) {
      uint32_t cell = __byte_perm (rows[0].own[x / 2], rows[1].own[x / 2], x % 2 ? 0x7632 : 0x5410);
      float s1 = weigh_cell (cell, S1_WEIGHTS, 1), s2 = weigh_cell (cell, S2_WEIGHTS, 1);

      find_value (row, 0, x) =
          arg.has (GG_AOLP)   ? approximate_aolp (s1, s2, 255)
          : arg.has (GG_DOLP) ? 255 * gg_px_find_dolp (weigh_cell (cell, S0_WEIGHTS, 0.5f), s1, s2)
                              : weigh_cell (cell, S0_WEIGHTS, 0.25f);
    }
  }
};

template <int n_colours> struct PolarBytes {
  static constexpr int n_channels = n_colours, n_floats = 1, halo = n_colours == 3;
  Pass arg;
  float *floats;
  View view;

  template <int n_rows> using Cells = uint32_t[n_rows + 2 * halo][4 + 2 * halo];

  METHOD void
  load (View tile_view, int, int)
  {
    view = tile_view;
  }

  template <int n_rows>
  METHOD void
  load_cells (int top, Cells<n_rows> &cells) const
  {
    SpanReader<8, (halo > 0)> reader (arg, view.x);
    int first_row = view.y / 2 + top - halo, height = reader.height / 2;

    FOR (y, n_rows + 2 * halo) {
      int row = min (abs (first_row + y), 2 * height - 2 - first_row - y);
      const uint8_t *place = reader.column + (uint32_t) (2 * row) * reader.pitch;
      SpanWords<8> upper, lower;

      reader.load_at (place, upper);
      reader.load_at (place + reader.pitch, lower);
      FOR (x, 4)
        cells[y][halo + x] =
            __byte_perm (upper.own[x / 2], lower.own[x / 2], x % 2 ? 0x7632 : 0x5410);
      if constexpr (halo > 0) {
        cells[y][0] = reader.is_first ? cells[y][2] : __byte_perm (upper.left, lower.left, 0x7632);
        cells[y][5] = reader.is_last ? cells[y][3] : __byte_perm (upper.right, lower.right, 0x5410);
      }
    }
  }

  /* A quotient does not mind that its terms are sums of the neighbours instead of means. */
  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  mix (const uint32_t (*cells)[4 + 2 * halo], uint32_t weights, float scale) const
  {
    float values[n_rows + 2 * halo][4 + 2 * halo];
    Pixels<n_colours, n_rows> out;

    FOR (y, n_rows + 2 * halo)
      FOR (x, 4 + 2 * halo)
        values[y][x] = weigh_cell (cells[y][x], weights, scale);
    auto sample = [&] (int x, int y) { return values[y + halo][x + halo]; };
    if constexpr (n_colours == 1) {
      FOR_EACH_PIXEL (y, x, n_rows)
        out.at[0][y][x] = sample (x, y);
    } else {
      assemble_by_site (out, order_site (arg, view.find_site (arg->job.input, 1)), sample,
                        [&] (int x, int y, bool is_green) {
                          auto at = [&] (int dx, int dy) {
                            return max (abs (dx), abs (dy)) == 2 ? 0 : sample (x + dx, y + dy);
                          };
                          GgNeighbours around = find_neighbours (at);

                          return !arg.has (GG_DOLP | GG_AOLP) ? gg_px_bilinear (around, is_green)
                                 : is_green
                                     ? GgMissing{around.across1, around.down1}
                                     : GgMissing{around.across1 + around.down1, around.corners};
                        });
    }
    return out;
  }

  /* The degree and the angle are from 0 to 1, and not in units. */
  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  develop (int, int top, int component) const
  {
    Cells<n_rows> cells;

    load_cells<n_rows> (top, cells);
    if (!arg.has (GG_DOLP | GG_AOLP))
      return mix<n_rows> (cells, arg->cell_weights[component], arg->cell_scales[component]);

    Pixels<n_colours, n_rows> out = mix<n_rows> (cells, S1_WEIGHTS, 1),
                              other = mix<n_rows> (cells, S2_WEIGHTS, 1);
    auto combine = [&] (auto function) {
      FOR (c, n_colours)
        FOR_EACH_PIXEL (y, x, n_rows)
          out.at[c][y][x] = function (out.at[c][y][x], other.at[c][y][x]);
    };

    if (arg.has (GG_AOLP)) {
      combine ([] (float s1, float s2) {
        return n_colours == 3 ? approximate_aolp (s1, s2, 1) : gg_px_find_aolp (s1, s2);
      });
      return out;
    }
    combine ([] (float s1, float s2) { return s1 * s1 + s2 * s2; });
    other = mix<n_rows> (cells, S0_WEIGHTS, 0.5f);
    /* One special function instead of two. Without polarization, clipping makes 0 of the NaN. */
    combine ([] (float square, float s0) {
      return n_colours == 3 ? __saturatef (square * find_reciprocal_root (square * s0 * s0))
                            : gg_px_find_dolp_of_square (s0, square);
    });
    return out;
  }
};

template <int, int> using MonoPolarBytes = PolarBytes<1>;
template <int, int> using ColourPolarBytes = PolarBytes<3>;
