/* What the threads of the random-calls test share. Every object may be replaced at any moment. */
#pragma once

#include "support/cameras.h"

/* Streams 0 and 1 are on cameras. The last two cameras are the rig's. */
enum {
  FEED = 2,
  REPLAY = 3,
  N_STREAMS = 4,
  N_SOURCES = 6,
  N_HELD = 6,
  RING_DEPTH = 4,
};

typedef struct {
  GMutex lock;
  gpointer object;
} Place;

typedef struct {
  GgSimulator *simulators[N_SOURCES];
  GgSource *sources[N_SOURCES];
  GgFeed *feed;
  Place streams[N_STREAMS], frames[N_HELD], rig, set, recorder;
  guint8 ring[RING_DEPTH][LINE_BYTES];
  gint is_lent[RING_DEPTH], sessions[3];
  const char *recorded_path; /* of the latest recorder */
  gint n_awaited;            /* threads and asynchronous calls */
  gint n_checked, n_names;
} World;

extern World world;

/* From the calling thread's own seeded sequence. */
guint below (guint limit);
#define ONE_OF(...)                                                                                \
  (((const char *const[]){__VA_ARGS__})[below (G_N_ELEMENTS (((const char *[]){__VA_ARGS__})))])

/* A call may fail, but exactly then with an error of gpugrab's. */
static inline void
require_matching_error (gboolean ok, GError **error, const char *call)
{
  if (ok ? *error != NULL
         : *error == NULL || (*error)->domain != GG_ERROR || (*error)->message[0] == '\0')
    g_error ("%s gave %d with the error: %s", call, ok, *error ? (*error)->message : "none");
  g_clear_error (error);
}

/* Without a branch, so that clang's analyser follows `ok` through however many calls there are. */
static inline gboolean
judge (gboolean ok, GError **error, const char *call)
{
  require_matching_error (ok, error, call);
  return ok;
}
#define TRY(call) judge (!!(call), &error, #call)

/* Both return what was there. The first leaves it, and takes a reference. */
gpointer look (Place *place, GBoxedCopyFunc ref);
gpointer swap (Place *place, gpointer object);
#define LOOK(place, ref) look (place, (GBoxedCopyFunc) (ref))
#define PUT(place, object, unref)                                                                  \
  do {                                                                                             \
    gpointer previous = swap (place, object);                                                      \
    if (previous != NULL)                                                                          \
      unref (previous);                                                                            \
  } while (0)

/* A scratch path that has not been used. */
const char *new_path (void);

/* Calls every getter, and requires that the pixels are what the source sent. */
void inspect_frame (GgFrame *frame);

/* Each makes one random call, or a few that belong together. */
void use_camera (void);
void use_camera_later (void);
void inject_fault (void);
void use_feed (void);
void use_recorder (void);
void configure_stream (void);
void drive_stream (void);
void take_frame (void);
void release_frame (void);
void use_rig (void);
void use_flat (void);
void use_library (void);

GgStream *new_random_stream (GgSource *source);
