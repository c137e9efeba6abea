/* The quickest readers, for whole tiles that lie between the frame's first
 * and last rows. A lane has a quad of every fourth row, so its place in a word and its colours
 * never change. Mirroring only changes which quad it reads, and which way round. */
#pragma once

#include "read-colours.cuh"

/* The input at a tile's first row, or if that is mirrored at its last, and the way down. */
struct RowOrigin {
  const uint32_t *words;
  int bit, row_bits;

  /* `column` is of the first quad, and counts pixels of that many `bits`. */
  METHOD
  RowOrigin (Pass arg, int column, int bits, int row, bool mirror_y)
  {
    int64_t corner = (int64_t) row * (int) arg->job.input.row_bits + column * bits;

    words = (const uint32_t *) arg->job.input.data + (corner >> 5);
    bit = (int) corner & 31;
    row_bits = mirror_y ? -(int) arg->job.input.row_bits : (int) arg->job.input.row_bits;
  }
};

/* For the even and odd columns of a row. A gain alone is one instruction. With a level to take
 * away, a saturated sample adds 1 to itself, and clipping does the rest. */
struct RowGains {
  float gains[2], zero, below_saturation;

  /* The row's first sample is at (x, y). */
  METHOD
  RowGains (Pass arg, int x, int y)
  {
    const GgCorrection &correction = arg->job.correction;

    int site = ((x ^ arg->job.input.red_x) & 1) + 2 * ((y ^ arg->job.input.red_y) & 1);

    FOR (i, 2)
      gains[i] = arg->reading.site_gains[site ^ i];
    if (correction.auto_balance != nullptr && arg.has (GG_LEVEL))
      FOR (i, 2)
        gains[i] = arg->unit * correction.auto_balance[((site ^ i) + 1) / 2];
    zero = CARRIER + arg->reading.level;
    below_saturation = CARRIER + arg->reading.highest_unsaturated;
  }

  template <bool has_level>
  METHOD float
  apply (float carried, int x) const
  {
    return __saturatef (has_level ? __fmaf_rn (carried - zero, gains[x % 2],
                                               __saturatef (carried - below_saturation))
                                  : __fmaf_rn (carried, gains[x % 2], -CARRIER * gains[x % 2]));
  }
};

/* Quads that have one place in their words, and the same colours. */
template <GgReader reader, int n_quads> struct QuadColumn {
  Quads<reader, n_quads> quads;

  /* They are `step` bits apart. The last is loaded only if it `has_last`. */
  METHOD void
  load (const RowOrigin &origin, int bit, int step, bool has_last = true)
  {
    const uint32_t *first = origin.words + (bit >> 5);

    FOR (i, n_quads) {
      int turn = i == n_quads - 1 && !has_last ? 0 : i;
      const uint32_t *words = reader == GG_READER_BYTES ? first + turn * (step >> 5)
                                                        : origin.words + ((bit + turn * step) >> 5);

      quads.words[i].bit = reader == GG_READER_BYTES ? bit : bit + turn * step;
      FOR (k, quads.n_words)
        quads.words[i].at[k] = __ldg (words + k);
    }
  }

  /* Calls `take (i, values)` for each. */
  template <typename Take>
  METHOD void
  convert (Pass arg, bool is_reversed, const RowGains &gains, Take take)
  {
    uint32_t order = (is_reversed ? 0x0123 : 0x3210) + (quads.words[0].bit >> 3 & 3) * 0x1111,
             bits = arg->reading.bits;
    auto unpack = [&] (auto has_level) {
      FOR (i, n_quads) {
        const uint32_t *pairs = quads.pairs[i];
        uint32_t bytes = __byte_perm (quads.words[i].at[0], quads.words[i].at[1], order);
        uint64_t fields = (uint64_t) pairs[1] << 32 | pairs[0];
        float values[4];

        FOR (x, 4) {
          uint32_t shift =
              is_reversed ? (3 - x) / 2 * 32 + (3 - x) % 2 * bits : x / 2 * 32 + x % 2 * bits;
          uint32_t carried =
              reader == GG_READER_BYTES
                  ? __byte_perm (bytes, CARRIER_BITS, 0x7440 + x)
                  : ((uint32_t) (fields >> shift) & arg->reading.mask) | CARRIER_BITS;
          values[x] = gains.apply<decltype (has_level)::value> (__uint_as_float (carried), x);
        }
        take (i, values);
      }
    };

    quads.align (arg);
    if (arg.has (GG_LEVEL))
      unpack (std::true_type ());
    else
      unpack (std::false_type ());
  }
};

