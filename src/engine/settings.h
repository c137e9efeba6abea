/* How a stream is to run. A run copies this when it is made. */
#pragma once

#include "backend/backend.h"

/* Of buffers, and of slots. */
#define GG_MAX_COUNT 4096

typedef struct {
  GgDeviceOpener open_device;
  int gpu;    /* -1 if none was chosen */
  guint turn; /* then the stream takes the device with this number, counted round */
  GgPolicy policy;
  GgUpload upload;
  GgPriority priority;
  guint n_buffers, n_slots; /* 0 chooses */
  guint batch_length;       /* its frames in each batch of a rig; 0 if there are no batches */
  gboolean has_host_copy, has_timing, is_busy_waiting;
  gint64 stage_limit_us;
} GgSettings;
