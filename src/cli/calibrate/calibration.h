/* One calibration, from its frames to the words that it adds to a pipeline. */
#pragma once

#include "cli/cli.h"

/* Sums of 16-bit samples stay exact in floats up to here. */
#define MAX_CALIBRATION_FRAMES 512

typedef enum {
  CALIBRATE_DARK,
  CALIBRATE_FLAT,
  CALIBRATE_DEFECTS,
  CALIBRATE_COLOUR,
} CalibrationKind;

extern const char *const calibration_names[];

typedef struct Exposures Exposures;
typedef struct Chart Chart;

typedef struct {
  CalibrationKind kind;
  const char *pipeline;  /* the user's, whose earlier steps count */
  double corners[8];     /* of the chart in the frame, as x and y in turn, round its edge */
  const char *out;       /* the file for a map */
  gboolean is_line_scan; /* a map has one row, as it also has for a pipeline with overlap= */

  guint n_frames; /* so far */
  Exposures *exposures;
  Chart *chart;

  /* The results. */
  char *words, *report;
  double error_before, error_left; /* NaN if unknown */
  const char *unit;
} Calibration;

guint get_default_frame_count (CalibrationKind kind);

/* The pipeline whose images it needs. (transfer full) */
GgPipeline *make_calibration_pipeline (const Calibration *calibration, GError **error);

gboolean add_calibration_frame (Calibration *calibration, GgFrame *frame, GgImage *image,
                                GError **error);

/* Writes the map, unless the frames are unfit for it. */
gboolean finish_calibration (Calibration *calibration, GError **error);

/* The user's pipeline with the result in it. (transfer full) */
char *make_calibrated_pipeline (const Calibration *calibration, GError **error);

void add_calibration_json (JsonBuilder *json, const Calibration *calibration);
void clear_calibration (Calibration *calibration);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Calibration, clear_calibration)