/* The columns past a multiple of 32 quads are shared out among the threads. */
template <GgReader reader, int pitch, int height>
GG_PIXEL void
read_sample_rows (Pass arg, GgRect rect, View view, float *floats)
{
  constexpr int n_passes = pitch / 4 / GG_LANES, n_extra = pitch / 4 % GG_LANES,
                n_turns = (height + GG_WARPS - 1) / GG_WARPS;
  constexpr int extra_rows = n_extra > 0 ? GG_THREADS / n_extra : 1,
                n_extra_turns = (height + extra_rows - 1) / extra_rows;
  int bits = reader == GG_READER_BYTES ? 8 : (int) arg->reading.bits,
      quad_bits = view.mirror_x ? -4 * bits : 4 * bits;
  int left = view.mirror_x ? rect.x + pitch - 4 : rect.x,
      top = view.mirror_y ? rect.y + height - 1 : rect.y;
  int extra_row = n_extra > 0 ? THREAD / n_extra : 0,
      extra_quad = n_passes * GG_LANES + THREAD - extra_row * n_extra;
  bool has_last =
      WARP + (n_turns - 1) * GG_WARPS<height, has_extra = n_extra> 0 && extra_row < height;
  bool has_last_extra = extra_row + (n_extra_turns - 1) * extra_rows < height;
  RowOrigin origin (arg, left, bits, top, view.mirror_y);
  QuadColumn<reader, n_turns> columns[n_passes];
  QuadColumn<reader, n_extra_turns> extra;

  FOR (pass, n_passes)
    columns[pass].load (origin,
                        origin.bit + (pass * GG_LANES + LANE) * quad_bits + WARP * origin.row_bits,
                        GG_WARPS * origin.row_bits, has_last);
  if (has_extra)
    extra.load (origin, origin.bit + extra_quad * quad_bits + extra_row * origin.row_bits,
                extra_rows * origin.row_bits, has_last_extra);

  RowGains gains (arg, left + view.mirror_x, top + WARP);
  FOR (pass, n_passes)
    columns[pass].convert (arg, view.mirror_x, gains, [&] (int turn, const float *values) {
      if (turn < n_turns - 1 || has_last)
        store_quad (floats + (WARP + turn * GG_WARPS) * pitch + 4 * (pass * GG_LANES + LANE),
                    values);
    });
  if (has_extra)
    extra.convert (
        arg, view.mirror_x, RowGains (arg, left + view.mirror_x, top + extra_row),
        [&] (int turn, const float *values) {
          if (turn < n_extra_turns - 1 || has_last_extra)
            store_quad (floats + (extra_row + turn * extra_rows) * pitch + 4 * extra_quad, values);
        });
}

/* For a transposed tile: a thread takes 4x4 samples, which are four quads either way. Its `pitch`
 * runs down the input. */
