/* What rigs and frames need of a recorder. */
#pragma once

#include "source/raw.h"

#include <gpugrab/recorder.h>

/* The rig's sets up to `n_sets_before` are not the recording's. */
GgRecorder *gg_recorder_new_for_sets (GgSource *const *sources, guint count, guint64 n_sets_before,
                                      const char *folder, const GgRecorderOptions *options,
                                      GError **error);

/* `text` is NULL for a mark. */
gboolean gg_recorder_add_raw_note (GgRecorder *recorder, const GgRawFrame *raw, const char *text,
                                   GError **error);
