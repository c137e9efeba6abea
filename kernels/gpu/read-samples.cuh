/* Readers for one plane. A thread takes 4x2 samples at a time from aligned words, wherever they
 * lie. */
#pragma once

#include "block.cuh"
#include "correct.h"

/* Whole numbers in this float's low bits are added to it. */
constexpr float CARRIER = 8388608;
constexpr uint32_t CARRIER_BITS = 0x4B000000;

/* From counts to what the tile holds: units, unless maps are to follow. */
struct Gains {
  float scale, gains[4], offsets[4], saturation;
  bool is_plain;

  /* For the sites of the cell at `corner` of one plane; or without it, for red, green and blue. */
  METHOD
  Gains (Pass arg, const GgRect *corner = nullptr, int plane = 0)
  {
    const GgCorrection &correction = arg->job.correction;
    float balance[3];

    scale = arg->reading.scale;
    is_plain = !arg.has (GG_GAINS);
    if (is_plain)
      return;
    saturation = correction.keeps_saturated ? arg->job.input.full_scale : 1e30f;
    FOR (c, 3)
      balance[c] = gg_px_balance (&correction, c);
    if (corner != nullptr && !arg->job.input.is_mosaic)
      balance[0] = balance[1] = balance[2] = gg_px_balance (&correction, plane);

    int site = corner == nullptr ? 0
                                 : ((corner->x ^ arg->job.input.red_x) & 1) +
                                       2 * ((corner->y ^ arg->job.input.red_y) & 1);
    FOR (i, 4) {
      gains[i] = scale * (corner == nullptr ? balance[i % 3]
                          : site == i       ? balance[0]
                          : site == 3 - i   ? balance[2]
                                            : balance[1]);
      /* Rounded down, so that black itself comes to 0. */
      offsets[i] = __fmul_rd (correction.pedestal - correction.black, gains[i]);
    }
  }

  METHOD void
  swap_red_and_blue ()
  {
    float gain = gains[0], offset = offsets[0];

    gains[0] = gains[2], offsets[0] = offsets[2];
    gains[2] = gain, offsets[2] = offset;
  }

  METHOD float
  correct (float counts, int i) const
  {
    return counts >= saturation ? 1 : __saturatef (__fmaf_rn (counts, gains[i], offsets[i]));
  }
};

/* Mirrors single samples, or with a shift of 1 the cells of a polarization sensor. */
template <int cell_shift>
GG_PIXEL int
mirror (int i, int n)
{
  return gg_px_mirror (i >> cell_shift, n >> cell_shift) << cell_shift | (i & cell_shift);
}

/* A place in the input. Its bit may lie past the word's end. */
struct Place {
  uint32_t word, bit;
};

GG_PIXEL Place
find_place (const GgReading &reading, int column, int row)
{
  return {(uint32_t) row * reading.row_words,
          (uint32_t) row * reading.row_rest + (uint32_t) column * reading.bits};
}

/* Words from the one that holds a place on. */
template <int count> struct Words {
  uint32_t at[count], bit;

  /* Words outside the input are 0. */
  METHOD void
  load (Pass arg, Place place)
  {
    int index = (int) place.word + ((int) place.bit >> 5);
    const uint32_t *words = (const uint32_t *) arg->job.input.data + index;

    bit = place.bit;
    FOR (i, count)
      at[i] = (uint32_t) (index + i) < arg->reading.n_words ? __ldg (words + i) : 0;
  }

  /* Word `i`, counted from the place itself. */
  METHOD uint32_t
  get (int i) const
  {
    return __funnelshift_r (at[i], at[i + 1], bit);
  }
};

/* Makes a plain stream of two of GigE's packed samples. The one that begins on a byte has its low
 * bits after its high ones. */
GG_PIXEL uint32_t
reorder_packed (uint32_t pair, uint32_t first_bit, int depth)
{
  uint32_t shift = (first_bit & 4) * 3, moved = pair >> shift,
           low_bits = depth == 12 ? 0x00F00F : 0x003003;

  pair = (pair & ~(0xFFFu << shift)) | ((moved << 4 & 0xFF0) | (moved >> 8 & 0xF)) << shift;
  return (pair & 0xFF0FF0) >> (12 - depth) | (pair & low_bits);
}

/* The words of some quads, and then their samples. */
template <GgReader reader, int n_quads> struct Quads {
  static constexpr int n_words = reader == GG_READER_BYTES ? 2 : reader == GG_READER_FLOATS ? 5 : 3;
  static constexpr float carrier = reader == GG_READER_FLOATS ? 0 : CARRIER;
  Words<n_words> words[n_quads];
  uint32_t pairs[n_quads][2];

  METHOD void
  align (Pass arg)
  {
    const GgInput &in = arg->job.input;

    FOR (i, n_quads) {
      pairs[i][0] = words[i].get (0);
      if constexpr (reader == GG_READER_STREAM)
        pairs[i][1] = __funnelshift_rc (pairs[i][0], words[i].get (1), 2 * arg->reading.bits);
    }
    if (reader == GG_READER_STREAM && arg.has (GG_REORDERED) && in.byteswap)
      FOR (i, 2 * n_quads)
        pairs[i / 2][i % 2] = __byte_perm (pairs[i / 2][i % 2], 0, 0x2301);
    else if (reader == GG_READER_STREAM && arg.has (GG_REORDERED))
      FOR (i, 2 * n_quads)
        pairs[i / 2][i % 2] =
            reorder_packed (pairs[i / 2][i % 2], words[i / 2].bit, in.encoding.depth);
  }

  /* Counts, on top of the carrier. */
  METHOD float
  get (Pass arg, int quad, int x) const
  {
    if constexpr (reader == GG_READER_BYTES)
      return __uint_as_float (__byte_perm (pairs[quad][0], CARRIER_BITS, 0x7440 + x));
    else if constexpr (reader == GG_READER_FLOATS)
      return gg_px_clean_float (&arg->job.input, __uint_as_float (words[quad].get (x)));
    else
      return __uint_as_float (
          (pairs[quad][x / 2] >> x % 2 * arg->reading.bits & arg->reading.mask) | CARRIER_BITS);
  }
};

