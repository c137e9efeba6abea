/* The ways from a tile of samples to linear pixels. A source is a template on the most that it
 * develops at once, and has:
 *
 *   n_channels, binning, n_floats     what it makes, of how many input pixels each way, in what
 * room load (view, width, height)        for the whole block; both are multiples of 4
 *   develop<n_rows> (x, y, component) a lane's pixels from a multiple of 4 and of 2 on */
#pragma once

#include "demosaic.h"
#include "fill.cuh"

/* Mono, or RGB as the camera sent it. */
template <int n_planes, int most_width, int most_height> struct Planes {
  static constexpr int n_channels = n_planes, binning = 1;
  static constexpr int n_floats = n_planes * most_width * most_height;
  Pass arg;
  float *floats;

  METHOD void
  load (View view, int width, int height)
  {
    Samples<n_planes, most_width, most_height, 0>::fill (arg, view, width, height, floats);
  }

  template <int n_rows>
  METHOD Pixels<n_planes, n_rows>
  develop (int x, int y, int) const
  {
    Pixels<n_planes, n_rows> out;
    FOR (c, n_planes)
      FOR (row, n_rows)
        load_quad (out.at[c][row],
                   floats +
                       ((n_planes == 3 && arg->job.write.swap_red_blue ? 2 - c : c) * most_height +
                        y + row) *
                           most_width +
                       x);
    return out;
  }
};

template <int width, int height> using Mono = Planes<1, width, height>;
template <int width, int height> using Colour = Planes<3, width, height>;

template <int most_width, int most_height> struct Bin2 {
  static constexpr int n_channels = 3, binning = 2, pitch = 2 * most_width;
  static constexpr int n_floats = pitch * 2 * most_height;
  Pass arg;
  float *floats;
  int site;

  METHOD void
  load (View view, int width, int height)
  {
    site = order_site (arg, view.find_site (arg->job.input));
    Samples<1, pitch, 2 * most_height, 0>::fill (arg, view, 2 * width, 2 * height, floats);
  }

  template <int n_rows>
  METHOD Pixels<3, n_rows>
  develop (int x, int y, int) const
  {
    Pixels<3, n_rows> out;

    FOR (row, n_rows) {
      Window<8, 1> reds, blues;
      reds.load (floats + (2 * (y + row) + site / 2) * pitch + 2 * x, 0);
      blues.load (floats + (2 * (y + row) + 1 - site / 2) * pitch + 2 * x, 0);
      FOR (i, 4) {
        const float *red = reds.at[0] + 2 * i, *blue = blues.at[0] + 2 * i;
        out.at[0][row][i] = site % 2 ? red[1] : red[0];
        out.at[1][row][i] = 0.5f * (site % 2 ? red[0] + blue[1] : red[1] + blue[0]);
        out.at[2][row][i] = site % 2 ? blue[0] : blue[1];
      }
    }
    return out;
  }
};

/* Of the sample at `at (0, 0)`. */
template <typename At>
GG_PIXEL GgNeighbours
find_neighbours (At at)
{
  return {at (0, 0),
          at (-1, 0) + at (1, 0),
          at (0, -1) + at (0, 1),
          at (-2, 0) + at (2, 0),
          at (0, -2) + at (0, 2),
          (at (-1, -1) + at (-1, 1)) + (at (1, -1) + at (1, 1))};
}

/* Sorts each sample, and the two colours that `find_missing (x, y, is_green)` gives for it, into
 * RGB. With a constant site, no choice is left for the GPU. */
template <int n_rows, typename Sample, typename FindMissing>
GG_PIXEL void
assemble (Pixels<3, n_rows> &out, int first_site, Sample sample, FindMissing find_missing)
{
  FOR_EACH_PIXEL (y, x, n_rows) {
    int site = first_site ^ (x % 2 + y % 2 * 2);
    bool is_green = site == 1 || site == 2;
    GgMissing missing = find_missing (x, y, is_green);
    float own = sample (x, y), of_row = is_green ? missing.a : own;

    out.at[0][y][x] = site < 2 ? of_row : missing.b;
    out.at[1][y][x] = is_green ? own : missing.a;
    out.at[2][y][x] = site < 2 ? missing.b : of_row;
  }
}

/* The same, with code of its own for each site. */
template <int n_rows, typename Sample, typename FindMissing>
GG_PIXEL void
assemble_by_site (Pixels<3, n_rows> &out, int site, Sample sample, FindMissing find_missing)
{
  if (site < 2) {
    if (site == 0)
      assemble (out, 0, sample, find_missing);
    else
      assemble (out, 1, sample, find_missing);
  } else {
    if (site == 2)
      assemble (out, 2, sample, find_missing);
    else
      assemble (out, 3, sample, find_missing);
  }
}

GG_PIXEL GgMissing
clip_missing (Pass arg, GgMissing missing)
{
  return {gg_px_clip (missing.a, arg->lowest, arg->highest),
          gg_px_clip (missing.b, arg->lowest, arg->highest)};
}

/* Bilinear and Malvar. */
template <int most_width, int most_height> struct Mosaic {
  static constexpr int n_channels = 3, binning = 1, halo = 2, pitch = most_width + 2 * halo;
  static constexpr int n_floats = pitch * (most_height + 2 * halo);
  Pass arg;
  float *floats;
  int site;

  METHOD void
  load (View view, int width, int height)
  {
    site = order_site (arg, view.find_site (arg->job.input));
    Samples<1, most_width, most_height, halo>::fill (arg, view, width, height, floats);
  }

  template <int n_rows>
  METHOD Pixels<3, n_rows>
  develop (int left, int top, int) const
  {

    Window<8, n_rows + 4> window;
    Pixels<3, n_rows> out;

    window.load (floats + top * pitch + left, pitch);
    auto sample = [&] (int x, int y) { return window.at[y + halo][x + halo]; };
    auto around = [&] (int x, int y) {
      return find_neighbours ([&] (int dx, int dy) { return sample (x + dx, y + dy); });
    };

    if (arg.has (GG_BILINEAR))
      assemble_by_site (out, site, sample, [&] (int x, int y, bool is_green) {
        return gg_px_bilinear (around (x, y), is_green);
      });
    else if (!arg.has (GG_UNBOUNDED))
      assemble_by_site (out, site, sample, [&] (int x, int y, bool is_green) {
        GgMissing missing = gg_px_malvar (around (x, y), is_green);
        return GgMissing{__saturatef (missing.a), __saturatef (missing.b)};
      });
    else
      assemble (out, site, sample, [&] (int x, int y, bool is_green) {
        return clip_missing (arg, gg_px_malvar (around (x, y), is_green));
      });
    return out;
  }
};

template <int n_channels, int n_rows>
GG_PIXEL void
apply_matrix (Pass arg, Pixels<n_channels, n_rows> &pixels)
{
  if constexpr (n_channels == 3) {
    const float *m = arg->job.develop.matrix;
    auto apply = [&] (auto clip) {
      FOR_EACH_PIXEL (y, x, n_rows) {
        float r = pixels.at[0][y][x], g = pixels.at[1][y][x], b = pixels.at[2][y][x];
        FOR (c, 3)
          pixels.at[c][y][x] = clip (m[3 * c] * r + m[3 * c + 1] * g + m[3 * c + 2] * b);
      }
    };

    if (!arg.has (GG_MATRIX))
      return;
    if (!arg.has (GG_UNBOUNDED))
      apply ([] (float value) { return __saturatef (value); });
    else
      apply ([&] (float value) { return gg_px_clip (value, arg->lowest, arg->highest); });
  }
}
