/* polar= on uncorrected bytes, as a source that needs no tile. A cell's four bytes in a word give a
 * component in one instruction. */
#pragma once

#include "polar.h"
#include "sources.cuh"
#include "strip.cuh"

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
    SpanReader<8, (halo > 0)> reader (arg->job.input, view.x);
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

  /* The weights are signed bytes in the order of the cell's sites, and the scale a power of two. */
  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  mix (const uint32_t (*cells)[4 + 2 * halo], uint32_t weights, float scale) const
  {
    constexpr float carrier = 12582912; /* this one takes negative numbers too */
    float values[n_rows + 2 * halo][4 + 2 * halo];
    Pixels<n_colours, n_rows> out;

    FOR (y, n_rows + 2 * halo)
      FOR (x, 4 + 2 * halo)
        values[y][x] = __fmaf_rn (
            __uint_as_float (add_products (cells[y][x], weights, __float_as_uint (carrier))), scale,
            -carrier * scale);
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
                          return gg_px_bilinear (find_neighbours (at), is_green);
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

    Pixels<n_colours, n_rows> out = mix<n_rows> (cells, 0x010000FF, 1),
                              other = mix<n_rows> (cells, 0x00FF0100, 1);
    auto combine = [&] (auto function) {
      FOR (c, n_colours)
        FOR_EACH_PIXEL (y, x, n_rows)
          out.at[c][y][x] = function (out.at[c][y][x], other.at[c][y][x]);
    };

    if (arg.has (GG_AOLP)) {
      combine ([] (float s1, float s2) { return gg_px_find_aolp (s1, s2); });
      return out;
    }
    combine ([] (float s1, float s2) { return s1 * s1 + s2 * s2; });
    other = mix<n_rows> (cells, 0x01010101, 0.5f);
    combine ([] (float square, float s0) { return gg_px_find_dolp_of_square (s0, square); });
    return out;
  }
};

template <int, int> using MonoPolarBytes = PolarBytes<1>;
template <int, int> using ColourPolarBytes = PolarBytes<3>;
