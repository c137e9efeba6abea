/* One camera's part of a recorder. A frame passes these, each on threads of its own:
 *
 *   track.c    takes it from the source, which must not wait
 *   history.c  only for events: copies it, and keeps it until one comes or it is too old
 *   writer.c   compresses and writes it; then lists it, so that its checksum costs the disk no
 *              time; and waits for the disk */
#pragma once

#include "record/segment.h"
#include "source/source.h"

#define GG_MAX_WRITERS 16
#define GG_MAX_WAITING_NOTES 65536

/* A frame on its way to the disk. */
typedef struct {
  GList by_age, in_queue;
  GgEntry entry;
  GgRawFrame *held; /* NULL once there is a copy */
  guint8 *copy;
  gsize copy_capacity;
  guint64 number; /* in the order of writing */
  GgSegment *segment;
  GQueue notes;
} GgPending;

typedef struct {
  GQueue items;
  GCond changed;
  gboolean is_closed; /* nothing more will be added */
} GgPendingQueue;

typedef struct {
  gint64 until_ns; /* frames up to then belong to an event */
  GQueue frames, losses;
  guint64 n_bytes; /* of all copies, also those on their way to the disk */
  gboolean has_skipped, marks_next;
} GgHistory;

/* What the rig has last said of a frame. */
typedef struct {
  guint64 number, timestamp_ns;
  gint64 time_ns, host_time_ns;
} GgLastSet;

typedef struct {
  GgTap tap;
  GgSource *source;
  GgFolder *folder;
  guint camera;
  GgRecorderOptions options;
  guint64 n_sets_before; /* that the rig had formed before the recording */
  GThread *copier, *writers[GG_MAX_WRITERS], *lister, *syncer;
  guint n_writers;
  GgSegment *writing; /* for the writer whose turn it is */

  GMutex lock; /* guards the rest */
  guint n_buffers, quota, n_held;
  guint64 frame_limit;
  GQueue all, spare; /* all that are on their way, by age */
  GgPendingQueue to_copy, to_write, to_list;
  GgHistory history;
  GgLastSet last_set;
  GQueue notes; /* whose frames have been listed */
  guint n_notes;
  GgRawFrame last_listed;

  /* Each count is of the frames that have got that far, with or without success. */
  guint64 n_taken, n_written;
  guint64 n_changes;     /* of the files */
  guint64 first_failure; /* no frame from this one on may be listed */
  GCond has_turn, has_sync_work;
  double compress_ns_per_byte, write_ns_per_byte; /* of the latest frames */
  GQueue segments;                                /* that are open, the oldest first */
  GgSegment *listing;                             /* NULL at the end */
  guint64 counters[GG_RECORDER_STORED_PLAIN + 1];
  GError *error;
} GgTrack;

/* Starts its threads, but takes no frame before its tap is added to the source. */
GgTrack *gg_track_new (GgSource *source, GgFolder *folder, guint camera,
                       const GgRecorderOptions *options, guint64 n_sets_before, GError **error);

/* Blocks until all that it has taken is on the disk. Its tap must have been removed. */
void gg_track_finish (GgTrack *track);
void gg_track_free (GgTrack *track);

/* `text` is NULL for a mark. */
gboolean gg_track_add_note (GgTrack *track, const GgRawFrame *raw, const char *text,
                            GError **error);
void gg_track_save_event (GgTrack *track, gint64 now_ns);

/* The threads. */
gpointer gg_track_copy_frames (gpointer data);
gpointer gg_track_write_frames (gpointer data);
gpointer gg_track_list_frames (gpointer data);
gpointer gg_track_sync_files (gpointer data);

/* The rest need the lock. In pending.c: */

void gg_pending_push (GgPendingQueue *queue, GgPending *pending);

/* Waits. NULL once the queue is closed and empty. */
GgPending *gg_track_pop (GgTrack *track, GgPendingQueue *queue);

/* Whether the frame limit has been reached. */
gboolean gg_track_is_done (const GgTrack *track);

/* Sends it to the disk, unless the frame limit has been reached. */
void gg_track_take (GgTrack *track, GgPending *pending);

/* Gives its buffer back, for which it lets go of the lock. */
void gg_track_release_held (GgTrack *track, GgPending *pending);

/* For one that holds no buffer. */
void gg_track_recycle (GgTrack *track, GgPending *pending);
void gg_track_free_spare (GgTrack *track);

/* `pending` is NULL if the frame has gone its way. */
void gg_track_queue_note (GgTrack *track, GgPending *pending, const GgRawFrame *raw,
                          const char *text);
void gg_track_free_note (GgTrack *track, GgNote *note);

/* Takes `failure`, which may be NULL. */
void gg_track_note_failure (GgTrack *track, guint64 number, GError *failure);

/* In history.c: */

/* Counts them as lost if an event wants that time, now or later. */
void gg_history_note_loss (GgTrack *track, gint64 time_ns, guint64 n_frames);
void gg_history_forget (GgTrack *track, gint64 before_ns);
