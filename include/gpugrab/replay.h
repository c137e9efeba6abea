/* GgReplay: a recording as a source, opened as `replay:FOLDER`. Each start plays it from its first
 * frame, with the ids, times and chunks that were recorded. After the last one the stream's state
 * is GG_STATE_ENDED. No call here fails. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Whether frames come at the pace at which they were recorded, the default, or as fast as they are
 * taken. */
GG_API void gg_replay_set_paced (GgReplay *replay, gboolean paced);

/* Whether the first frame follows the last. Off by default. */
GG_API void gg_replay_set_loop (GgReplay *replay, gboolean loop);

/* Its recording, in which gg_recording_find() gives the position of an id or a time. */
GG_API GgRecording *gg_replay_get_recording (GgReplay *replay);

/* Plays only the frames from position `first` up to but without `end`; a start and a loop begin at
 * `first`. Blocks, for a read of the index. */
GG_API void gg_replay_set_range (GgReplay *replay, guint64 first, guint64 end);

/* Goes on at that position: after the frames that are on their way, or at the next start. */
GG_API void gg_replay_seek (GgReplay *replay, guint64 position);

/* The frames in the recording. */
GG_API guint64 gg_replay_get_frame_count (GgReplay *replay);

/* The first 65536 damaged frames that have been met, by their place in the recording, from 0. The
 * stream counts each as incomplete, and goes on. */
GG_API guint gg_replay_get_damaged_count (GgReplay *replay);
GG_API guint64 gg_replay_get_damaged_position (GgReplay *replay, guint index);

G_END_DECLS
