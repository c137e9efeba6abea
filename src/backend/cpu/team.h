/* Threads that share the parts of a pass with the one that asks for it. */
#pragma once

#include "backend/cpu/variant.h"

#include <glib.h>

typedef struct GgTeam GgTeam;

/* The caller counts as one of the threads. The others start when they are first needed. */
GgTeam *gg_team_new (guint n_threads, gsize room_bytes);
void gg_team_free (GgTeam *team);

/* Returns when all parts are done. Callers take turns. */
void gg_team_run (GgTeam *team, const GgCpuPass *pass, const GgJob *job, gsize n_threads_wanted);
