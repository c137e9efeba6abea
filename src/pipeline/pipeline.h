/* A pipeline's text, read into values that are each valid on their own. */
#pragma once

#include "image/picture.h"
#include "pipeline/camera-model.h"
#include "pipeline/cube-file.h"
#include "pipeline/stages.h"

#include <gpugrab/image.h>
#include <gpugrab/pipeline.h>

#define GG_MAX_AVERAGED_FRAMES 256

/* In the order of the steps. */
typedef enum {
  GG_KEY_PATTERN,
  GG_KEY_RANGE,
  GG_KEY_BYTESWAP,
  GG_KEY_AVERAGE,
  GG_KEY_OVERLAP,
  GG_KEY_BLACK,
  GG_KEY_PEDESTAL,
  GG_KEY_DARK,
  GG_KEY_FLAT,
  GG_KEY_DEFECTS,
  GG_KEY_STATS,
  GG_KEY_REGION,
  GG_KEY_BALANCE,
  GG_KEY_DENOISE,
  GG_KEY_POLAR,
  GG_KEY_DEMOSAIC,
  GG_KEY_MATRIX,
  GG_KEY_SHARPEN,
  GG_KEY_UNDISTORT,
  GG_KEY_FISHEYE,
  GG_KEY_CALIBRATION,
  GG_KEY_LENS,
  GG_KEY_REMAP,
  GG_KEY_CROP,
  GG_KEY_TILES,
  GG_KEY_FLIP,
  GG_KEY_ROTATE,
  GG_KEY_RESIZE,
  GG_KEY_FIT,
  GG_KEY_FILL,
  GG_KEY_WINDOW,
  GG_KEY_GAMMA,
  GG_KEY_LUT,
  GG_KEY_MEAN,
  GG_KEY_STD,
  GG_KEY_CHANNELS,
  GG_KEY_OUTPUT,
  GG_KEY_STAGE, /* never `is_given`: it has a list of its own */
  GG_N_KEYS,
} GgKey;

/* The keywords of each key, numbered. `pattern` has GgColours, `polar` has GgPolar and `output` has
 * GgOutput. */
enum {
  GG_RANGE_FULL,
  GG_RANGE_LIMITED
};
enum {
  GG_BALANCE_AUTO,
  GG_BALANCE_ONCE
};
enum {
  GG_DEMOSAIC_MALVAR,
  GG_DEMOSAIC_BILINEAR,
  GG_DEMOSAIC_BEST,
  GG_DEMOSAIC_NEURAL,
  GG_DEMOSAIC_BIN2,
  GG_DEMOSAIC_NONE
};
enum {
  GG_LENS_FRAME,
  GG_LENS_SENSOR
};
enum {
  GG_FLIP_H,
  GG_FLIP_V,
  GG_FLIP_HV
};
enum {
  GG_ROTATE_90,
  GG_ROTATE_180,
  GG_ROTATE_270
};
enum {
  GG_FIT_STRETCH,
  GG_FIT_LETTERBOX
};
enum {
  GG_CHANNELS_RGB,
  GG_CHANNELS_BGR
};

typedef struct {
  gboolean is_given; /* a switch that is off counts as not given */
  char *text;
  int keyword; /* 0, the default, if not given */
  guint n_numbers;
  double numbers[12]; /* a size is width, height and then x, y, or the tiles' overlap */
  GgPicture *picture;
} GgSetting;

struct GgPipeline {
  char *text;
  GgSetting settings[GG_N_KEYS];
  GgCameraModel camera_model; /* from calibration= */
  GgCube cube;                /* from lut= */
  guint n_stages;
  GgStageKind *stages[GG_MAX_STAGES];
};

const char *gg_key_get_name (GgKey key);
const char *gg_output_get_name (GgOutput output);

/* Whether `key` was given as a keyword (balance=auto, gamma=srgb) and not as numbers. */
static inline gboolean
gg_setting_is_keyword (const GgSetting *setting)
{
  return setting->is_given && setting->n_numbers == 0;
}
