/* Holds the output that was timed against what the CPU backend makes of the same bytes. With
 * --no-check, all of these pass. */
#pragma once

#include "cli/bench/bench.h"

/* For a frame from submit_buffer(). */
gboolean check_frame (const Work *work, GgFrame *frame, GError **error);

/* The same where earlier frames count too. The inputs are in order, and the last is the frame's. */
gboolean check_last_frame (const Work *work, const gconstpointer *inputs, guint n_inputs,
                           GgFrame *frame, GError **error);

/* The same for `size` bytes of output, and the input that they were made of. */
gboolean check_output (const Work *work, gconstpointer input, gconstpointer output, gsize size,
                       GError **error);
