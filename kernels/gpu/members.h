/* The members of the family: X (file, name, kind, the traits that it has, those that it may have).
 * A pass takes the first of its kind that fits, and the last one or two of each kind fit all. The
 * others differ from those only in being spared branches, which cost a GPU more than the arithmetic
 * of an everyday job. */
#pragma once

#include "traits.h"

typedef enum {
  GG_KIND_MONO,
  GG_KIND_COLOUR,
  GG_KIND_BIN2,
  GG_KIND_MOSAIC,
  GG_KIND_BEST,
  GG_KIND_NEURAL,
  GG_KIND_MONO_POLAR,
  GG_KIND_COLOUR_POLAR,
  GG_KIND_DENOISE,
  GG_KIND_WARP_MONO,
  GG_KIND_WARP_COLOUR,
  GG_KIND_WARP_BIN2,
  GG_KIND_WARP_MOSAIC,
  GG_KIND_WARP_BEST,
  GG_KIND_RESIZE_MONO,
  GG_KIND_RESIZE_COLOUR,
  GG_KIND_METER_MONO,
  GG_KIND_METER_COLOUR,
  /* These have members for the commonest jobs alone. */
  GG_KIND_GATHER,
  GG_KIND_WARP_STRIP,
  GG_KIND_WHOLE_STRIP,
  GG_KIND_BIN2_STRIP,
  GG_KIND_PAIR_STRIP,
  GG_KIND_MOSAIC_STRIP,
  GG_KIND_MONO_STRIP,
  GG_KIND_YUV_STRIP,
  GG_KIND_POLAR_STRIP,
  GG_KIND_NAMED, /* chosen by name */
} GgKind;

#define GG_PLAIN (GG_ANY_INTEGERS | GG_UNALIGNED)
#define GG_COLOURED (GG_PLAIN | GG_MATRIX)
#define GG_BYTES (GG_COLOURED | GG_ROUNDED_PRODUCT)
#define GG_CORRECTED (GG_GAINS | GG_LEVEL)
#define GG_SWEPT                                                                                   \
  (GG_WIDE | GG_CORRECTED | GG_YUV | GG_MATRIX | GG_RESIZED | (GG_ANY_WRITING & ~GG_NV12))
#define GG_WARPED_BYTES (GG_CORRECTED | GG_MATRIX | GG_LENS | GG_TABLE)

