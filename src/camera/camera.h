/* A camera as a source. */
#pragma once

#include "camera/acquisition.h"
#include "camera/assignments.h"
#include "camera/trigger-log.h"

/* How Aravis's threads wake the watchdog. They may ring it after the camera is gone. */
typedef struct {
  GMutex lock;
  GCond rung;
  gboolean is_lost, is_closing, is_streaming;
  gboolean is_taken; /* lost to another program */
  GgPause *pause;    /* of a stream that could not go on, for the watchdog to take */
} GgAlarm;

struct GgCamera {
  GgSource source;
  char *route; /* the address to open it by again */
  char *identity;
  GInetAddress *gige_address; /* of the latest connection, which only the watchdog renews */
  gboolean is_read_only;
  guint receivers; /* a bit for each that suits it */
  GgTriggerLog triggers;
  GgAlarm *alarm;
  GThread *watchdog;
  GThreadPool *control_thread;
  gint receiver, wants_reconnect, wants_packet_ring, wants_packet_merging; /* atomic */

  /* Aravis locks nothing, so this is held for every call that reaches the camera. */
  GMutex lock;
  ArvCamera *aravis; /* NULL while the camera is lost */
  GgTree *tree;
  gboolean has_negotiated;
  GPtrArray *history;
  GgAcquisitionPlan plan;
  GgAcquisition *acquisition;
  GgLinkFacts last_link; /* of the acquisition before */
  guint64 n_triggers;
};

/* In connection.c, down to the alarm. */

/* Takes the lock, unless the camera is lost. */
gboolean gg_camera_enter (GgCamera *camera, GError **error);
void gg_camera_leave (GgCamera *camera);

/* With the lock held: takes over an open ArvCamera, or hands the present one to a clean-up thread.
 */
void gg_camera_connect (GgCamera *camera, ArvCamera *aravis);
void gg_camera_disconnect (GgCamera *camera);

/* The same for a caller that closes it itself. (transfer full) */
ArvCamera *gg_camera_steal_connection (GgCamera *camera);

/* Asks the camera, and rings the alarm if another program has it now. Needs the lock free. Fails
 * with GG_ERROR_CAMERA. */
gboolean gg_camera_check_control (GgCamera *camera, GError **error);

/* Passes `failure` on, or the loss of control behind it: "access denied" may be meant for one
 * feature, or for this program. Needs the lock free, and returns FALSE. */
gboolean gg_camera_explain (GgCamera *camera, GError *failure, GError **error);

/* Fails with GG_ERROR_BUSY if it was opened read-only. */
gboolean gg_camera_check_writable (GgCamera *camera, GError **error);

GgAlarm *gg_alarm_new (void);
void gg_alarm_unref (GgAlarm *alarm);

/* Sets one of the alarm's flags and wakes the watchdog. */
void gg_alarm_set (GgAlarm *alarm, gboolean *flag, gboolean value);
gboolean gg_alarm_get (GgAlarm *alarm, const gboolean *flag);

/* In settings.c. Both need the lock free. The first pauses a running stream if it must. */
gboolean gg_camera_apply (GgCamera *camera, const GPtrArray *assignments, GgLoadFlags flags,
                          GError **error);
GPtrArray *gg_camera_collect_settings (GgCamera *camera, GError **error);

/* In watchdog.c: resumes and clears `*pause`, which may be NULL. If the camera fails, the stream is
 * left to reconnect. */
gboolean gg_camera_resume (GgCamera *camera, GgPause **pause, GError **error);

/* In watchdog.c: the thread that reconnects the camera in `data`. */
gpointer gg_camera_watch (gpointer data);

/* In async.c: the control thread's work on the GTask in `data`. */
void gg_camera_run_task (gpointer data, gpointer camera);
