/* A camera as a source. */
#pragma once

#include "camera/receiver.h"
#include "camera/script.h"

/* How Aravis's threads wake the watchdog. They may ring it after the camera is gone. */
typedef struct {
  GMutex lock;
  GCond rung;
  gboolean is_lost, is_closing, is_streaming;
} GgAlarm;

struct GgCamera {
  GgSource source;
  char *route; /* the address to open it by again */
  char *identity;
  GgAlarm *alarm;
  GThread *watchdog;
  GThreadPool *control_thread;
  gint wants_reconnect, wants_packet_ring; /* atomic */

  /* Aravis locks nothing, so this is held for every call that reaches the camera. */
  GMutex lock;
  ArvCamera *aravis; /* NULL while the camera is lost */
  GgTree *tree;
  gboolean has_negotiated;
  GPtrArray *history;
  GgReceiver *receiver;
  GgLinkFacts last_link; /* of the receiver before */
  guint64 n_triggers;
};

/* Takes the lock, unless the camera is lost. */
gboolean gg_camera_enter (GgCamera *camera, GError **error);
void gg_camera_leave (GgCamera *camera);

/* With the lock held: takes over an open ArvCamera, or hands the present one to a clean-up thread.
 */
void gg_camera_connect (GgCamera *camera, ArvCamera *aravis);
void gg_camera_disconnect (GgCamera *camera);

/* Sets one of the alarm's flags and wakes the watchdog. */
void gg_alarm_set (GgAlarm *alarm, gboolean *flag, gboolean value);
gboolean gg_alarm_get (GgAlarm *alarm, const gboolean *flag);

/* In watchdog.c: the thread that reconnects the camera in `data`. */
gpointer gg_camera_watch (gpointer data);

/* In async.c: the control thread's work on the GTask in `data`. */
void gg_camera_run_task (gpointer data, gpointer camera);
