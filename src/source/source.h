/* What a stream needs of a source, and what a source may tell its stream. */
#pragma once

#include "memory/ranges.h"
#include "source/raw.h"

#include <gpugrab/camera.h>
#include <gpugrab/source.h>
#include <gpugrab/stream.h>

/* A stream that has let go of its source, and will start on it again. */
typedef struct GgPause GgPause;
struct GgPause {
  /* Starts again, for whatever frames the source now has. Blocks. Frees `*pause` and clears it,
   * unless the camera fails: the stream is then reconnecting. */
  gboolean (*resume) (GgPause **pause, GError **error);
  /* Fails the stream, and frees the pause. */
  void (*abandon) (GgPause *pause, const GError *error);
};

/* The stream's side. Unless they say so, these calls neither block nor call back into the source.
 */
typedef struct GgSink GgSink;
struct GgSink {
  /* For gg_source_report(). The first call begins a frame, and `offer` or `abort` ends it. */
  gboolean (*progress) (GgSink *sink, GgRawFrame *raw, gsize n_bytes);
  /* For gg_source_abort(). */
  void (*abort) (GgSink *sink, GgRawFrame *raw);
  /* For gg_source_offer(). Returns a frame that the stream is done with, or NULL. The stream leaves
   * `n_reserved` of the pool's buffers alone. */
  GgRawFrame *(*offer) (GgSink *sink, GgRawFrame *raw, guint n_reserved);
  /* Gives up one waiting frame if it has more than that allows. Its table gets a reference. */
  GgRawFrame *(*shed) (GgSink *sink, guint n_reserved);
  /* Must follow each of those, and sets the frame moving. May call `requeue`, so hold no lock. */
  void (*push) (GgSink *sink);
  /* `reason` is for GG_COUNTER_INCOMPLETE, and may be NULL. */
  void (*count_loss) (GgSink *sink, GgCounter counter, guint64 n_frames, const char *reason);
  /* Blocks. `loss` is NULL for a change of settings. Returns NULL if the stream has ended. */
  GgPause *(*pause) (GgSink *sink, const GError *loss);
  /* Blocks until all that was offered has been delivered or lost. FALSE if the stream ends first.
   */
  gboolean (*drain) (GgSink *sink);
  /* Ends the stream: after its last frame if `failure` is NULL. */
  void (*finish) (GgSink *sink, const GError *failure);
  void (*ref) (GgSink *sink);
  void (*unref) (GgSink *sink);
  /* Atomic. Set when the stream has ended; the source will be stopped soon after. */
  gint is_closed;
  /* The application spends CPU time on latency, so the source may too. */
  gboolean is_busy_waiting;
};

typedef struct {
  /* The largest frame that a start now would bring. May block. */
  gboolean (*describe) (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error);
  /* All of the pool's buffers are the source's. May block. `stop` follows even a failure. */
  gboolean (*start) (GgSource *source, GgPool *pool, GgSink *sink, GError **error);
  /* Gives a buffer back: one of the pool only between start and stop. Does not block. */
  void (*requeue) (GgSource *source, GgRawFrame *raw);
  /* May block. Afterwards the source does not touch the sink. */
  void (*stop) (GgSource *source);
  /* Frees all but the struct itself. May block. */
  void (*finalize) (GgSource *source);
} GgSourceOps;

/* A second reader of a source's frames, beside its stream. */
typedef struct GgTap GgTap;
struct GgTap {
  /* Does not block. May keep the frame with gg_raw_frame_hold(), while it has fewer than `quota`.
   */
  void (*show) (GgTap *tap, GgRawFrame *raw, guint quota);
  /* Whether a frame that came now would find it with its quota. */
  gboolean (*is_full) (GgTap *tap, guint quota);
  /* Of frames for which the source had no buffer. */
  void (*count_lost) (GgTap *tap, guint64 n_frames);
  /* The buffers that it would like for itself, of frames this large. */
  guint (*want_buffers) (GgTap *tap, gsize payload_bytes);
  /* For gg_source_note_set(). */
  void (*note_set) (GgTap *tap, const GgRawFrame *raw, guint64 set_number, gint64 time_ns);
};

