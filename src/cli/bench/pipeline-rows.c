/* The rows that time one pipeline's kernels in a stream at full rate. */
#include "cli/bench/rows.h"

#define SIZE 5328, 4608
#define BAYER "BayerRG8", SIZE
#define PACKED "BayerRG12p", SIZE
#define MONO "Mono8", SIZE
#define MONO12 "Mono12p", SIZE
#define YUV "YUV422_8", SIZE
#define POLAR "Polarized8", SIZE
#define POLAR_BAYER "BayerRGPolarized8", SIZE

#define COLOUR "balance=1.8,1,1.5 matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,-0.1,-0.5,1.6 gamma=srgb"
#define MAPS "dark=@dark.npy flat=@flat.npy defects=@defects.npy"
#define TENSOR                                                                                     \
  "resize=640x640 fit=letterbox mean=0.485,0.456,0.406 std=0.229,0.224,0.225 output=chw16f"
#define LENS "undistort=4000,4000,2660,2300,-0.1,0.02,0,0"
#define ODD_CROP " crop=5320x4600+3+1"

#define TO_TENSOR PLANES, NORMALISE, HALVES

/* What a row leaves out is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define EVERYDAY(name, target_us, ...) \
  {"everyday_" name, measure_pipeline, {__VA_ARGS__}, "us", SPEEDUP, NULL, {.value = (target_us)}}

/* The targets are for an H100. NPP cannot unpack, bin a mosaic or mend defects, and has one
 * demosaic. It flips and turns the mosaic, which is a third of the bytes. */
const Row everyday_rows[] = {
  EVERYDAY ("demosaic", 47, BAYER, "output=rgb8", NPP (DEMOSAIC)),
  EVERYDAY ("odd_width", 55, "BayerRG8", 5324, 4608, "output=rgb8", NPP (DEMOSAIC)),
  EVERYDAY ("rgba", 58, BAYER, "output=rgba8", NPP (DEMOSAIC_RGBA)),
  EVERYDAY ("bilinear", 47, BAYER, "demosaic=bilinear", NPP (DEMOSAIC)),
  EVERYDAY ("bin2", 30, BAYER, "demosaic=bin2"),
  EVERYDAY ("best", 220, BAYER, "demosaic=best"),
  EVERYDAY ("colour8", 60, BAYER, "black=4 " COLOUR, NPP (DEMOSAIC, TWIST, GAMMA)),
  EVERYDAY ("colour12", 80, PACKED, "black=64 " COLOUR " output=rgb8",
            NPP (NARROW, DEMOSAIC, TWIST, GAMMA)),
  EVERYDAY ("colour12_maps", 140, PACKED, MAPS " " COLOUR " output=rgb8"),
  EVERYDAY ("colour8_nv12", 75, BAYER, COLOUR " output=nv12", NPP (DEMOSAIC, TWIST, GAMMA, TO_NV12)),
  EVERYDAY ("auto_balance", 95, BAYER, "balance=auto gamma=srgb", NPP (DEMOSAIC, MEAN, TWIST, GAMMA)),
  EVERYDAY ("flip", 55, BAYER, "flip=h", NPP (MIRROR, DEMOSAIC)),
  EVERYDAY ("rotate", 80, BAYER, "rotate=90", NPP (TRANSPOSE, MIRROR, DEMOSAIC, OR, ROTATE, DEMOSAIC)),
  EVERYDAY ("tensor8", 60, BAYER, COLOUR " " TENSOR, NPP (DEMOSAIC, LETTERBOX, TWIST, GAMMA, TO_TENSOR)),
  EVERYDAY ("tensor12", 80, PACKED, COLOUR " " TENSOR,
            NPP (NARROW, DEMOSAIC, LETTERBOX, TWIST, GAMMA, TO_TENSOR)),
  EVERYDAY ("tensor_best", 240, BAYER, "demosaic=best " TENSOR),
  EVERYDAY ("tensor_lens", 200, BAYER, LENS " " TENSOR, NPP (DEMOSAIC, REMAP, LETTERBOX, TO_TENSOR)),
  EVERYDAY ("preview_1080", 70, BAYER, COLOUR " resize=1248x1080 output=rgb8",
            NPP (DEMOSAIC, PREVIEW, TWIST, GAMMA)),
  EVERYDAY ("lens", 200, BAYER, LENS, NPP (DEMOSAIC, REMAP)),
  EVERYDAY ("remap_mono", 130, MONO, "remap=@table.npy", NPP (REMAP)),
  EVERYDAY ("mono8", 28, MONO, "output=mono8", NPP (COPY)),
  EVERYDAY ("mono12_unpack", 45, MONO12, "output=mono16"),
  EVERYDAY ("mono12_maps", 100, MONO12, MAPS " output=mono16"),
  EVERYDAY ("mono12_window", 38, MONO12, "window=100,3000 output=mono8", NPP (WINDOW)),
  EVERYDAY ("mono_stats", 55, MONO, "stats=on", NPP (COPY, HISTOGRAM)),
  EVERYDAY ("mono_tensor", 32, MONO, TENSOR, NPP (LETTERBOX, NORMALISE, HALVES)),
  EVERYDAY ("mono_rotate", 38, MONO, "rotate=90", NPP (TRANSPOSE, MIRROR, OR, ROTATE)),
  EVERYDAY ("yuv", 62, YUV, "output=rgb8", NPP (FROM_YUV)),
  EVERYDAY ("yuv_tensor", 65, YUV, TENSOR, NPP (FROM_YUV, LETTERBOX, TO_TENSOR)),
  EVERYDAY ("rgb_tensor", 62, "RGB8", SIZE, TENSOR, NPP (LETTERBOX, TO_TENSOR)),
  {"everyday", measure_geometric_mean, {0}, "us", SPEEDUP,
   "that of their baselines; the row is the geometric mean of the everyday rows", {.value = 75}},
  {NULL},
};

