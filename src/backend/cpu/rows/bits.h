/* The moving of bits and bytes for which compilers do not find the right instructions. */
#pragma once

#include "backend/cpu/rows/row.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* Takes `n` fields that begin at bit `at` and are `step` bits apart. Each has up to 16 bits, and
 * above them whatever follows. Nothing is read from byte `end` on. */
STEP void
gather_fields (const uint8_t *data, size_t end, uint64_t at, int step, int n,
               uint32_t *restrict fields)
{
  int i = 0;

#ifdef __AVX2__
  /* Eight fields span whole bytes, so one pattern serves all. Four must lie in 16 bytes. */
  int lower = (int) (at & 7), upper = lower + 4 * step;
  if (step <= 32) {
    __m256i places = _mm256_add_epi32 (
        _mm256_mullo_epi32 (_mm256_setr_epi32 (0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32 (step)),
        _mm256_setr_m128i (_mm_set1_epi32 (lower), _mm_set1_epi32 (upper & 7)));
    __m256i shifts = _mm256_and_si256 (places, _mm256_set1_epi32 (7));
    __m256i order = _mm256_add_epi32 (
        _mm256_mullo_epi32 (_mm256_srli_epi32 (places, 3), _mm256_set1_epi32 (0x01010101)),
        _mm256_set1_epi32 (0x03020100));

    for (size_t byte = at >> 3; i + 8 <= n && byte + upper / 8 + 16 <= end; i += 8, byte += step) {
      __m256i bytes = _mm256_loadu2_m128i ((const __m128i *) (data + byte + upper / 8),
                                           (const __m128i *) (data + byte));
      _mm256_storeu_si256 ((__m256i *) (fields + i),
                           _mm256_srlv_epi32 (_mm256_shuffle_epi8 (bytes, order), shifts));
    }
  }
#endif
  for (at += (uint64_t) i * (uint64_t) step; i < n; i++, at += (uint64_t) step) {
    size_t byte = at >> 3;
    uint32_t word = 0;

    if (byte + sizeof word <= end)
      memcpy (&word, data + byte, sizeof word);
    else
      for (size_t k = 0; byte + k < end; k++)
        word |= (uint32_t) data[byte + k] << 8 * k;
    fields[i] = word >> (at & 7);
  }
}

/* Stores the first three bytes of each of `n` words, at least one. */
STEP void
store_triples (const uint8_t *words, int n, uint8_t *restrict out)
{
  int i = 0;

#ifdef __AVX2__
  const __m256i in_halves = _mm256_broadcastsi128_si256 (
      _mm_setr_epi8 (0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
  const __m256i across = _mm256_setr_epi32 (0, 1, 2, 4, 5, 6, 0, 0);

  /* Each store ends in bytes that the next one replaces. */
  for (; i + 11 <= n; i += 8) {
    __m256i halves =
        _mm256_shuffle_epi8 (_mm256_loadu_si256 ((const __m256i *) (words + 4 * i)), in_halves);
    _mm256_storeu_si256 ((__m256i *) (out + 3 * i), _mm256_permutevar8x32_epi32 (halves, across));
  }
#endif
  for (; i < n - 1; i++)
    memcpy (out + 3 * i, words + 4 * i, 4);
  memcpy (out + 3 * i, words + 4 * i, 3);
}

/* The bits of the nearest IEEE half. */
TEMPLATE uint16_t
to_half (float value)
{
  float size = fabsf (value);
  uint32_t sign = gg_px_float_to_bits (value) >> 16 & 0x8000, bits = gg_px_float_to_bits (size);
  uint32_t normal = (bits - (112u << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
  /* The last bit of 0.5 is worth as much as that of a subnormal half. */
  uint32_t subnormal = gg_px_float_to_bits (size + 0.5f) & 0x7FF;

  return (uint16_t) (sign | (size >= 65520.0f ? 0x7C00 : size < 0x1p-14f ? subnormal : normal));
}

STEP void
store_halves (const float *values, int n, uint8_t *restrict out)
{
  int i = 0;

#ifdef __F16C__
  for (; i + 8 <= n; i += 8)
    _mm_storeu_si128 ((__m128i *) (out + 2 * i),
                      _mm256_cvtps_ph (_mm256_loadu_ps (values + i), _MM_FROUND_TO_NEAREST_INT));
#endif
  for (; i < n; i++) {
    uint16_t half = to_half (values[i]);
    memcpy (out + 2 * i, &half, sizeof half);
  }
}

/* The exact product, rounded once with ties to even and clipped, as a GPU has it. In a sum of that
 * size, the last bit is worth 1. */
TEMPLATE uint32_t
round_product (float value, float gain, float highest)
{
  const float shift = 0x1.8p23f;
#if defined(__FMA__) || defined(__FP_FAST_FMAF)
  float shifted = fmaf (value, gain, shift);
#else
  float shifted = (float) ((double) value * gain + 0x1.8p52 - (0x1.8p52 - shift));
#endif
  return gg_px_float_to_bits (clip_positive (shifted, shift, shift + highest)) & 0xFFFF;
}
