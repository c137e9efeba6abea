/* Loading all rows of a short strip at once, from a frame of any width and pitch. */
#pragma once

#include "strip.cuh"

/* The words that a strip unpacks. */
template <int bits, bool has_halo>
using StripWords = std::conditional_t<has_halo, MosaicBytes, SpanWords<bits>>;

/* For rows that begin anywhere in a word, and end anywhere in a span. */
struct MosaicPicks {
  uint32_t first, second, middle, third, fourth;

  /* The span's column 0 is at `x`. */
  METHOD
  MosaicPicks (int x, int width)
  {
    /* A nibble for each of the 12 columns says which it shows. The two past an edge are mirrored.
     */
    uint64_t columns =
        0xBA9876543210 + (x == 0 ? 0x24 : 0) - ((uint64_t) 0x42 << 4 * min (width - x + 2, 12));
    uint32_t low = (uint32_t) columns, high = (uint32_t) (columns >> 32) - 0x4444;

    first = __byte_perm (low, 0, 0x4420), second = __byte_perm (low, 0, 0x4431);
    middle = low >> 16;
    third = __byte_perm (high, 0x10, 0x5504), fourth = __byte_perm (high, 0x32, 0x5514);
  }

  METHOD MosaicBytes
  arrange (const uint32_t *words) const
  {
    uint32_t centre = __byte_perm (words[0], words[1], middle);

    return {{__byte_perm (words[0], words[1], first), __byte_perm (words[0], words[1], second),
             __byte_perm (centre, words[2], third), __byte_perm (centre, words[2], fourth)}};
  }
};

/* For a sweep down an 8-bit mosaic of any width and pitch. */
template <int, bool> struct ShiftedMosaicReader {
  struct Words {
    uint32_t at[4], shift;
  };
  static constexpr bool is_first = false, is_last = false; /* the picks mirror the edges */
  Pass arg;
  int x;
  MosaicPicks picks;

  METHOD
  ShiftedMosaicReader (Pass arg, int left)
      : arg (arg), x (min (left + SPAN * LANE, (arg->job.input.width - 1) & -SPAN)),
        picks (x, arg->job.input.width)
  {
  }

  METHOD void
  load (int y, Words &to) const
  {
    const GgInput &in = arg->job.input;
    /* A word too far, so that the halo of the frame's first span is not negative. */
    uint32_t start =
        (uint32_t) min (abs (y), 2 * in.height - 2 - y) * (uint32_t) (in.row_bits / 8) + x + 2;

    FOR (i, 4)
      to.at[i] =
          __ldg ((const uint32_t *) in.data + min (start / 4 + i - 1, arg->reading.n_words - 1));
    to.shift = 8 * start;
  }

  METHOD MosaicBytes
  arrange (const Words &words) const
  {
    uint32_t shifted[3];

    FOR (i, 3)
      shifted[i] = __funnelshift_r (words.at[i], words.at[i + 1], words.shift);
    return picks.arrange (shifted);
  }
};

/* A span has as many bytes as its pixels have `bits`, and begins at `byte` of its rows. Those are
 * `step` apart from `top` on, and begin and end on words of `word_bytes`. Neither the frame's first
 * nor its last is among them. */
template <int bits, bool has_halo, int n_rows, int word_bytes>
GG_PIXEL void
load_aligned_rows (Pass arg, int byte, int top, int step, StripWords<bits, has_halo> *rows)
{
  const GgInput &in = arg->job.input;
  int pitch = (int) (in.row_bits / 8);
  const uint8_t *first = in.data + ((uint32_t) top * (uint32_t) pitch + (uint32_t) byte);

  FOR (y, n_rows) {
    const uint32_t *place = (const uint32_t *) (first + (ptrdiff_t) y * (step * pitch));
    SpanWords<bits> words;

    FOR (i, word_bytes == 4 ? words.count : 0)
      words.own[i] = __ldg (place + i);
    FOR (i, word_bytes == 8 ? words.count / 2 : 0) {
      uint2 pair = __ldg ((const uint2 *) place + i);
      words.own[2 * i] = pair.x, words.own[2 * i + 1] = pair.y;
    }
    if constexpr (has_halo) {
      words.left = __ldg (place - 1), words.right = __ldg (place + words.count);
      if (word_bytes == 4) /* the frame may end within the span */
        words.own[1] =
            __byte_perm (words.own[0], words.own[1], byte + SPAN > in.width ? 0x12 : 0x7654);
      rows[y] = MosaicBytes::arrange (words, byte == 0, byte + SPAN == in.width);
    } else {
      rows[y] = words;
    }
  }
}

/* The same for rows at any byte. Those of a strip that `is_inner` are as above, and otherwise they
 * are mirrored into the frame. */
template <int bits, bool has_halo, int n_rows, bool is_inner>
GG_PIXEL void
load_shifted_rows (Pass arg, int byte, int top, int step, StripWords<bits, has_halo> *rows)
{
  constexpr int n_words = bits / 4 + has_halo;
  const GgInput &in = arg->job.input;
  MosaicPicks picks (byte, in.width);

  FOR (y, n_rows) {
    int row =
        is_inner ? top + y * step : min (abs (top + y * step), 2 * in.height - 2 - top - y * step);
    /* A word too far, so that the halo of the frame's first span is not negative. */
    uint32_t start =
        (uint32_t) row * (uint32_t) (in.row_bits / 8) + (uint32_t) byte + 4 - 2 * has_halo;
    uint32_t words[n_words + 1];

    FOR (i, n_words + 1)
      words[i] = __ldg (is_inner ? (const uint32_t *) in.data + start / 4 + (i - 1)
                                 : (const uint32_t *) in.data +
                                       min (start / 4 + i - 1, arg->reading.n_words - 1));
    FOR (i, n_words)
      words[i] = __funnelshift_r (words[i], words[i + 1], 8 * start);
    if constexpr (has_halo)
      rows[y] = picks.arrange (words);
    else
      FOR (i, n_words)
        rows[y].own[i] = words[i];
  }
}

template <int bits, bool has_halo, int n_rows>
GG_PIXEL void
load_rows (Pass arg, int byte, int top, int step, StripWords<bits, has_halo> *rows)
{
  int bottom = top + (n_rows - 1) * step;

  if (min (top, bottom) <= 0 || max (top, bottom) >= arg->job.input.height - 2)
    load_shifted_rows<bits, has_halo, n_rows, false> (arg, byte, top, step, rows);
  else if (arg->strips.input_alignment == 8)
    load_aligned_rows<bits, has_halo, n_rows, 8> (arg, byte, top, step, rows);
  else if (arg->strips.input_alignment == 4)
    load_aligned_rows<bits, has_halo, n_rows, 4> (arg, byte, top, step, rows);
  else
    load_shifted_rows<bits, has_halo, n_rows, true> (arg, byte, top, step, rows);
}
