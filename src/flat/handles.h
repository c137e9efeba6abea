/* The flat API's objects, and the table that makes numbers of them. */
#pragma once

#include "base/error.h"

#include <gpugrab/gpugrab.h>

/* flat.h may define no macro, so its functions are exported here. */
#pragma GCC visibility push(default)
#include <gpugrab/flat.h>
#pragma GCC visibility pop

#define GG_FLAT_BAD_HANDLE 100

typedef enum {
  GG_FLAT_SESSION = 1 << 0,
  GG_FLAT_BUFFER = 1 << 1,
  GG_FLAT_RIG = 1 << 2,
} GgFlatKind;

/* Each is a g_atomic_rc_box, so a call keeps its object while another thread closes it. */
typedef struct {
  GgFlatKind kind;
  GDestroyNotify clear;
  int handle;
  char *error_text; /* under the table's lock */
} GgFlatObject;

#define GG_FLAT_N_RECORDING_OPTIONS 7

typedef struct {
  GMutex lock;
  double options[GG_FLAT_N_RECORDING_OPTIONS];
  GgRecorder *recorder; /* the latest, kept for its counters */
  gboolean is_recording;
} GgFlatRecording;

typedef struct {
  GgFlatObject object;
  GgSource *source;
  GgFeed *feed; /* NULL unless it is for arrays */
  GgStream *stream;
  gint is_in_rig; /* atomic */

  GMutex buffers_lock;
  GSList *buffers; /* references, until each is closed */
  gboolean is_closed;

  GMutex frame_lock; /* held through a read or a process */
  GgFrame *frame;
  gboolean is_missing_from_set;
  guint64 n_processed;

  GgFlatRecording recording;
} GgFlatSession;

typedef struct {
  GgFlatObject object;
  GPtrArray *sessions; /* references */
  GgRig *rig;

  GMutex set_lock; /* taken before a session's frame lock */
  GgFrameSet *set;

  GgFlatRecording recording;
} GgFlatRig;

typedef struct {
  GgFlatObject object;
  GgFlatSession *session;
  guint8 *data;
  gsize size;
  gboolean is_lent;
} GgFlatBuffer;

/* One call of the API. It has the object that the call is about, and collects its failure. */
typedef struct {
  union {
    GgFlatObject *object;
    GgFlatSession *session;
    GgFlatBuffer *buffer;
    GgFlatRig *rig;
  };
  GError *error;
} GgFlatCall;

/* The object is NULL, and the error set, unless the handle is of one of the `kinds`. */
GgFlatCall gg_flat_begin (int handle, GgFlatKind kinds);

/* For a call that takes a session or a rig. */
#define GG_FLAT_SESSION_OR_RIG (GG_FLAT_SESSION | GG_FLAT_RIG)
#define IS_RIG(call) ((call).object != NULL && (call).object->kind == GG_FLAT_RIG)

#define GG_FLAT_MAX_TIMEOUT_MS 3600000

/* Keeps the error's text, lets go of the object, and returns the status. */
int gg_flat_end (GgFlatCall *call);

/* The table takes the reference. */
gboolean gg_flat_publish (GgFlatObject *object, int *handle, GError **error);

/* Drops the table's reference. FALSE if another thread has done so. */
gboolean gg_flat_withdraw (GgFlatObject *object);

/* Returns: (transfer full). */
gpointer gg_flat_find (int handle, GgFlatKind kinds, GError **error);
void gg_flat_unref (gpointer object);

/* Checks on what callers pass. */
gboolean gg_flat_check_given (gconstpointer pointer, const char *name, GError **error);
gboolean gg_flat_check_range (gint64 value, gint64 least, gint64 most, const char *name,
                              GError **error);
gboolean gg_flat_read_switch (const char *text, gboolean *value, GError **error);
gboolean gg_flat_find_name (const char *name, const char *const *names, int *place, GError **error);

/* Fails, with the text cut short, if it does not fit. NULL is the empty text. */
gboolean gg_flat_give_text (const char *text, char *to, int size, GError **error);

#define GIVEN(call, pointer) gg_flat_check_given (pointer, #pointer, &(call).error)
#define WITHIN(call, value, least, most)                                                           \
  gg_flat_check_range (value, least, most, #value, &(call).error)

/* In buffers.c. */
void gg_flat_close_buffer (GgFlatBuffer *buffer);
gboolean gg_flat_is_registered (GgFlatSession *session, gconstpointer data, gsize size);

/* In frames.c. Needs the frame's lock, and fails if there is no current frame. */
GgImage *gg_flat_get_image (GgFlatSession *session, GError **error);

/* In recordings.c. Finishing does nothing unless it is recording. */
void gg_flat_finish_recorder (GgFlatRecording *recording, GError **error);
void gg_flat_clear_recording (GgFlatRecording *recording);

/* In rigs.c: what the calls that also take a session do with a rig. */
void gg_flat_close_rig (GgFlatRig *rig, GError **error);
void gg_flat_set_rig_option (GgFlatRig *rig, const char *name, const char *text, GError **error);
void gg_flat_start_rig (GgFlatRig *rig, GError **error);
void gg_flat_wait_for_set (GgFlatRig *rig, gint64 deadline_us, GError **error);
void gg_flat_read_batch (GgFlatRig *rig, gpointer array, gsize length, GError **error);
void gg_flat_get_rig_counter (GgFlatRig *rig, const char *name, long long *value, GError **error);
void gg_flat_get_rig_status (GgFlatRig *rig, const char *name, char *text, int size,
                             GError **error);

/* Fails if a rig starts the session and takes its frames. */
gboolean gg_flat_check_alone (GgFlatSession *session, GError **error);

/* In sessions.c. Needs the frame's lock. */
gboolean gg_flat_start_session (GgFlatSession *session, GError **error);
