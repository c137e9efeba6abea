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
} GgFlatKind;

/* Each is a g_atomic_rc_box, so a call keeps its object while another thread closes it. */
typedef struct {
  GgFlatKind kind;
  GDestroyNotify clear;
  int handle;
  char *error_text; /* under the table's lock */
} GgFlatObject;

typedef struct {
  GgFlatObject object;
  GgSource *source;
  GgFeed *feed; /* NULL unless it is for arrays */
  GgStream *stream;

  GMutex buffers_lock;
  GSList *buffers; /* references, until each is closed */
  gboolean is_closed;

  GMutex frame_lock; /* held through a read or a process */
  GgFrame *frame;
  guint64 n_processed;

  GMutex recorder_lock;
  GgRecorder *recorder; /* the latest, kept for its counters */
  gboolean is_recording;
} GgFlatSession;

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
  };
  GError *error;
} GgFlatCall;

/* The object is NULL, and the error set, unless the handle is of one of the `kinds`. */
GgFlatCall gg_flat_begin (int handle, GgFlatKind kinds);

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

/* In recordings.c. Does nothing unless the session is recording. */
void gg_flat_finish_recorder (GgFlatSession *session, GError **error);

/* In sessions.c. Needs the frame's lock. */
gboolean gg_flat_start_session (GgFlatSession *session, GError **error);
