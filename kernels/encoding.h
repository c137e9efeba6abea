/* How a pixel format stores its samples. */
#pragma once

#include <stdint.h>

typedef enum {
  GG_PACKING_STREAM, /* a little-endian stream of `bits`-wide fields: 8, the p formats, words */
  GG_PACKING_LEGACY, /* GigE's "Packed": two pixels share the middle one of three bytes */
  GG_PACKING_FLOAT,
  GG_PACKING_RGB,
  GG_PACKING_YUV,
} GgPacking;

typedef struct {
  GgPacking packing;
  int bits;  /* that a pixel occupies */
  int depth; /* of a sample's value */
  /* YUV: how many pixels share their chroma. */
  int group;
  /* RGB: the places of R, G and B, in samples. YUV: of U, V and each Y in a group, in bytes. */
  uint8_t places[6];
} GgEncoding;
