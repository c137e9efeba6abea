/* GgRig: several streams, whose frames of one instant come together as a GgFrameSet.
 *
 * The rig starts and stops its streams and takes their frames, so do none of that yourself. Their
 * settings, pipelines, counters and state callbacks stay yours to use. */
#pragma once

#include <gpugrab/image.h>
#include <gpugrab/stream.h>

G_BEGIN_DECLS

typedef enum {
  /* The default: by trigger number, and frames that have none by host time. */
  GG_MATCH_TRIGGER = 0,
  /* By the time of the exposure, with each camera's clock translated to the host's. */
  GG_MATCH_HOST_TIME = 1,
  /* By timestamps as they are, for cameras that share a clock, as under PTP. */
  GG_MATCH_TIMESTAMP = 2,
} GgMatch;

typedef enum {
  GG_RIG_COMPLETE_SETS = 0,   /* sets that were formed with a frame of every stream */
  GG_RIG_INCOMPLETE_SETS = 1, /* sets that were formed without, whether delivered or dropped */
  GG_RIG_DELIVERED_SETS = 2,  /* sets of both kinds that the application was given */
  GG_RIG_LATE_FRAMES = 3,     /* frames that came after their set had gone without them */
} GgRigCounter;

/* The set is borrowed: gg_frame_set_ref() keeps it. Stop and unref are legal in the callback. */
typedef void (*GgFrameSetFunc) (GgRig *rig, GgFrameSet *set, gpointer user_data);

/* `error` is the cause of GG_STATE_FAILED, and NULL otherwise. Stop and unref are legal here too.
 */
typedef void (*GgRigStateFunc) (GgRig *rig, GgState state, const GError *error, gpointer user_data);

/* Keeps a reference to 1 to 64 different streams. Those for which no GPU was chosen are spread over
 * the host's GPUs in turn. Fails with GG_ERROR_INVALID or GG_ERROR_LIMIT. Returns: (transfer full).
 */
GG_API GgRig *gg_rig_new (GgStream *const *streams, guint count, GError **error);

GG_API GgRig *gg_rig_ref (GgRig *rig);

/* The last unref stops the rig and detaches its callbacks. It does not block. */
GG_API void gg_rig_unref (GgRig *rig);

/* Settings, which apply from the next start. */

GG_API void gg_rig_set_match (GgRig *rig, GgMatch match);

/* How far apart the exposures of a set may be. 0, the default, is half the shortest frame period
 * seen so far, but at most 20 ms; and 0.5 ms until one has been seen. */
GG_API void gg_rig_set_tolerance_us (GgRig *rig, gint64 tolerance_us);

/* How long a set waits for a camera that is silent: 250 ms unless set; at least 1 ms, and a day
 * for GG_WAIT_FOREVER. That camera is then not waited for again until its frames are in time. */
GG_API void gg_rig_set_wait_us (GgRig *rig, gint64 wait_us);

/* Whether sets that lack a frame are dropped rather than delivered. Off by default. */
GG_API void gg_rig_set_complete_only (GgRig *rig, gboolean complete_only);

/* Under GG_POLICY_LATEST only the newest set waits for the application. Leave the streams' own
 * policy at GG_POLICY_ORDERED, or they will drop different frames. */
GG_API void gg_rig_set_policy (GgRig *rig, GgPolicy policy);

/* Whether the first images of a set's frames are written into one allocation, its batch, in the
 * order of the streams. A start then fails with GG_ERROR_INVALID unless those images are alike and
 * on one GPU. Streams for which no GPU was chosen go to that of the others. Off by default. */
GG_API void gg_rig_set_batched (GgRig *rig, gboolean batched);

/* For a rig of one stream: each set is a batch of that many frames in a row, up to 1024. A frame
 * that is lost leaves a gap. A batch goes before it is full only when the stream ends, or is silent
 * for a wait that was set. 1 and 0 mean what TRUE and FALSE do above. */
GG_API void gg_rig_set_batch_length (GgRig *rig, guint n_frames);

/* Switches PTP on in every camera, blocks until they share a clock, and sets GG_MATCH_TIMESTAMP.
 * Fails with GG_ERROR_TIMEOUT, naming each camera's state, or as gg_camera_set_ptp() does. */
GG_API gboolean gg_rig_synchronise (GgRig *rig, gint64 timeout_us, GError **error);

/* Makes gg_rig_trigger() send a GigE Vision action command, and sets every camera up to take a
 * frame for each. The command goes to each camera's own address, or once to `ipv4`, such as their
 * subnet's broadcast address, if that is not NULL. With a `lead_us` above 0 the cameras all act
 * that long after the call, by the clock that gg_rig_synchronise() has given them. Blocks. Fails
 * with GG_ERROR_UNSUPPORTED, GG_ERROR_INVALID, GG_ERROR_IO, or as gg_camera_set() does. */
GG_API gboolean gg_rig_use_actions (GgRig *rig, const char *ipv4, gint64 lead_us, GError **error);

/* Running. */

/* Starts all streams side by side, or on failure none. Blocks. Fails as gg_stream_start() does,
 * and with GG_ERROR_INVALID if a stream has a callback for frames. */
GG_API gboolean gg_rig_start (GgRig *rig, GError **error);

/* Does not block. Sets that the application holds stay valid. */
GG_API void gg_rig_stop (GgRig *rig);

/* Fires a software trigger or an action command on all cameras at once, and blocks until those that
 * are keeping up have taken it. Returns its number, from 1 up, which the set and its frames will
 * have; or 0 if no camera took it. Cameras need gg_camera_set_trigger_source() or
 * gg_rig_use_actions() first. Under GG_MATCH_TRIGGER, a trigger of which no frame came gives an
 * empty set, once a frame of a later one has come. */
