/* How frames move through a run's queues:
 *
 *   source -> arrived -> submitter -> in_flight -> completer -> ready -> application -> free
 *
 * There are two threads because one that sleeps on a GPU event cannot also wake for a new frame. */
#pragma once

#include "stream/run.h"

/* All but `pause`, which is up to the stream. */
void gg_flow_init_sink (GgSink *sink);
gboolean gg_flow_start (GgRun *run, GError **error);

/* After the run has ended. */
void gg_flow_join (GgRun *run);

/* Frees the slot of a frame that has lost its last reference. */
void gg_flow_recycle (GgFrame *frame);
