/* A file that holds all of one camera's frames. */
#pragma once

#include "cli/cli.h"

typedef struct {
  GgFrame *frame; /* with a host copy */
  GgRecordedFrame *recorded;
  gint64 step_ns; /* since the frame before */
  gboolean follows_pause;
} Shot;

/* The file that is being written, which is empty at first, and what it is of. */
typedef struct {
  const char *path; /* that it will get */
  char *draft;
  int fd;
  GgRecording *recording;
} Target;

/* Kinds of file extend this struct. Their errors leave naming the file to the caller. */
typedef struct Sequence Sequence;
struct Sequence {
  gboolean (*add) (Sequence *sequence, const Shot *shot, GError **error);
  gboolean (*finish) (Sequence *sequence, GError **error);
  void (*free) (Sequence *sequence);
};

typedef Sequence *NewSequence (const Target *target, GError **error);
NewSequence new_ome_tiff, new_mp4, new_mkv;
