/* How frames move through a run's queues:
 *
 *   source -> arrived -> submitter -> in_flight -> completer -> ready -> application -> free
 *
 * There are two threads because one that sleeps on a GPU event cannot also wake for a new frame.
 * Where that cannot block, the thread that brings a frame stands in for the submitter, which saves
 * waking it. */
#pragma once

#include "stream/run.h"

/* All but `pause`, which is up to the stream. */
void gg_flow_init_sink (GgSink *sink);
gboolean gg_flow_start (GgRun *run, GError **error);

/* After the run has ended. FALSE if it has been abandoned, and its threads may be stuck. */
gboolean gg_flow_join (GgRun *run);

/* After that, gives the source the buffers that are left. */
void gg_flow_return_buffers (GgRun *run);

/* Frees the slot of a frame that has lost its last reference. */
void gg_flow_recycle (GgFrame *frame);