template <GgReader reader, int pitch, int height>
GG_PIXEL void
read_sample_blocks (Pass arg, GgRect rect, View view, float *floats)
{
  /* Each eight lanes have two blocks across and four down, which lie in different banks. */
  constexpr int n_pairs = (height / 4 + 1) / 2, n_down = pitch / 4;
  constexpr int n_turns = (8 * n_pairs * ((n_down + 3) / 4) + GG_THREADS - 1) / GG_THREADS;
  int bits = reader == GG_READER_BYTES ? 8 : (int) arg->reading.bits,
      quad_bits = view.mirror_x ? -4 * bits : 4 * bits;
  int left = view.mirror_x ? rect.x + height - 4 : rect.x,
      top = view.mirror_y ? rect.y + pitch - 1 : rect.y;
  RowOrigin origin (arg, left, bits, top, view.mirror_y);
  RowGains gains[] = {{arg, left + view.mirror_x, top}, {arg, left + view.mirror_x, top + 1}};

#pragma unroll(n_turns <= 2 ? 2 : 1)
  for (int turn = 0; turn < n_turns; turn++) {
    int group = (turn * GG_THREADS + THREAD) / 8, x = group % n_pairs * 2 + THREAD % 2,
        y = group / n_pairs * 4 + THREAD / 2 % 4;
    QuadColumn<reader, 1> rows[4];
    float values[4][4];

    if (x >= height / 4 || y >= n_down)
      continue;
    FOR (i, 4)
      rows[i].load (origin, origin.bit + x * quad_bits + (4 * y + i) * origin.row_bits, 0);
    FOR (i, 4)
      rows[i].convert (arg, view.mirror_x, gains[i % 2], [&] (int, const float *row) {
        FOR (k, 4)
          values[k][i] = row[k];
      });
    FOR (k, 4)
      store_quad (floats + (4 * x + k) * pitch + 4 * y, values[k]);
  }
}

/* For three bytes a pixel, or two pixels to a group. The tile is 32 quads wide. Of a transposed
 * one, a lane takes 4x4 pixels, and the groups must begin alike in all rows. */
template <int height, bool is_transposed>
GG_PIXEL void
read_colour_rows (Pass arg, GgRect rect, View view, float *floats)
{
  constexpr int n_turns = height / GG_WARPS, plane_floats = GG_TILE_WIDTH * height;
  static_assert (!is_transposed || n_turns == 4);
  const GgReading &reading = arg->reading;
  int column = 4 * (is_transposed ? LANE / 8 : LANE),
      row = is_transposed ? 4 * (8 * WARP + LANE % 8) : WARP;
  int bits = arg->job.input.encoding.bits,
      left = rect.x + (view.mirror_x ? rect.width - 4 - column : column);
  int top = rect.y + (view.mirror_y ? rect.height - 1 - row : row);
  int phase = (left + top * (int) reading.row_pixels) & reading.group_shift;
  RowOrigin origin (arg, left - phase, bits, top, view.mirror_y);
  Words<5> words[n_turns];

  FOR (turn, n_turns) {
    words[turn].bit = origin.bit + (is_transposed ? turn * origin.row_bits : 0);
    const uint32_t *first =
        origin.words +
        (is_transposed ? (int) words[turn].bit >> 5 : turn * (GG_WARPS * origin.row_bits >> 5));
    FOR (i, 5)
      words[turn].at[i] = i < 4 || bits == 32 ? __ldg (first + i) : 0;
  }

  Gains gains (arg);
  float values[4 * n_turns][3];
  FOR (turn, n_turns) {
    const Words<5> &own = words[turn];
    uint32_t low = __funnelshift_rc (own.get (1), own.get (2), 2 * bits - 32);
    uint32_t high = __funnelshift_rc (own.get (2), own.get (3), 2 * bits - 32);

    FOR (c, 3) {
      uint32_t pick = reading.byte_picks[phase][c];
      uint32_t bytes = __byte_perm (__byte_perm (own.get (0), own.get (1), pick),
                                    __byte_perm (low, high, pick), view.mirror_x ? 0x0145 : 0x5410);
      FOR (x, 4)
        values[4 * turn + x][c] = __uint_as_float (__byte_perm (bytes, CARRIER_BITS, 0x7440 + x));
    }
  }
  convert_colours<4 * n_turns> (arg, gains, values);
  FOR (i, n_turns)
    FOR (c, 3) {
      float quad[4];

      FOR (k, 4)
        quad[k] = values[is_transposed ? 4 * k + i : 4 * i + k][c];
      store_quad (floats + c * plane_floats +
                      (is_transposed ? (column + i) * GG_TILE_WIDTH + row
                                     : (row + i * GG_WARPS) * GG_TILE_WIDTH + column),
                  quad);
    }
}
