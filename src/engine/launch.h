/* Setting a run up, and changing its pipelines. All of it blocks. */
#pragma once

#include "engine/run.h"

/* Sets everything up and starts the source. After a failure the run must be ended. */
gboolean gg_run_launch (GgRun *run, const GgPipelineSet *set, GError **error);

/* Fails unless the run has been launched and goes on. */
gboolean gg_run_outline (GgRun *run, GgRunOutline *outline, GError **error);

/* Switch a launched run to other pipelines, or its stages on and off. Both succeed idly if the run
 * has ended. */
gboolean gg_run_change_pipelines (GgRun *run, const GgPipelineSet *set, GError **error);
gboolean gg_run_switch_stages (GgRun *run, const GgPipelineSet *set, GError **error);
