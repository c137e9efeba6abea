/* Filling a tile with corrected samples. */
#pragma once

#include "correct-tile.cuh"
#include "read-rows.cuh"

/* Mirrors the `halo` columns beyond each side of the frame. Those whose counterparts are not in the
 * tile are further from its pixels than that. */
template <int n_planes, int halo, int cell_shift>
GG_PIXEL void
mirror_columns (Pass arg, const Tile &tile)
{
  const GgRect &rect = tile.rect;
  int width = arg->job.input.width & ~cell_shift;

  if (rect.x >= 0 && rect.x + rect.width <= width)
    return;
#pragma unroll 1
  for (int i = THREAD; i < 2 * halo * rect.height; i += GG_THREADS) {
    int row = i / (2 * halo), side = i % (2 * halo) - halo, x = side < 0 ? side : width + side;
    uint32_t to = x - rect.x, from = mirror<cell_shift> (x, width) - rect.x;

    if (max (to, from) < (uint32_t) rect.width)
      FOR (plane, n_planes)
        tile.find (to, row)[plane * tile.plane_floats] =
            tile.find (from, row)[plane * tile.plane_floats];
  }
  sync_tile ();
}

/* For a tile of that many samples: as few batches as registers allow, and those equally full. */
constexpr __host__ __device__ int
count_turns (int n_samples)
{
  int n_turns = (n_samples / 8 + GG_THREADS - 1) / GG_THREADS, n_batches = (n_turns + 4) / 5;
  return (n_turns + n_batches - 1) / n_batches;
}

/* A tile's samples in shared memory: up to `most_width` x `most_height`, and a halo `before` and
 * `after` them each way. `n_mirrored` columns beyond the frame's sides are needed. */
template <int n_planes, int most_width, int most_height, int before, int after = before,
          int cell_shift = 0, int n_mirrored = before>
struct Samples {
  static constexpr int pitch = most_width + before + after,
                       plane_floats = pitch * (most_height + before + after);
  static constexpr int n_floats = n_planes * plane_floats, n_turns = count_turns (plane_floats);
  static constexpr int n_rows = most_height + before + after;
  static constexpr bool is_whole =
      most_width >= GG_TILE_WIDTH; /* whatever the frame leaves of it */

  /* False if the tile or the format is not for the quick readers. */
  static METHOD bool
  read_quickly (Pass arg, View view, const Tile &tile, float *floats)
  {
    const GgReading &reading = arg->reading;
    bool has_bytes = !arg.has (GG_WIDE);

    if (tile.rect.y < reading.first_inner_row ||
        tile.rect.y + tile.rect.height > reading.end_of_inner_rows)
      return false;
    if constexpr (n_planes == 3) {
      if constexpr (pitch != GG_TILE_WIDTH)
        return false;
      else if (!view.transpose)
        read_colour_rows<n_rows, false> (arg, tile.rect, view, floats);
      else if (reading.row_pixels % 2 == 0)
        read_colour_rows<n_rows, true> (arg, tile.rect, view, floats);
      else
        return false;
    } else if constexpr (!is_whole) {
      Gains gains (arg, &tile.rect);
      if (has_bytes)
        read_inner_quads<GG_READER_BYTES, n_turns> (arg, tile, gains);
      else
        read_inner_quads<GG_READER_STREAM, n_turns> (arg, tile, gains);
    } else if (view.transpose) {
      if (has_bytes)
        read_sample_blocks<GG_READER_BYTES, pitch, n_rows> (arg, tile.rect, view, floats);
      else
        read_sample_blocks<GG_READER_STREAM, pitch, n_rows> (arg, tile.rect, view, floats);
    } else if (has_bytes) {
      read_sample_rows<GG_READER_BYTES, pitch, n_rows> (arg, tile.rect, view, floats);
    } else {
      read_sample_rows<GG_READER_STREAM, pitch, n_rows> (arg, tile.rect, view, floats);
    }
    return true;
  }

  /* The whole block must call it. `look_at_samples ()` gets them as they arrived, if the whole
   * correct step is to follow. */
  template <typename Look>
  static METHOD void
  fill (Pass arg, View view, int width, int height, float *floats, Look look_at_samples)
  {
    auto place = [&] {
      return view.place (width, height, before, after, floats, pitch, plane_floats);
    };

    if (!read_quickly (arg, view, place (), floats)) {
      if constexpr (n_planes == 3)
        read_colours (arg, place ());
      else
        read_plane<2, cell_shift> (arg, place (), 0);
    }
    sync_tile ();
    if (arg.has (GG_MAPS)) {
      look_at_samples ();
      correct_tile<n_planes, cell_shift> (arg, place ());
      sync_tile ();
    }
    if constexpr (n_mirrored > 0)
      mirror_columns<n_planes, n_mirrored, cell_shift> (arg, place ());
  }

  static METHOD void
  fill (Pass arg, View view, int width, int height, float *floats)
  {
    fill (arg, view, width, height, floats, [] {});
  }
};
