/* From rows of linear values to the output's bytes. */
#pragma once

#include "backend/cpu/rows/bits.h"
#include "backend/cpu/rows/tone.h"

typedef struct {
  const GgWrite *write;
  uint8_t *image;
  int n_channels; /* of the rows that it is given */
  Row scaled;     /* in output units and order */
  Row upper;      /* for nv12, the row before */
} Writer;

/* In the output's order. Mono has the same one thrice. */
typedef struct {
  const float *c[3];
} Channels;

static void
aim_writer (Writer *writer, const GgJob *job, int image)
{
  writer->write = &job->write;
  writer->image = job->write.data + (size_t) image * job->write.image_bytes;
  writer->n_channels = gg_job_count_channels (job);
}

STEP void
store_bytes (Channels from, int n_channels, float gain, int n, uint8_t *restrict out)
{
  uint32_t words[BLOCK_WIDTH];

  if (n_channels == 1) {
    for (int i = 0; i < n; i++)
      out[i] = (uint8_t) round_product (from.c[0][i], gain, 255);
    return;
  }
  for (int i = 0; i < n; i++)
    words[i] = round_product (from.c[0][i], gain, 255) |
               round_product (from.c[1][i], gain, 255) << 8 |
               round_product (from.c[2][i], gain, 255) << 16 | 0xFF000000;
  if (n_channels == 3)
    store_triples ((const uint8_t *) words, n, out);
  else
    memcpy (out, words, 4 * (size_t) n);
}

TEMPLATE void
store_words (Channels from, int n_channels, float gain, int n, uint8_t *restrict out)
{
  for (int i = 0; i < n; i++) {
    GG_UNROLL
    for (int c = 0; c < n_channels; c++) {
      uint16_t word = (uint16_t) round_product (from.c[c][i], gain, 65535);
      memcpy (out + 2 * (n_channels * i + c), &word, sizeof word);
    }
  }
}

/* Each 2x2 cell has its mean chroma. A last odd row or column counts twice. */
STEP void
store_nv12 (Writer *writer, int x, int y, int n)
{
  const GgWrite *write = writer->write;
  Row *row = &writer->scaled;
  const Row *upper = y % 2 ? &writer->upper : row;
  uint8_t *luma = writer->image + (size_t) y * write->pitch + x;
  uint8_t *chroma = writer->image + (size_t) (write->height + y / 2) * write->pitch + x;

  GG_INDEPENDENT
  for (int i = 0; i < n; i++)
    luma[i] = (uint8_t) round_product (
        gg_px_encode_luma (gg_px_luma_709 (row->c[0][i], row->c[1][i], row->c[2][i]), 1), 1, 255);

  for (int c = 0; c < 3; c++)
    row->c[c][n] = row->c[c][n - 1];
  if (y % 2 == 0 && y + 1 < write->height) {
    for (int c = 0; c < 3; c++)
      copy_floats (writer->upper.c[c], row->c[c], n + 1);
    return;
  }

  GG_INDEPENDENT
  for (int i = 0; i < (n + 1) / 2; i++) {
    float mean[3];
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      mean[c] = 0.25f * ((upper->c[c][2 * i] + row->c[c][2 * i]) +
                         (upper->c[c][2 * i + 1] + row->c[c][2 * i + 1]));

    float grey = gg_px_luma_709 (mean[0], mean[1], mean[2]);
    uint16_t pair = (uint16_t) (round_product (gg_px_encode_u (mean[2], grey, 1), 1, 255) |
                                round_product (gg_px_encode_v (mean[0], grey, 1), 1, 255) << 8);
    memcpy (chroma + 2 * i, &pair, sizeof pair);
  }
}

STEP void
to_output_units (const GgWrite *write, int channel, const float *values, const float *coverage,
                 int n, float *restrict out)
{
  const float gain = write->gain[channel], bias = write->bias[channel], fill = write->fill;

  if (coverage == NULL)
    for (int i = 0; i < n; i++)
      out[i] = values[i] * gain + bias;
  else
    for (int i = 0; i < n; i++)
      out[i] = (values[i] * gain + bias) * coverage[i] + fill * (1 - coverage[i]);
}

/* All steps up to the output's channels, in place. */
static Channels
finish_colours (const Writer *writer, int n, Row *row)
{
  const GgWrite *write = writer->write;
  int n_channels = writer->n_channels, red = write->swap_red_blue ? 2 : 0;

  for (int c = 0; c < n_channels && write->tone.is_active; c++)
    apply_tone (&write->tone, n, row->c[c]);
  if (write->lut.entries != NULL) {
    apply_lut (&write->lut, n_channels, n, row);
    n_channels = 3;
  }
  if (n_channels == 3 && write->n_channels > 1)
    return (Channels){{row->c[red], row->c[1], row->c[2 - red]}};
  if (n_channels == 3)
    for (int i = 0; i < n; i++)
      row->c[0][i] = gg_px_luma (row->c[0][i], row->c[1][i], row->c[2][i]);
  return (Channels){{row->c[0], row->c[0], row->c[0]}};
}

/* Writes `n` pixels from (x, y) on, and spoils the row. For nv12, x is even and an odd row follows
 * the one above it. */
STEP void
write_row (Writer *writer, Row *row, int has_coverage, int x, int y, int n)
{
  const GgWrite *write = writer->write;
  const int n_planes = write->store == GG_STORE_NV12 ? 3 : gg_px_min (write->n_channels, 3);
  const size_t sample = (size_t) x * (size_t) write->n_channels;
  uint8_t *out = writer->image + (size_t) y * write->pitch;
  Channels from = finish_colours (writer, n, row);
  float gain = write->gain[0];

  /* Integers are otherwise scaled as they are rounded, in one exact step. */
  if (has_coverage || write->store > GG_STORE_U16) {
    for (int c = 0; c < n_planes; c++) {
      to_output_units (write, c, from.c[c], has_coverage ? row->c[COVERAGE] : NULL, n,
                       writer->scaled.c[c]);
      from.c[c] = writer->scaled.c[c];
    }
    gain = 1;
  }

  if (write->store == GG_STORE_NV12)
    store_nv12 (writer, x, y, n);
  else if (write->store == GG_STORE_U8)
    store_bytes (from, write->n_channels, gain, n, out + sample);
  else if (write->store == GG_STORE_U16 && write->n_channels == 1)
    store_words (from, 1, gain, n, out + 2 * sample);
  else if (write->store == GG_STORE_U16)
    store_words (from, 3, gain, n, out + 2 * sample);
  else
    for (int c = 0; c < n_planes; c++) {
      uint8_t *line = out + (size_t) c * (size_t) write->height * write->pitch;
      if (write->store == GG_STORE_F16)
        store_halves (from.c[c], n, line + 2 * (size_t) x);
      else
        memcpy (line + 4 * (size_t) x, from.c[c], 4 * (size_t) n);
    }
}
