/* How a pixel format stores its samples. */
#pragma once

#include <stdint.h>

typedef enum {
  GG_PACKING_STREAM, /* a little-endian stream of `bits`-wide fields: 8, the p formats, words */
  GG_PACKING_LEGACY, /* GigE's "Packed": two pixels share the middle one of three bytes */
  GG_PACKING_FLOAT,  /* between passes also three planes, one after the other */
  GG_PACKING_RGB,    /* a pixel's three samples lie together */
  GG_PACKING_PLANAR, /* all red samples, then all green ones, then all blue ones */
  GG_PACKING_YUV,
} GgPacking;

typedef struct {
  GgPacking packing;
  int bits;  /* that a pixel occupies */
  int depth; /* of a sample's value */
  /* YUV: how many pixels share their chroma. */
  int group;
  /* RGB: the places of R, G and B in a pixel, in bits. YUV: of U, V and each Y in a group, in
   * bytes. */
  uint8_t places[6];
} GgEncoding;

#ifdef __CUDACC__
#define GG_EVERYWHERE static inline __host__ __device__
#else
#define GG_EVERYWHERE static inline
#endif

/* The bit at which a sample of an RGB or planar image starts. */
GG_EVERYWHERE uint64_t
gg_find_colour_sample (const GgEncoding *encoding, uint64_t row_bits, int height, int x, int y,
                       int plane)
{
  if (encoding->packing == GG_PACKING_RGB)
    return (uint64_t) y * row_bits + (uint64_t) x * (uint64_t) encoding->bits +
           encoding->places[plane];
  return ((uint64_t) plane * (uint64_t) height + (uint64_t) y) * (row_bits / 3) +
         (uint64_t) x * (uint64_t) (encoding->bits / 3);
}
