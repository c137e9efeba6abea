/* Readers for RGB and YUV whose samples lie together. */
#pragma once

#include "read-samples.cuh"

/* Mirrors the row below the frame, for the statistics. No other row outside it is looked at. */
GG_PIXEL int
keep_row_inside (const GgInput &in, int y)
{
  return max (min (y, 2 * in.height - 2 - y), 0);
}

/* One pixel's samples, or two pixels', from the start of their group. */
template <int n_pixels> struct ColourReader {
  Words<3> words;
  uint32_t phase;

  METHOD void
  load (Pass arg, int x, int y)
  {
    const GgReading &reading = arg->reading;
    int pixel = x + y * (int) reading.row_pixels, group = pixel >> reading.group_shift;
    /* A frame's bits do not fit a word, so whole words of groups are counted apart. */
    Place place = find_place (reading, group & 31, y);

    place.word += (uint32_t) (group >> 5) * reading.bits;
    phase = (uint32_t) (pixel - (group << reading.group_shift));
    words.load (arg, place);
  }

  /* The counts, on top of the carrier. */
  METHOD void
  unpack (Pass arg, float (*values)[3]) const
  {
    uint32_t low = words.get (0), high = words.get (1);

    FOR (c, 3) {
      uint32_t pick = (n_pixels == 2 ? arg->reading.byte_picks : arg->reading.bit_picks)[phase][c];
      if constexpr (n_pixels == 2) {
        uint32_t bytes = __byte_perm (low, high, pick);
        FOR (i, 2)
          values[i][c] = __uint_as_float (__byte_perm (bytes, CARRIER_BITS, 0x7440 + i));
      } else {
        uint32_t field = (uint32_t) (((uint64_t) high << 32 | low) >> pick);
        values[0][c] = __uint_as_float (gg_px_decode (&arg->job.input, field, 0) | CARRIER_BITS);
      }
    }
  }
};

template <int n_pixels>
GG_PIXEL void
convert_colours (Pass arg, const Gains &gains, float (*values)[3])
{
  bool is_yuv = arg.has (GG_YUV), is_corrected = arg.has (GG_GAINS | GG_MAPS);

  if (is_yuv) {
    FOR (i, n_pixels) {
      float luma = values[i][0] - CARRIER, u = values[i][1] - (CARRIER + 128),
            v = values[i][2] - (CARRIER + 128);
      const float (*m)[4] = arg->reading.yuv_to_rgb;
      float grey = m[0][0] * luma + m[0][3];

      values[i][0] = __saturatef (grey + m[0][2] * v);
      values[i][1] = __saturatef (grey + m[1][1] * u + m[1][2] * v);
      values[i][2] = __saturatef (grey + m[2][1] * u);
    }
  } else if (!is_corrected) {
    FOR (i, 3 * n_pixels)
      values[i / 3][i % 3] = __fmaf_rn (values[i / 3][i % 3], arg->unit, -CARRIER * arg->unit);
  }
  if (!is_corrected)
    return;

  float scale = gains.is_plain ? gains.scale : 1;
  FOR (i, 3 * n_pixels)
    values[i / 3][i % 3] = __fmaf_rn (values[i / 3][i % 3], is_yuv ? 255 * scale : scale,
                                      is_yuv ? 0 : -CARRIER * scale);
  if (!gains.is_plain)
    FOR (i, 3 * n_pixels)
      values[i / 3][i % 3] = gains.correct (values[i / 3][i % 3], i % 3);
}

/* A thread takes that many pixels from each of two rows at a time. */
template <int n_pixels, int n_turns>
GG_PIXEL void
read_pixels (Pass arg, const Tile &tile, const Gains &gains)
{
  const GgRect &rect = tile.rect;
  int n_items = rect.width / n_pixels * (rect.height / 2);
  Raster raster (rect.width / n_pixels);

#pragma unroll 1
  for (int first = THREAD; first < n_items; first += n_turns * GG_THREADS) {
    ColourReader<n_pixels> readers[n_turns][2];
    float *places[n_turns];

    FOR (turn, n_turns) {
      int2 item = raster.find (min (first + turn * GG_THREADS, n_items - 1));
      FOR (y, 2)
        readers[turn][y].load (arg, rect.x + n_pixels * item.x,
                               keep_row_inside (arg->job.input, rect.y + 2 * item.y + y));
      places[turn] = tile.find (n_pixels * item.x, 2 * item.y);
    }

    FOR (turn, n_turns) {
      float values[2 * n_pixels][3];

      if (first + turn * GG_THREADS >= n_items)
        break;
      FOR (y, 2)
        readers[turn][y].unpack (arg, values + y * n_pixels);
      convert_colours<2 * n_pixels> (arg, gains, values);
      if (n_pixels == 2 && tile.step_x == 1) {
        FOR (i, 6)
          *(float2 *) (places[turn] + i / 3 * tile.step_y + i % 3 * tile.plane_floats) =
              make_float2 (values[i / 3 * n_pixels][i % 3],
                           values[(i / 3 + 1) * n_pixels - 1][i % 3]);
      } else {
        FOR (i, 2 * n_pixels)
          FOR (c, 3)
            places[turn][i % n_pixels * tile.step_x + i / n_pixels * tile.step_y +
                         c * tile.plane_floats] = values[i][c];
      }
    }
  }
}

/* A last group of YUV that is cut short borrows its chroma. It lies within the last three columns,
 * or if the frame is narrower than that, in all. */
GG_PIXEL void
reread_short_groups (Pass arg, const Tile &tile)
{
  const GgInput &in = arg->job.input;

  sync_tile ();
#pragma unroll 1
  for (int i = THREAD; i < 9 * tile.rect.height; i += GG_THREADS) {
    int plane = i % 3, x = in.width - 1 - i / 3 % 3, y = keep_row_inside (in, tile.rect.y + i / 9);
    if (x >= max (tile.rect.x, 0) && x < tile.rect.x + tile.rect.width)
      tile.find (x - tile.rect.x, i / 9)[plane * tile.plane_floats] =
          arg->reading.scale * gg_px_read (&in, x, y, plane);
  }
}

GG_PIXEL void
read_colours (Pass arg, const Tile &tile)
{
  const GgReading &reading = arg->reading;

  if (reading.reader < GG_READER_PAIRS) {
#pragma unroll 1
    for (int plane = 0; plane < 3; plane++)
      read_plane<2, 0> (arg, tile, plane);
    return;
  }

  Gains gains (arg);
  /* A pair that begins at the last of four pixels would reach past eight bytes. */
  if (reading.reader == GG_READER_PAIRS &&
      (reading.group_shift < 2 || (tile.rect.x | reading.row_pixels) % 2 == 0))
    read_pixels<2, 4> (arg, tile, gains);
  else
    read_pixels<1, 2> (arg, tile, gains);
  if (reading.has_short_group)
    reread_short_groups (arg, tile);
}
