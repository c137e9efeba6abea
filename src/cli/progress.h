/* How far a long command has got, on standard error. */
#pragma once

#include "cli/report.h"

typedef struct {
  const char *verb;
  guint64 n_frames;
  gint64 shown_us;
  guint64 shown_tenths;
} Progress;

/* A terminal's line is drawn over, until clear_status(). A log gets a line for each tenth. */
void show_progress (Progress *progress, guint64 n_done);