GG_PIXEL void
get_quads (const Tile &tile, const float *place, float (*values)[4])
{
  if (tile.step_x == 1) {
    FOR (y, 2)
      load_quad (values[y], place + y * tile.step_y);
  } else {
    FOR_EACH_PIXEL (y, x, 2)
      values[y][x] = place[x * tile.step_x + y * tile.step_y];
  }
}

GG_PIXEL void
put_quads (const Tile &tile, float *place, const float (*values)[4])
{
  if (tile.step_x == 1) {
    FOR (y, 2)
      store_quad (place + y * tile.step_y, values[y]);
  } else {
    FOR (y, 2)
      FOR (x, 4)
        place[x * tile.step_x + y * tile.step_y] = values[y][x];
  }
}

/* Each two quads go to one of the `places`. `n_left` items remain from the thread's first on. */
template <GgReader reader, int n_quads>
GG_PIXEL void
convert_quads (Pass arg, Quads<reader, n_quads> &quads, const Gains &gains, const Tile &tile,
               float *const *places, int n_left)
{
  constexpr float carrier = Quads<reader, n_quads>::carrier;
  auto convert = [&] (auto function) {
    FOR (turn, n_quads / 2) {
      float values[2][4];

      FOR_EACH_PIXEL (y, x, 2)
        values[y][x] = function (quads.get (arg, 2 * turn + y, x), 2 * y + x % 2);
      if (turn * GG_THREADS < n_left)
        put_quads (tile, places[turn], values);
    }
  };

  quads.align (arg);
  if (gains.is_plain)
    convert (
        [&] (float value, int) { return __fmaf_rn (value, gains.scale, -carrier * gains.scale); });
  else
    convert ([&] (float value, int site) { return gains.correct (value - carrier, site); });
}

/* For a tile whose rows are all in the frame, and far enough from its ends that no load needs a
 * check. The loads of `n_turns` come before any of their use, so that they overlap. */
template <GgReader reader, int n_turns>
GG_PIXEL void
read_inner_quads (Pass arg, const Tile &tile, const Gains &gains)
{
  const GgRect &rect = tile.rect;
  Raster raster (rect.width / 4);
  uint32_t bits = reader == GG_READER_BYTES ? 8 : arg->reading.bits,
           row_bits = (uint32_t) arg->job.input.row_bits;
  uint64_t corner = (uint64_t) (uint32_t) rect.y * row_bits + (int64_t) (rect.x * (int) bits);
  const uint32_t *origin = (const uint32_t *) arg->job.input.data + (corner >> 5);
  uint32_t row_step = 2 * row_bits - 4 * bits * raster.width;
  int n_items = raster.width * (rect.height / 2);

#pragma unroll 1
  for (int start = 0; start < n_items; start += n_turns * GG_THREADS) {
    Quads<reader, 2 * n_turns> quads;
    float *places[n_turns];

    FOR (turn, n_turns) {
      int number = min (start + turn * GG_THREADS + THREAD, n_items - 1);
      int2 item = raster.find (number);

      FOR (y, 2) {
        uint32_t bit =
            ((uint32_t) corner & 31) + number * 4 * bits + item.y * row_step + y * row_bits;
        quads.words[2 * turn + y].bit = bit;
        FOR (i, quads.n_words)
          quads.words[2 * turn + y].at[i] = __ldg (origin + (bit >> 5) + i);
      }
      places[turn] = tile.find (4 * item.x, 2 * item.y);
    }
    convert_quads (arg, quads, gains, tile, places, n_items - start - THREAD);
  }
}

/* For any tile. Rows outside the frame are mirrored. */
template <GgReader reader, int n_turns, int cell_shift>
GG_PIXEL void
read_quads (Pass arg, const Tile &tile, int plane, const Gains &gains)
{
  const GgRect &rect = tile.rect;
  int height = arg->job.input.height, n_items = rect.width / 4 * (rect.height / 2);
  Raster raster (rect.width / 4);

#pragma unroll 1
  for (int first = THREAD; first < n_items; first += n_turns * GG_THREADS) {
    Quads<reader, 2 * n_turns> quads;
    float *places[n_turns];

    FOR (turn, n_turns) {
      int2 item = raster.find (min (first + turn * GG_THREADS, n_items - 1));
      FOR (i, 2) {
        int y = mirror<cell_shift> (rect.y + 2 * item.y + i, height) + plane * height;
        quads.words[2 * turn + i].load (arg, find_place (arg->reading, rect.x + 4 * item.x, y));
      }
      places[turn] = tile.find (4 * item.x, 2 * item.y) + plane * tile.plane_floats;
    }
    convert_quads (arg, quads, gains, tile, places, n_items - first);
  }
}

/* Columns outside the frame get whatever lies there. */
template <int n_turns, int cell_shift>
GG_PIXEL void
read_plane (Pass arg, const Tile &tile, int plane)
{
  Gains gains (arg, &tile.rect, plane);

  if (arg.has (GG_FLOATS))
    read_quads<GG_READER_FLOATS, 2, cell_shift> (arg, tile, plane, gains);
  else
    read_quads<GG_READER_STREAM, n_turns, cell_shift> (arg, tile, plane, gains);
}