GG_API guint64 gg_rig_trigger (GgRig *rig, GError **error);

/* The same on another thread, which keeps the rig until then. They call back on the caller's
 * thread-default context, with a NULL source object. `cancellable`, which may be NULL, skips a call
 * that has not begun. */
GG_API void gg_rig_start_async (GgRig *rig, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data);
GG_API gboolean gg_rig_start_finish (GAsyncResult *result, GError **error);
GG_API void gg_rig_trigger_async (GgRig *rig, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);
GG_API guint64 gg_rig_trigger_finish (GAsyncResult *result, GError **error);

/* As gg_stream_attach(), gg_stream_pop_frame(), gg_stream_get_fd() and gg_stream_get_wait_handle().
 * The rig goes on while any of its streams does. After the last, a pop fails with the first
 * stream's error that there is, or else with GG_ERROR_END_OF_STREAM or GG_ERROR_NOT_RUNNING.
 * Returns: (transfer full). */
GG_API GgFrameSet *gg_rig_pop_set (GgRig *rig, gint64 timeout_us, GError **error);
GG_API void gg_rig_attach (GgRig *rig, GMainContext *context, GgFrameSetFunc func,
                           gpointer user_data, GDestroyNotify destroy);
GG_API int gg_rig_get_fd (GgRig *rig);
GG_API gpointer gg_rig_get_wait_handle (GgRig *rig);

/* Status. */

/* GG_STATE_IDLE, GG_STATE_STARTING or GG_STATE_RUNNING; then, once all streams have ended by
 * themselves and all sets have been taken, GG_STATE_ENDED or GG_STATE_FAILED. */
GG_API GgState gg_rig_get_state (GgRig *rig);

/* As gg_stream_attach_state(), for those states. One camera that fails or reconnects does not
 * change them: attach to its stream for that. */
GG_API void gg_rig_attach_state (GgRig *rig, GMainContext *context, GgRigStateFunc func,
                                 gpointer user_data, GDestroyNotify destroy);

/* Since the last start. Frames of sets that were dropped, and late ones, are their streams'
 * `dropped`. */
GG_API guint64 gg_rig_get_counter (GgRig *rig, GgRigCounter counter);

/* Whether no set can come until the application releases one, or a frame of one. */
GG_API gboolean gg_rig_needs_release (GgRig *rig);

/* The estimate for the clock of stream `index`: its time minus the host's, and how fast it gains.
 * FALSE if there is none yet. */
GG_API gboolean gg_rig_get_clock (GgRig *rig, guint index, gint64 *offset_ns, double *drift_ppm);

/* GgFrameSet: it holds its frames, and so their slots, and may outlive its rig. */

GG_API GgFrameSet *gg_frame_set_ref (GgFrameSet *set);
GG_API void gg_frame_set_unref (GgFrameSet *set);

/* How many streams the rig has, or frames a batch in time. */
GG_API guint gg_frame_set_get_count (GgFrameSet *set);

/* Returns: (nullable): the frame of stream `index`, or NULL if the set lacks it. */
GG_API GgFrame *gg_frame_set_get_frame (GgFrameSet *set, guint index);

GG_API gboolean gg_frame_set_is_complete (GgFrameSet *set);

/* The earliest exposure: on the shared clock under GG_MATCH_TIMESTAMP, and otherwise on the host's.
 * An empty set has that of the frame which showed it to be empty. */
GG_API gint64 gg_frame_set_get_time_ns (GgFrameSet *set);

/* What gg_rig_trigger() returned for it, or 0. */
GG_API guint64 gg_frame_set_get_trigger_number (GgFrameSet *set);

/* Writes 1 for each frame that the set has and 0 for each that it lacks, gg_frame_set_get_count()
 * bytes in all. */
GG_API void gg_frame_set_get_mask (GgFrameSet *set, guint8 *mask);

/* gg_frame_add_cuda_stream() for the whole batch, up to the set's last unref; or without a batch
 * for each frame. */
GG_API gboolean gg_frame_set_add_cuda_stream (GgFrameSet *set, gpointer cuda_stream,
                                              GError **error);

/* Returns: (nullable): the batch in device memory, aligned to 256 bytes: each frame's first image,
 * without gaps, and zeros where the set lacks a frame. NULL unless the rig is batched. */
GG_API gpointer gg_frame_set_get_batch_data (GgFrameSet *set);

/* Returns: (nullable): the same in page-locked host memory, if all streams have a host copy. */
GG_API gpointer gg_frame_set_get_batch_host_data (GgFrameSet *set);

/* 0 without a batch. */
GG_API gsize gg_frame_set_get_batch_size_bytes (GgFrameSet *set);

/* As gg_image_get_dimensions(), with the set's count in front; none without a batch. */
GG_API guint gg_frame_set_get_batch_dimensions (GgFrameSet *set, gsize *dimensions);

/* As gg_image_get_output() and gg_frame_get_gpu(), also for a set that lacks all its frames. */
GG_API GgOutput gg_frame_set_get_batch_output (GgFrameSet *set);
GG_API gint gg_frame_set_get_batch_gpu (GgFrameSet *set);

/* As gg_image_download(). Fails with GG_ERROR_INVALID also without a batch. */
GG_API gboolean gg_frame_set_download_batch (GgFrameSet *set, gpointer data, gsize size,
                                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRig, gg_rig_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFrameSet, gg_frame_set_unref)

G_END_DECLS