/* Sources extend this struct. */
struct GgSource {
  const GgSourceOps *ops;
  gboolean is_fed; /* frames are offered by the application, whose thread has time to submit them */
  guint least_buffers; /* as `describe` has found */
  gint buffer_kind;    /* atomic: the GgBuffers of the latest start */
  gatomicrefcount refs;
  char *address;
  GgCamera *camera;
  GgReplay *replay;
  /* Freed after the source, such as the simulator that it talks to. */
  gpointer companion;
  GDestroyNotify free_companion;

  GMutex claim_lock; /* guards the claimant */
  GCond unclaimed;
  GgSink *claimant;

  GgRanges ranges;

  GMutex tap_lock; /* guards the tap and its quota */
  GgTap *tap;
  guint tap_quota;
};

/* Allocates `size` zeroed bytes that begin with a GgSource. */
gpointer gg_source_new (gsize size, const GgSourceOps *ops, const char *address);

/* Says that the first `n_bytes` at the frame's `data` are there and will not change, so that the
 * stream can work on them. The frame has its layout, and a size that it will not exceed. If it
 * turns out otherwise by the offer, the stream starts again. Returns whether the rest
 * is so near that spinning for it is worth while. */
gboolean gg_source_report (GgSink *sink, GgRawFrame *raw, gsize n_bytes);

/* For a frame that will not be offered. `sink` is NULL if the source has been stopped. Returns
 * whether the buffer is the source's again; if not, the stream is still reading, and `requeue` will
 * bring it. */
gboolean gg_source_abort (GgSink *sink, GgRawFrame *raw);

/* Shows a filled buffer to the tap and hands it to the stream. Returns a buffer, this or an older
 * one, that is the source's again, or NULL. `is_taken` may be NULL. */
GgRawFrame *gg_source_offer (GgSource *source, GgSink *sink, GgRawFrame *raw, gboolean *is_taken);

/* The stream has finished reading. */
void gg_source_release (GgSource *source, GgRawFrame *raw);

/* Counts for the stream, and frames without a buffer also for the tap. */
void gg_source_count_starved (GgSource *source, GgSink *sink, guint64 n_frames);

/* A rig has matched this copy of a frame by `time_ns`: into that set, or into none if it is 0. */
void gg_source_note_set (GgSource *source, const GgRawFrame *raw, guint64 set_number,
                         gint64 time_ns);

/* For a source that can wait. */
gboolean gg_source_is_tap_full (GgSource *source);

/* FALSE if the source has a tap. */
gboolean gg_source_add_tap (GgSource *source, GgTap *tap);

/* If it is the source's; it is then shown nothing more. */
void gg_source_remove_tap (GgSource *source, GgTap *tap);

/* The size of a pool in which the stream has `n_buffers` whatever a tap holds. */
guint gg_source_add_tap_quota (GgSource *source, guint n_buffers, gsize payload_bytes);

/* For taps. A frame that is held stays readable, also when the source has stopped. */
void gg_raw_frame_hold (GgRawFrame *raw);
void gg_source_release_held (GgSource *source, GgRawFrame *raw);

/* Reserves the source for one stream. Waits for a stream that is closing; fails on an open one. */
gboolean gg_source_claim (GgSource *source, GgSink *sink, GError **error);
void gg_source_unclaim (GgSource *source);

/* A reference to the stream that has it, or NULL. */
GgSink *gg_source_dup_sink (GgSource *source);

/* Whether a stream has the source, even one that is closing. */
gboolean gg_source_is_claimed (GgSource *source);

/* Around the application's stages. A stream waits for those before it lets go, so they must not
 * wait for that. */
void gg_source_note_stage (gboolean is_entered);
gboolean gg_source_is_called_by_stage (void);

/* Blocks until a stream that is closing has let go, unless a stage calls. */
void gg_source_settle (GgSource *source);

/* Blocks until the source's stream has let go. Returns NULL if none was running. */
GgPause *gg_source_pause (GgSource *source, const GError *loss);
