/* A GenTL producer with two of the simulator's cameras behind it. Its faults are features of its
 * device module, such as Device.TestAlignment, and it ends the process if it is misused. */
#pragma once

#include "base/lock.h"
#include "gentl/interface.h"
#include "sim/model.h"

#define EXPORT __attribute__ ((visibility ("default")))
#define DECLARE(name, is_required, parameters) EXPORT GgGcStatus name parameters;
GG_GC_FUNCTIONS (DECLARE)

/* Gives both cameras their first state again. */
EXPORT void reset_cameras (void);

#define MUST(condition)                                                                            \
  do {                                                                                             \
    if (!(condition))                                                                              \
      g_error ("The producer is misused: %s", #condition);                                         \
  } while (0)

typedef enum {
  SYSTEM,
  INTERFACE,
  DEVICE,
  STREAM,
  REMOTE,
  N_PORTS
} PortKind;

/* The modules' features. */
typedef enum {
  TL_VERSION,
  LINK_COUNT,
  HANDLING_MODE,
  N_ANNOUNCED,
  STATED_WIDTH, /* above 0, the stream says this of its frames, which stay as they are */
  REFUSES_MEMORY,
  ALIGNMENT,
  LEAST_BUFFERS,
  EXTRA_PAYLOAD,    /* above 0, the stream defines the size, as this much more than the camera's */
  ANSWERS_LITTLE,   /* optional queries fail */
  INCOMPLETE_EVERY, /* frame */
  WRONG_SIZE,       /* a WrongSize, in every second frame */
  HANG_MS,          /* the next wait takes this long, whatever is done */
  IS_BIG_ENDIAN,
  LISTS_CHUNKS, /* and leaves out their tags */
  IS_STILL, /* a frame waits for a buffer, and is the first one again, so that it costs no CPU */
  N_SETTINGS
} Setting;

typedef enum {
  SIZES_RIGHT,
  FILLED_TOO_MUCH,
  FILLED_TOO_LITTLE,
  TOO_WIDE,
  IMAGE_OUTSIDE,
  OVERFLOWED,
} WrongSize;

typedef struct Camera Camera;

/* What all handles but a buffer's point at. That of a stream also stands for its event. */
typedef struct {
  PortKind kind;
  Camera *camera;
  gboolean is_open;
} Port;

typedef struct {
  guint8 *data;
  gsize size;
  gpointer user_data;
  gboolean is_own, has_been_filled;

  /* Of its frame. */
  GgShot shot;
  gsize image_offset, filled;
  gboolean is_incomplete, is_multipart;
  WrongSize wrong_size;
} Buffer;

struct Camera {
  GgModel *model;
  Port device, stream, remote;
  guint64 settings[N_SETTINGS];
  gboolean is_read_only;
  gint64 opened_ns;

  GPtrArray *buffers;
  GQueue queue;
  GBytes *still;
  gboolean has_event, is_grabbing, is_killed;
  guint64 n_underruns;
};

/* Guards everything. */
extern GMutex producer_lock;
extern GCond producer_changed;

/* A handle that was open during an outage stays dead. */
static inline gboolean
is_gone (const Camera *camera)
{
  return camera->opened_ns < camera->model->outage_end_ns;
}

GgGcStatus answer_number (guint64 number, gsize width, void *answer, gsize *size);
GgGcStatus answer_text (const char *text, void *answer, gsize *size);

/* Leaves the text for GCGetLastError. */
GgGcStatus refuse (GgGcStatus status, const char *text);

void reset_settings (Camera *camera);
