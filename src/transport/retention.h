/* How long Aravis waits for the rest of a GigE frame.
 *
 * A line-scan frame stands still while the belt does. So as long as it is the only one that is
 * open, it waits for as long as Aravis can: 71 minutes. Once the next has begun, what it lacks is
 * lost, and it gets the usual time. */
#pragma once

#include <arv.h>

typedef struct GgRetention GgRetention;

/* Both are for the stream's creation. */
GgRetention *gg_retention_new (gboolean is_line_scan);
void gg_retention_follow_stream (gpointer data, ArvStreamCallbackType type, ArvBuffer *buffer);

/* The stream then owns it. NULL frees it. */
void gg_retention_attach (GgRetention *retention, ArvStream *stream);

/* Before the stream's last reference goes. */
void gg_retention_detach (GgRetention *retention);

void gg_retention_set_usual (GgRetention *retention, guint usual_us);
