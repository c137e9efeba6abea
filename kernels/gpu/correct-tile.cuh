/* The whole correct step, on a tile of samples as they arrived. */
#pragma once

#include "read-samples.cuh"

/* A thread takes 4x2 samples at a time, and those of two turns are loaded together. */
template <int n_planes, int cell_shift> struct TileCorrector {
  static constexpr int n_turns = 2;
  Pass arg;
  const Tile &tile;
  int plane;
  Raster raster;

  METHOD int
  find_row (int row) const
  {
    return mirror<cell_shift> (tile.rect.y + row, arg->job.input.height);
  }

  METHOD float
  find_balance (int x, int y) const
  {
    return gg_px_balance (&arg->job.correction, gg_px_channel (&arg->job.input, x, y, plane));
  }

  /* `defects` has a bit for each sample of the lane's turns from `first` on, the last one lowest.
   * Each eight lanes of the warp take a defect, and read a neighbour each. */
  METHOD void
  mend (uint32_t defects, int first) const
  {
    const GgJob &job = arg->job;

    for (uint32_t owners; (owners = __ballot_sync (~0u, defects != 0)) != 0;) {
      int place = 8 * n_turns - __ffs ((int) defects),
          own = 8 * (first + place / 8 * GG_THREADS) + place % 8;
      float sum = 0, count = 0, level;

      if (__popc (owners & ((1u << LANE) - 1)) < 4)
        defects &= defects - 1;
      FOR (group, 3)
        owners &= group < LANE / 8 ? owners - 1 : ~0u;
      int taken = __shfl_sync (~0u, own, __ffs ((int) owners) - 1);
      int2 item = raster.find (taken / 8);
      int column = 4 * item.x + taken % 4, row = 2 * item.y + taken / 4 % 2;
      int x = tile.rect.x + column, y = find_row (row);

      if (owners != 0 && gg_px_read_neighbour (&job, x, y, plane, LANE % 8, &level))
        sum = level, count = 1;
      FOR (i, 3) {
        sum += __shfl_xor_sync (~0u, sum, 1 << i);
        count += __shfl_xor_sync (~0u, count, 1 << i);
      }
      __syncwarp ();
      if (owners == 0 || LANE % 8 != 0)
        continue;
      level = count > 0 ? sum * gg_px_reciprocal (count)
                        : gg_px_level (&job, gg_px_read (&job.input, x, y, plane),
                                       gg_px_find_entry (&job, x, y, plane));
      tile.find (column, row)[plane * tile.plane_floats] =
          arg->unit * gg_px_apply_balance (&job, level, find_balance (x, y), false);
    }
  }

  METHOD void
  load_entries (int2 item, GgMapEntry (*entries)[4]) const
  {
    const GgCorrection &correction = arg->job.correction;
    int left = tile.rect.x + 4 * item.x,
        width = correction.maps != nullptr ? arg->job.input.width : 0;

    FOR (y, 2) {
      const float2 *first =
          (const float2 *) correction.maps + plane +
          ((int64_t) find_row (2 * item.y + y) * correction.map_pitch + left) * n_planes;
      FOR (x, 4) {
        float2 entry = (uint32_t) (left + x) < (uint32_t) width ? __ldg (first + x * n_planes)
                                                                : make_float2 (0, 1);
        entries[y][x] = {entry.x, entry.y};
      }
    }
  }

  METHOD void
  run () const
  {
    const GgJob &job = arg->job;
    int n_items = raster.width * (tile.rect.height / 2);
    float saturation = job.correction.keeps_saturated ? job.input.full_scale : INFINITY, gains[4];

    /* A polarization sensor's colours change from cell to cell. */
    FOR (i, 4)
      gains[i] = arg->unit *
                 find_balance (tile.rect.x + (i % 2 << cell_shift), find_row (i / 2 << cell_shift));
#pragma unroll 1
    for (int first = THREAD; first - THREAD < n_items; first += n_turns * GG_THREADS) {
      GgMapEntry entries[n_turns][2][4];
      uint32_t defects = 0;

      FOR (turn, n_turns)
        load_entries (raster.find (min (first + turn * GG_THREADS, n_items - 1)), entries[turn]);
      FOR (turn, n_turns) {
        if (first + turn * GG_THREADS >= n_items) {
          defects <<= 8;
          continue;
        }
        int2 item = raster.find (first + turn * GG_THREADS);
        float *place = tile.find (4 * item.x, 2 * item.y) + plane * tile.plane_floats, values[2][4];

        get_quads (tile, place, values);
        FOR_EACH_PIXEL (y, x, 2) {
          values[y][x] *= 1 / GG_UNCORRECTED_SCALE;
          float gain = cell_shift == 0 ? gains[2 * y + x % 2]
                       : item.y % 2    ? gains[2 + x / 2]
                                       : gains[x / 2];
          float balanced = gg_px_clip (gg_px_level (&job, values[y][x], entries[turn][y][x]) * gain,
                                       arg->lowest, arg->highest);

          values[y][x] = values[y][x] >= saturation ? arg->highest : balanced;
          defects = defects << 1 | __float_as_uint (entries[turn][y][x].gain) >> 31;
        }
        put_quads (tile, place, values);
      }
      mend (defects, first);
    }
  }
};

template <int n_planes, int cell_shift>
GG_PIXEL void
correct_tile (Pass arg, const Tile &tile)
{
#pragma unroll 1
  for (int plane = 0; plane < n_planes; plane++)
    TileCorrector<n_planes, cell_shift>{arg, tile, plane, Raster (tile.rect.width / 4)}.run ();
}