#define STEP(name, ...) {name, measure_pipeline, {__VA_ARGS__}, "us", SPEEDUP}

/* Back to back, as the other rows against the floor are: a stream's own 10 us would be a whole floor. */
#define POLAR_STEP(name, ...) \
  {name, measure_against_floor, {__VA_ARGS__}, "us", SPEEDUP, "the memory floor", {.floors = 3}}

/* NPP's table is that of the everyday lens, whatever the model. */
const Row step_rows[] = {
  {"neural", measure_pipeline, {BAYER, "demosaic=neural"}, "us", SPEEDUP, NULL, {.value = 1000}},
  STEP ("neural_rotate", BAYER, "demosaic=neural rotate=90"),
  STEP ("resize_three_quarters", BAYER, "resize=3996x3456"),
  STEP ("lens_three_quarters", BAYER, LENS " resize=3996x3456"),
  STEP ("resize_five_quarters", BAYER, "resize=6660x5760"),
  STEP ("lut_1d", BAYER, "lut=@curves.cube", NPP (DEMOSAIC, PALETTE)),
  STEP ("lut_3d", BAYER, "lut=@look.cube", NPP (DEMOSAIC_RGBA, TRILINEAR)),
  STEP ("sharpen", BAYER, "sharpen=1", NPP (DEMOSAIC, SHARPEN)),
  STEP ("denoise", BAYER, "denoise=4", NPP (BILATERAL, DEMOSAIC)),
  STEP ("rational", BAYER, "undistort=4000,4000,2660,2300,0.2,0.05,0.0005,-0.0005,0.01,0.3,0.06,0.01",
        NPP (DEMOSAIC, REMAP)),
  STEP ("fisheye", BAYER, "fisheye=4000,4000,2660,2300,0.2,0.05,0.01,0.002", NPP (DEMOSAIC, REMAP)),
  POLAR_STEP ("polar_intensity", POLAR, "polar=intensity"),
  POLAR_STEP ("polar_dolp", POLAR, "polar=dolp"),
  POLAR_STEP ("polar_aolp", POLAR, "polar=aolp"),
  POLAR_STEP ("polar_stokes", POLAR, "polar=stokes"),
  POLAR_STEP ("polar_angles", POLAR, "polar=angles"),
  POLAR_STEP ("polar_colour_intensity", POLAR_BAYER, "polar=intensity"),
  POLAR_STEP ("polar_colour_dolp", POLAR_BAYER, "polar=dolp"),
  POLAR_STEP ("polar_colour_aolp", POLAR_BAYER, "polar=aolp"),
  POLAR_STEP ("polar_colour_stokes", POLAR_BAYER, "polar=stokes"),
  POLAR_STEP ("polar_colour_angles", POLAR_BAYER, "polar=angles"),
  STEP ("tiles", BAYER, "tiles=640x640+64 output=chw16f"),
  STEP ("overlap", BAYER, "overlap=64"),
  STEP ("average", BAYER, "average=8"),
  {NULL},
};

#define NEIGHBOUR(of, change, ...) \
  {of "_" change, measure_neighbour, {__VA_ARGS__, .varies = "everyday_" of}, "us", COST, \
   "everyday_" of, {.ratio = 1.3}}

const Row neighbour_rows[] = {
  NEIGHBOUR ("demosaic", "odd_width", "BayerRG8", 5327, 4608, "output=rgb8"),
  NEIGHBOUR ("colour8", "odd_width", "BayerRG8", 5327, 4608, "black=4 " COLOUR),
  NEIGHBOUR ("mono8", "odd_width", "Mono8", 5327, 4608, "output=mono8"),
  NEIGHBOUR ("colour12", "odd_width", "BayerRG12p", 5327, 4608, "black=64 " COLOUR " output=rgb8"),
  NEIGHBOUR ("demosaic", "odd_crop", BAYER, "output=rgb8" ODD_CROP),
  NEIGHBOUR ("tensor8", "odd_crop", BAYER, COLOUR " " TENSOR ODD_CROP),
  NEIGHBOUR ("yuv", "odd_crop", YUV, "output=rgb8" ODD_CROP),
  NEIGHBOUR ("demosaic", "black", BAYER, "output=rgb8 black=4"),
  NEIGHBOUR ("colour8", "flip", BAYER, "black=4 " COLOUR " flip=hv"),
  NEIGHBOUR ("tensor8", "rotate", BAYER, COLOUR " " TENSOR " rotate=90"),
  NEIGHBOUR ("mono8", "window", MONO, "output=mono8 window=16,235"),
  NEIGHBOUR ("demosaic", "window", BAYER, "output=rgb8 window=16,235"),
  NEIGHBOUR ("tensor8", "odd_width", "BayerRG8", 5327, 4608, COLOUR " " TENSOR),
  NEIGHBOUR ("lens", "rotate", BAYER, LENS " rotate=90"),
  NEIGHBOUR ("colour8", "bgr", BAYER, "black=4 " COLOUR " output=bgr8"),
  {NULL},
};
/* clang-format on */
