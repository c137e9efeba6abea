/* A rig of three feeds, whose frames come exactly when the test says. */
#pragma once

#include "support/streams.h"

#define N_IN_TRIO 3
#define MS G_GINT64_CONSTANT (1000000)

typedef struct {
  Line lines[N_IN_TRIO];
  GgRig *rig;
} Trio;

Trio new_trio (GgMatch match);
void clear_trio (Trio *trio);

void expose_one (Trio *trio, guint index, guint64 time_ms, guint64 trigger);

/* `cameras` is such as "02". Each is a little later than the one before. */
void expose (Trio *trio, const char *cameras, guint64 time_ms);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trio, clear_trio)
