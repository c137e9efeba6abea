/* polar=, for a mono sensor and for one with a mosaic of cells. */
#pragma once

#include "polar.h"
#include "sources.cuh"

template <int n_colours, int most_width, int most_height> struct Polarization {
  /* One cell all round for the demosaic. */
  static constexpr int n_channels = n_colours, binning = 2, halo = n_colours == 3 ? 2 : 0;
  static constexpr int pitch = 2 * (most_width + halo), n_floats = pitch * 2 * (most_height + halo);
  const GgArgument &arg;
  float *floats;
  View view;

  METHOD void
  load (View tile_view, int width, int height)
  {
    view = tile_view;
    Samples<1, 2 * most_width, 2 * most_height, halo, halo, 1>::fill (arg, view, 2 * width,
                                                                      2 * height, floats);
  }

  /* A component that is linear in the angles. */
  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  mix (int left, int top, GgPolar polar, int component) const
  {
    GgAngles w = gg_px_weigh_angles (polar, component);
    float cells[n_rows + halo][4 + halo];
    Pixels<n_colours, n_rows> out;

    /* The cells are turned with the tile. */
    if (view.mirror_x)
      w = {w.at_45, w.at_90, w.at_0, w.at_135};
    if (view.mirror_y)
      w = {w.at_135, w.at_0, w.at_90, w.at_45};
    if (view.transpose)
      w = {w.at_90, w.at_135, w.at_45, w.at_0};
    FOR (y, n_rows + halo) {
      Window<8 + 2 * halo, 2> window;
      window.load (floats + 2 * (top + y) * pitch + 2 * left, pitch);
      FOR (x, 4 + halo)
        cells[y][x] = w.at_90 * window.at[0][2 * x] + w.at_45 * window.at[0][2 * x + 1] +
                      w.at_135 * window.at[1][2 * x] + w.at_0 * window.at[1][2 * x + 1];
    }

    if constexpr (n_colours == 1) {
      FOR_EACH_PIXEL (y, x, n_rows)
        out.at[0][y][x] = cells[y][x];
    } else {
      auto sample = [&] (int x, int y) { return cells[y + 1][x + 1]; };
      assemble_by_site (out, view.find_site (arg.job.input, 1), sample,
                        [&] (int x, int y, bool is_green) {
                          auto at = [&] (int dx, int dy) {
                            return abs (dx + dy) == 2 && dx * dy == 0 ? 0 : sample (x + dx, y + dy);
                          };
                          return gg_px_bilinear (find_neighbours (at), is_green);
                        });
    }
    return out;
  }

  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  develop (int left, int top, int component) const
  {
    GgPolar polar = arg.job.develop.polar;
    bool is_linear = polar != GG_POLAR_DOLP && polar != GG_POLAR_AOLP;
    float full_scale = arg.job.input.full_scale * arg.unit;
    Pixels<n_colours, n_rows> out = {};

    /* The degree and the angle take S2, S1 and S0 in turn. */
#pragma unroll 1
    for (int turn = 2; turn >= (is_linear ? 2 : polar == GG_POLAR_AOLP); turn--) {
      auto next = mix<n_rows> (left, top, is_linear ? polar : GG_POLAR_STOKES,
                               is_linear ? component : turn);
      auto combine = [&] (auto function) {
        FOR (c, n_colours)
          FOR_EACH_PIXEL (y, x, n_rows)
            out.at[c][y][x] = function (next.at[c][y][x], out.at[c][y][x]);
      };

      if (turn == 2)
        out = next;
      else if (polar == GG_POLAR_AOLP)
        combine ([&] (float s1, float s2) { return full_scale * gg_px_find_aolp (s1, s2); });
      else if (turn == 1)
        combine ([] (float s1, float s2) { return s1 * s1 + s2 * s2; });
      else
        combine ([&] (float s0, float square) {
          return full_scale * gg_px_find_dolp_of_square (s0, square);
        });
    }
    return out;
  }
};

template <int width, int height> using MonoPolar = Polarization<1, width, height>;
template <int width, int height> using ColourPolar = Polarization<3, width, height>;