/* clang-format off */
#define GG_KERNELS(X) \
  X (plain, mono_to_bytes, MONO, GG_GREY, GG_PLAIN | GG_WINDOW | GG_ROUNDED_PRODUCT) \
  X (plain, mono_to_shorts, MONO, GG_GREY | GG_SHORTS, GG_PLAIN | GG_WINDOW | GG_MAPS) \
  X (plain, mono_to_grey, MONO, GG_GREY, GG_ANY_TRAIT & ~(GG_LUT | GG_RESAMPLED)) \
  X (plain, mono, MONO, 0, GG_ANY_TRAIT) \
  X (plain, colour_to_bytes, COLOUR, 0, GG_BYTES | GG_YUV) \
  X (plain, turned_colour_to_bytes, COLOUR, GG_TRANSPOSED, GG_BYTES | GG_YUV) \
  X (plain, colour, COLOUR, 0, GG_ANY_TRAIT) \
  X (plain, bin2_to_bytes, BIN2, 0, GG_BYTES | GG_SRGB) \
  X (plain, bin2, BIN2, 0, GG_ANY_TRAIT) \
  X (mosaic, malvar_to_bytes, MOSAIC, 0, GG_BYTES) \
  X (mosaic, turned_malvar_to_bytes, MOSAIC, GG_TRANSPOSED, GG_BYTES | GG_ALPHA) \
  X (mosaic, bilinear_to_bytes, MOSAIC, GG_BILINEAR, GG_BYTES) \
  X (mosaic, malvar_to_rgba, MOSAIC, GG_ALPHA, GG_BYTES | GG_SRGB) \
  X (mosaic, malvar_to_nv12, MOSAIC, GG_NV12, GG_COLOURED | GG_SRGB) \
  X (mosaic, malvar_to_srgb, MOSAIC, GG_SRGB, GG_COLOURED) \
  X (mosaic, any_malvar_to_srgb, MOSAIC, GG_SRGB, GG_COLOURED | GG_MAPS | GG_FLOATS | GG_TRANSPOSED) \
  X (mosaic, malvar_to_sums, MOSAIC, GG_RESIZED, GG_COLOURED | GG_ANY_WRITING) \
  X (mosaic, mosaic, MOSAIC, 0, GG_ANY_TRAIT & ~GG_RESAMPLED) \
  X (mosaic, resampled_mosaic, MOSAIC, GG_RESAMPLED, GG_ANY_TRAIT & ~GG_RESIZED) \
  X (filters, best, BEST, 0, GG_ANY_TRAIT) \
  X (filters, denoise, DENOISE, GG_GREY | GG_SINGLES, GG_ANY_INTEGERS | GG_FLOATS | GG_UNBOUNDED | GG_MAPS | GG_UNALIGNED) \
  X (polar, mono_polar_to_grey, MONO_POLAR, GG_GREY, GG_PLAIN | GG_DOLP | GG_AOLP | GG_ANY_OUTPUT) \
  X (polar, mono_polar, MONO_POLAR, 0, GG_ANY_TRAIT & ~GG_SHARPENED) \
  X (polar, grey_of_bytes, NAMED, GG_GREY, GG_DOLP | GG_AOLP | GG_ANY_OUTPUT) \
  X (polar, rgb_of_bytes, NAMED, 0, GG_UNALIGNED) \
  X (polar, dolp_of_bytes, NAMED, GG_DOLP, GG_UNALIGNED) \
  X (polar, aolp_of_bytes, NAMED, GG_AOLP, GG_UNALIGNED) \
  X (polar, colour_polar_to_shorts, COLOUR_POLAR, GG_SHORTS, GG_COLOURED | GG_DOLP | GG_AOLP) \
  X (polar, colour_polar, COLOUR_POLAR, 0, GG_ANY_TRAIT & ~GG_SHARPENED) \
  X (neural, neural_to_bytes, NEURAL, 0, GG_COLOURED | GG_SRGB | GG_TRANSPOSED) \
  X (neural, neural, NEURAL, 0, GG_ANY_TRAIT) \
  X (warp, gather_bytes, GATHER, GG_TABLE | GG_GREY, 0) \
  X (warp, gather, GATHER, GG_GREY, GG_ANY_WARP | GG_WIDE | GG_CORRECTED | GG_ANY_TONE | GG_SHORTS | GG_HALVES | GG_SINGLES) \
  X (warp, warp_mono, WARP_MONO, 0, GG_ANY_TRAIT) \
  X (warp, warp_colour, WARP_COLOUR, 0, GG_ANY_TRAIT) \
  X (warp, warp_bin2, WARP_BIN2, 0, GG_ANY_TRAIT) \
  X (warp, warp_best, WARP_BEST, 0, GG_ANY_TRAIT) \
  X (warp_mosaic, warp_malvar_to_bytes, WARP_MOSAIC, 0, GG_COLOURED | GG_LENS | GG_TABLE | GG_WINDOW | GG_SRGB) \
  X (warp_mosaic, warp_malvar_to_sums, WARP_MOSAIC, GG_RESIZED, GG_COLOURED | GG_LENS | GG_TABLE | GG_ANY_WRITING) \
  X (warp_mosaic, warp_mosaic, WARP_MOSAIC, 0, GG_ANY_TRAIT) \
  X (warp_strips, warp_strips_to_bytes, WARP_STRIP, 0, GG_WARPED_BYTES | GG_TRANSPOSED | GG_ALPHA | GG_UNALIGNED | GG_WINDOW | GG_SRGB) \
  X (warp_strips, warp_strips_to_sums, WARP_STRIP, GG_RESIZED, GG_WARPED_BYTES | GG_ANY_WRITING) \
  X (warp_strips, warp_strips, WARP_STRIP, 0, GG_WARPED_BYTES | GG_OTHER_WARP | GG_BILINEAR | GG_TRANSPOSED | GG_RESAMPLED | GG_ANY_WRITING) \
  X (resize, resize_mono, RESIZE_MONO, 0, GG_ANY_TRAIT) \
  X (resize, resize_to_halves, RESIZE_COLOUR, GG_HALVES, GG_SRGB | GG_WINDOW) \
  X (resize, resize_colour, RESIZE_COLOUR, 0, GG_ANY_TRAIT) \
  X (statistics, meter_integers, METER_MONO, 0, GG_ANY_INTEGERS) \
  X (statistics, meter_mono, METER_MONO, 0, GG_ANY_TRAIT) \
  X (statistics, meter_colour, METER_COLOUR, 0, GG_ANY_TRAIT) \
  X (statistics, meter_bytes, NAMED, 0, GG_CORRECTED) \
  X (statistics, conclude, NAMED, 0, GG_ANY_TRAIT) \
  X (average, average, NAMED, 0, GG_ANY_TRAIT) \
  X (sweep, sweep_pairs, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_mosaic8, NAMED, GG_MATRIX, GG_SWEPT) \
  X (sweep, sweep_levelled8, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_mosaic12, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_legacy_mosaic12, NAMED, GG_REORDERED, GG_SWEPT) \
  X (sweep, sweep_mosaic16, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_mono8, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_mono12, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_rgb, NAMED, 0, GG_SWEPT & ~GG_CORRECTED) \
  X (sweep, sweep_yuv, NAMED, 0, GG_SWEPT & ~GG_CORRECTED) \
  X (sweep, sweep_shifted_pairs, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_mosaic8, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_mono8, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_mono10, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_mono12, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_legacy_mono12, NAMED, GG_REORDERED, GG_SWEPT) \
  X (sweep, sweep_shifted_mono16, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_rgb, NAMED, 0, GG_SWEPT) \
  X (sweep, sweep_shifted_yuv, NAMED, 0, GG_SWEPT) \
  X (short_sweep, short_sweep_mono, NAMED, 0, GG_SWEPT | GG_NV12) \
  X (short_sweep, short_sweep_colour, NAMED, 0, GG_SWEPT | GG_NV12) \
  X (short_sweep, short_sweep_pairs, NAMED, 0, GG_SWEPT | GG_NV12) \
  X (short_sweep, short_sweep_mosaic, NAMED, 0, GG_SWEPT | GG_NV12) \
  X (strips, whole_malvar, WHOLE_STRIP, 0, 0) \
  X (strips, whole_levelled, WHOLE_STRIP, 0, GG_CORRECTED) \
  X (strips, whole_malvar_to_rgba, WHOLE_STRIP, GG_ALPHA, GG_CORRECTED) \
  X (strips, whole_bilinear, WHOLE_STRIP, GG_BILINEAR, GG_CORRECTED) \
  X (strips, whole_bilinear_to_rgba, WHOLE_STRIP, GG_BILINEAR | GG_ALPHA, GG_CORRECTED) \
  X (strips, whole_bin2, BIN2_STRIP, 0, GG_CORRECTED) \
  X (strips, whole_bin2_to_rgba, BIN2_STRIP, GG_ALPHA, GG_CORRECTED) \
  X (strips, pairs_to_grey, PAIR_STRIP, GG_GREY, 0) \
  X (strips, pairs_to_bytes, PAIR_STRIP, GG_MATRIX, 0) \
  X (strips, pairs_to_srgb, PAIR_STRIP, GG_SRGB, GG_MATRIX) \
  X (strips, balanced_to_bytes, MOSAIC_STRIP, 0, GG_GAINS) \
  X (strips, balanced_to_rgba, MOSAIC_STRIP, GG_ALPHA, GG_GAINS) \
  X (strips, balanced_to_srgb, MOSAIC_STRIP, GG_SRGB, GG_GAINS | GG_MATRIX) \
  X (strips, balanced_to_nv12, MOSAIC_STRIP, GG_SRGB | GG_NV12, GG_GAINS | GG_MATRIX) \
  X (strips, levelled_to_bytes, MOSAIC_STRIP, 0, GG_CORRECTED | GG_MATRIX) \
  X (strips, levelled_to_srgb, MOSAIC_STRIP, GG_SRGB, GG_CORRECTED | GG_MATRIX) \
  X (strips, levelled_to_power, MOSAIC_STRIP, GG_POWER, GG_CORRECTED | GG_MATRIX) \
  X (strips, levelled_to_rgba, MOSAIC_STRIP, GG_SRGB | GG_ALPHA, GG_CORRECTED | GG_MATRIX) \
  X (strips, bilinear_to_srgb, MOSAIC_STRIP, GG_BILINEAR | GG_SRGB, GG_CORRECTED | GG_MATRIX) \
  X (strips, mono_bytes, MONO_STRIP, GG_GREY, GG_CORRECTED | GG_WINDOW) \
  X (strips, yuv_to_bytes, YUV_STRIP, GG_WIDE | GG_YUV, GG_MATRIX) \
  X (strips, yuv_to_srgb, YUV_STRIP, GG_WIDE | GG_YUV | GG_SRGB, GG_MATRIX) \
  X (strips, yuv_to_rgba, YUV_STRIP, GG_WIDE | GG_YUV | GG_ALPHA, GG_MATRIX) \
  X (strips, polar_intensity, POLAR_STRIP, GG_GREY, 0) \
  X (strips, polar_degree, POLAR_STRIP, GG_GREY | GG_DOLP, 0) \
  X (strips, polar_angle, POLAR_STRIP, GG_GREY | GG_AOLP, 0)
/* clang-format on */

#define GG_NAME_KERNEL(file, name, ...) GG_KERNEL_##name,
typedef enum {
  GG_KERNELS (GG_NAME_KERNEL) GG_N_KERNELS
} GgKernel;

typedef struct {
  GgKind kind;
  unsigned has, may_have;
} GgMember;

#define GG_DESCRIBE_MEMBER(file, name, kind, has, may_have)                                        \
  {GG_KIND_##kind, (has), (has) | (may_have)},
