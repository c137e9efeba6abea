/* Recordings for tests. */
#pragma once

#include "support/streams.h"

/* Records `count` frames of a Line, `gap_us` apart, in the scratch folder `name`. */
void record_line (const char *name, guint64 count, gulong gap_us);

/* With `options`, which may be NULL. */
GgRecorder *new_recorder_with (Line *line, const char *name, const GgRecorderOptions *options);

/* Submits that many, and takes each from the stream. */
void pass_frames (Line *line, guint count);

/* NULL with `test_error` set on failure. */
GgRecording *open_recording (const char *name);
guint64 recorded_value (GgRecording *recording, guint64 position, GgRecordedValue value);

GString *read_scratch (const char *name);

/* Of the scratch folder `name`, as fast as possible. NULL with `test_error` set on failure. */
GgSource *open_replay (const char *name);

/* Plays it to its end, checking each frame against its id. Returns how many came. */
guint64 count_intact_frames (const char *name);
