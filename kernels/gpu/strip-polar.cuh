/* The degree and the angle from a colour sensor's bytes, as a source that needs no tile. A cell's
 * four bytes in a word give a Stokes component in one instruction. */
#pragma once

#include "polar.h"
#include "sources.cuh"
#include "strip.cuh"

template <int, int> struct PolarBytes {
  static constexpr int n_channels = 3, n_floats = 1;
  Pass arg;
  float *floats;
  View view;

  METHOD void
  load (View tile_view, int, int)
  {
    view = tile_view;
  }

  template <int n_rows>
  METHOD Pixels<3, n_rows>
  develop (int, int top, int) const
  {
    SpanReader<8, true> reader (arg->job.input, view.x);
    int first_row = view.y / 2 + top - 1, height = reader.height / 2,
        site = order_site (arg, view.find_site (arg->job.input, 1));
    uint32_t cells[n_rows + 2][6];

    FOR (y, n_rows + 2) {
      const uint8_t *place =
          reader.column +
          (uint32_t) (2 * min (abs (first_row + y), 2 * height - 2 - first_row - y)) * reader.pitch;
      SpanWords<8> upper, lower;

      reader.load_at (place, upper);
      reader.load_at (place + reader.pitch, lower);
      FOR (x, 4)
        cells[y][1 + x] = __byte_perm (upper.own[x / 2], lower.own[x / 2], x % 2 ? 0x7632 : 0x5410);
      cells[y][0] = reader.is_first ? cells[y][2] : __byte_perm (upper.left, lower.left, 0x7632);
      cells[y][5] = reader.is_last ? cells[y][3] : __byte_perm (upper.right, lower.right, 0x5410);
    }

    /* The weights are signed bytes in the order of the cell's sites. This carrier takes negative
     * numbers too. */
    auto demosaic = [&] (uint32_t weights) {
      constexpr float carrier = 12582912;
      Pixels<3, n_rows> out;
      float values[n_rows + 2][6];

      FOR (y, n_rows + 2)
        FOR (x, 6)
          values[y][x] =
              __uint_as_float (add_products (cells[y][x], weights, __float_as_uint (carrier))) -
              carrier;
      auto sample = [&] (int x, int y) { return values[y + 1][x + 1]; };
      assemble_by_site (out, site, sample, [&] (int x, int y, bool is_green) {
        auto at = [&] (int dx, int dy) {
          return max (abs (dx), abs (dy)) == 2 ? 0 : sample (x + dx, y + dy);
        };
        return gg_px_bilinear (find_neighbours (at), is_green);
      });
      return out;
    };
    Pixels<3, n_rows> out = demosaic (0x010000FF), s2 = demosaic (0x00FF0100);
    float full_scale = arg->job.input.full_scale * arg->unit;

    FOR (c, 3)
      FOR_EACH_PIXEL (y, x, n_rows) {
        float &s1 = out.at[c][y][x], other = s2.at[c][y][x];
        s1 = arg.has (GG_AOLP) ? full_scale * gg_px_find_aolp (s1, other) : s1 * s1 + other * other;
      }
    if (arg.has (GG_DOLP)) {
      Pixels<3, n_rows> sums = demosaic (0x01010101);
      FOR (c, 3)
        FOR_EACH_PIXEL (y, x, n_rows)
          out.at[c][y][x] =
              full_scale * gg_px_find_dolp_of_square (0.5f * sums.at[c][y][x], out.at[c][y][x]);
    }
    return out;
  }
};
