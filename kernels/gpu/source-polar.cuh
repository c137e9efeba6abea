/* polar=, for a mono sensor and for one with a mosaic of cells. */
#pragma once

#include "polar.h"
#include "sources.cuh"

template <int n_colours, int most_width, int most_height> struct Polarization {
  /* One cell all round for the demosaic. */
  static constexpr int n_channels = n_colours, binning = 2, halo = n_colours == 3 ? 2 : 0;
  static constexpr int pitch = 2 * (most_width + halo), n_floats = pitch * 2 * (most_height + halo);
  Pass arg;
  float *floats;
  View view;

  METHOD void
  load (View tile_view, int width, int height)
  {
    view = tile_view;
    Samples<1, 2 * most_width, 2 * most_height, halo, halo, 1>::fill (arg, view, 2 * width,
                                                                      2 * height, floats);
  }

  template <int n_rows> using Cells = float[n_rows + halo][4 + halo];

  /* Calls `take (x, y, angles)` for the lane's cells, as they lie in the tile. */
  template <int n_rows, typename Take>
  METHOD void
  for_each_cell (int left, int top, Take take) const
  {
    FOR (y, n_rows + halo) {
      Window<8 + 2 * halo, 2> window;
      window.load (floats + 2 * (top + y) * pitch + 2 * left, pitch);
      FOR (x, 4 + halo)
        take (x, y,
              GgAngles{window.at[0][2 * x], window.at[0][2 * x + 1], window.at[1][2 * x],
                       window.at[1][2 * x + 1]});
    }
  }

  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  demosaic (const Cells<n_rows> &cells) const
  {
    Pixels<n_colours, n_rows> out;

    if constexpr (n_colours == 1) {
      FOR_EACH_PIXEL (y, x, n_rows)
        out.at[0][y][x] = cells[y][x];
    } else {
      auto sample = [&] (int x, int y) { return cells[y + 1][x + 1]; };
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

  /* The cells are turned with the tile. */
  METHOD GgAngles
  weigh (GgPolar polar, int component) const
  {
    GgAngles w = gg_px_weigh_angles (polar, component);

    if (view.mirror_x)
      w = {w.at_45, w.at_90, w.at_0, w.at_135};
    if (view.mirror_y)
      w = {w.at_135, w.at_0, w.at_90, w.at_45};
    return view.transpose ? GgAngles{w.at_90, w.at_135, w.at_45, w.at_0} : w;
  }

  template <int n_rows>
  METHOD Pixels<n_colours, n_rows>
  develop (int left, int top, int component) const
  {
    GgPolar polar = arg->job.develop.polar;
    float full_scale = arg->job.input.full_scale * arg->unit;
    Cells<n_rows> first, second, third;

    if (!arg.has (GG_DOLP | GG_AOLP)) {
      GgAngles w = weigh (polar, component);
      for_each_cell<n_rows> (left, top, [&] (int x, int y, GgAngles at) {
        first[y][x] =
            w.at_90 * at.at_90 + w.at_45 * at.at_45 + w.at_135 * at.at_135 + w.at_0 * at.at_0;
      });
      return demosaic<n_rows> (first);
    }

    /* Turning can only swap S1 and S2 and change their signs, which the degree does not mind. */
    for_each_cell<n_rows> (left, top, [&] (int x, int y, GgAngles at) {
      first[y][x] = at.at_0 - at.at_90;
      second[y][x] = at.at_45 - at.at_135;
      third[y][x] = (at.at_0 + at.at_90) + (at.at_45 + at.at_135);
    });
    Pixels<n_colours, n_rows> out = demosaic<n_rows> (first), other = demosaic<n_rows> (second);
    auto combine = [&] (auto function) {
      FOR (c, n_colours)
        FOR_EACH_PIXEL (y, x, n_rows)
          function (out.at[c][y][x], other.at[c][y][x]);
    };

    if (arg.has (GG_DOLP)) {
      combine ([] (float &s1, float s2) { s1 = s1 * s1 + s2 * s2; });
      other = demosaic<n_rows> (third);
      combine ([&] (float &square, float sum) {
        square = full_scale * gg_px_find_dolp_of_square (0.5f * sum, square);
      });
      return out;
    }
    if (view.transpose || view.mirror_x || view.mirror_y) {
      GgAngles w1 = weigh (GG_POLAR_STOKES, 1), w2 = weigh (GG_POLAR_STOKES, 2);
      combine ([&] (float &s1, float &s2) {
        float turned = s1;
        s1 = w1.at_0 * turned + w1.at_45 * s2;
        s2 = w2.at_0 * turned + w2.at_45 * s2;
      });
    }
    combine ([&] (float &s1, float s2) { s1 = full_scale * gg_px_find_aolp (s1, s2); });
    return out;
  }
};

template <int width, int height> using MonoPolar = Polarization<1, width, height>;
template <int width, int height> using ColourPolar = Polarization<3, width, height>;
