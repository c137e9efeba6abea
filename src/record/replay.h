/* Opening a recording as a source. */
#pragma once

#include <gpugrab/replay.h>

GgSource *gg_replay_open (const char *folder, const char *address, GError **error);

/* For a rig, whose streams take different times to start. Replays that were held play nothing until
 * they are released, and then keep the distances in time that they were recorded with. Members of
 * `replays` may be NULL. */
void gg_replay_hold (GgReplay *replay);
void gg_replays_release (GgReplay *const *replays, guint count);

/* Whether it has offered nothing since its frame of `taken_ns`, and is waiting out more than
 * `wait_us` for one that came that much after `since_ns`. Both are recorded host times. */
gboolean gg_replay_is_silent (GgReplay *replay, gint64 taken_ns, gint64 since_ns, gint64 wait_us);

/* Whether its frames know their sets. */
gboolean gg_replay_is_of_rig (GgReplay *replay);
