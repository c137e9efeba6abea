/* The part of the developed image that a tile of a warp looks at, in shared memory. */
#pragma once

#include "filters.h"
#include "sources.cuh"

template <template <int, int> typename SourceOf, int side> struct Patch {
  using Source = SourceOf<side, side>;
  static constexpr int n_channels = Source::n_channels, plane_floats = side * side;
  /* Samples that are pixels already stay where they were read. */
  static constexpr bool is_in_place = std::is_same_v<Source, Planes<n_channels, side, side>>;
  static constexpr int n_floats = n_channels * plane_floats + (is_in_place ? 0 : Source::n_floats);
  Pass arg;
  float *floats;

  /* Those on the patch's edge come out right only where that is the image's. */
  METHOD void
  sharpen (GgRect rect) const
  {
    constexpr int n_turns = (plane_floats / 4 + GG_THREADS - 1) / GG_THREADS;
    const GgDevelop &develop = arg->job.develop;
    int width = min (rect.width, develop.width - rect.x),
        height = min (rect.height, develop.height - rect.y);
    int n_items = (width + 3) / 4 * height;
    Raster raster ((width + 3) / 4);

#pragma unroll 1
    for (float *plane = floats; plane < floats + n_channels * plane_floats; plane += plane_floats) {
      float results[n_turns][4];

      FOR (turn, n_turns) {
        if (turn * GG_THREADS + THREAD >= n_items)
          break;
        int2 item = raster.find (turn * GG_THREADS + THREAD);
        auto reflect = [] (int i, int n) {
          return max (min (min (abs (i), 2 * (n - 1) - i), n - 1), 0);
        };
        const float *row = plane + item.y * side,
                    *above = plane + reflect (item.y - 1, height) * side;
        const float *below = plane + reflect (item.y + 1, height) * side;
        float centres[6], blurred[6];

        FOR (i, 6) {
          int x = reflect (4 * item.x + i - 1, width);
          centres[i] = row[x];
          blurred[i] = gg_px_blur_line (above[x], centres[i], below[x]);
        }
        FOR (i, 4)
          results[turn][i] = gg_px_clip (
              gg_px_sharpen (centres[i + 1],
                             gg_px_blur_line (blurred[i], blurred[i + 1], blurred[i + 2]),
                             develop.sharpen),
              arg->lowest, arg->highest);
      }
      __syncthreads ();
      FOR (turn, n_turns) {
        if (turn * GG_THREADS + THREAD >= n_items)
          break;
        int2 item = raster.find (turn * GG_THREADS + THREAD);
        store_quad (plane + item.y * side + 4 * item.x, results[turn]);
      }
    }
    __syncthreads ();
  }

  /* For the whole block. The rectangle is in developed pixels, and its sides are multiples of 4. */
  METHOD void
  fill (GgRect rect) const
  {
    Source source = {arg, floats + (is_in_place ? 0 : n_channels * plane_floats)};
    Raster raster (rect.width / 4);

    source.load ({Source::binning * rect.x, Source::binning * rect.y}, rect.width, rect.height);
    if (!is_in_place ||
        (n_channels == 3 && (arg.has (GG_MATRIX) || arg->job.write.swap_red_blue))) {
#pragma unroll 1
      for (int i = THREAD; i < raster.width * rect.height / 2; i += GG_THREADS) {
        int2 item = raster.find (i);
        auto pixels = source.template develop<2> (4 * item.x, 2 * item.y, 0);

        apply_matrix (arg, pixels);
        FOR (c, n_channels)
          FOR (y, 2)
            store_quad (floats + c * plane_floats + (2 * item.y + y) * side + 4 * item.x,
                        pixels.at[c][y]);
      }
      __syncthreads ();
    }
    if (arg.has (GG_SHARPENED))
      sharpen (rect);
  }
};
