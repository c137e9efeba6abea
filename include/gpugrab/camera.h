/* GgCamera: the GenICam features of a camera source.
 *
 * Calls block while the camera answers, for seconds if it has died. On a main loop, use the
 * _async twins: they run in order on the camera's control thread and call back on the caller's
 * thread-default GMainContext, with a NULL source object.
 *
 * A call that can fail does so with GG_ERROR_CAMERA if the camera is lost or does not answer, with
 * GG_ERROR_NOT_FOUND if it lacks the feature, and with GG_ERROR_INVALID if the feature does not
 * take that value or cannot be read or written just now. */
#pragma once

#include <gpugrab/gio.h>
#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_CAMERA_INFO_ID = 0,      /* opens the camera wherever it is */
  GG_CAMERA_INFO_ADDRESS = 1, /* gige:IPV4, usb:ID or gentl:FILE#ID, which needs no broadcast */
  GG_CAMERA_INFO_VENDOR = 2,
  GG_CAMERA_INFO_MODEL = 3,
  GG_CAMERA_INFO_SERIAL = 4,
  GG_CAMERA_INFO_INTERFACE = 5, /* the host's network interface, or "usb" */
  GG_CAMERA_INFO_MAC = 6,       /* empty on USB */
  GG_CAMERA_INFO_USER_NAME = 7, /* DeviceUserID; empty on USB, where only an open camera tells it */
  GG_CAMERA_INFO_REACHABLE = 8, /* "yes", or "no" if it answers only broadcasts */
  /* "nobody", the IPv4 address of the program that controls it, "somebody" if the camera does not
   * say which, or "unknown" on USB and out of reach. */
  GG_CAMERA_INFO_HOLDER = 9,
  GG_CAMERA_INFO_REMEDY = 10, /* the command that would bring it into reach, or empty */
} GgCameraInfo;

typedef enum {
  GG_LOAD_DEFAULT = 0,
  GG_LOAD_SKIP_UNKNOWN = 1 << 0, /* pass over features and selections that this camera lacks */
} GgLoadFlags;

typedef enum {
  GG_ADDRESS_DEFAULT = 0,
  GG_ADDRESS_PERSISTENT = 1 << 0, /* the camera keeps it without power */
  GG_ADDRESS_FORCE = 1 << 1,      /* also outside the subnet of the camera's interface */
} GgAddressFlags;

/* Finds the cameras that answer. Broadcasts on every interface and blocks for a second.
 * Returns: (transfer full). */
GG_API GgCameraList *gg_camera_list_new (void);
GG_API void gg_camera_list_free (GgCameraList *list);
GG_API guint gg_camera_list_get_count (GgCameraList *list);

/* How many, from the first on, a program should choose from when no camera is named. Producers'
 * devices come last, and count only if there is no other, as they may be the same cameras again. */
GG_API guint gg_camera_list_count_candidates (GgCameraList *list);

/* Text that is safe to print. */
GG_API const char *gg_camera_list_get_info (GgCameraList *list, guint index, GgCameraInfo info);

/* Gives the GigE camera that `name` would open the address `target`, such as "192.168.1.20/24",
 * also if it is in another subnet now. Broadcasts, and blocks for seconds. Fails with
 * GG_ERROR_NOT_FOUND, with GG_ERROR_INVALID if the address is taken or outside the subnet, with
 * GG_ERROR_BUSY if a program controls the camera, and with GG_ERROR_CAMERA, GG_ERROR_UNSUPPORTED or
 * GG_ERROR_IO. */
GG_API gboolean gg_change_camera_address (const char *name, const char *target,
                                          GgAddressFlags flags, GError **error);

/* Sets a feature of any type from text. Feature names, enumeration names and booleans ignore
 * letter case; numbers are decimal or 0x hexadecimal, with a point in any locale. A value out of
 * range is refused and changes nothing. A standard name, such as ExposureTime, reaches the legacy
 * feature of a camera that lacks it. AcquisitionFrameRate also switches the rate control on.
 *
 * A running stream is restarted around a setting that needs it (region, binning, format, chunks).
 * Its counters go on, and the frames on their way count as cancelled. If its pipelines do not suit
 * the new setting, the setting stays, and both the stream and this call fail. */
GG_API gboolean gg_camera_set (GgCamera *camera, const char *feature, const char *value,
                               GError **error);

/* Reads a feature of any type as text that gg_camera_set() accepts. Returns: (transfer full). */
GG_API char *gg_camera_get (GgCamera *camera, const char *feature, GError **error);

/* Runs a command feature. */
GG_API gboolean gg_camera_execute (GgCamera *camera, const char *command, GError **error);

/* Typed forms of gg_camera_set() and gg_camera_get(). */
GG_API gboolean gg_camera_set_integer (GgCamera *camera, const char *feature, gint64 value,
                                       GError **error);
GG_API gboolean gg_camera_get_integer (GgCamera *camera, const char *feature, gint64 *value,
                                       GError **error);
GG_API gboolean gg_camera_set_float (GgCamera *camera, const char *feature, double value,
                                     GError **error);
GG_API gboolean gg_camera_get_float (GgCamera *camera, const char *feature, double *value,
                                     GError **error);
GG_API gboolean gg_camera_set_boolean (GgCamera *camera, const char *feature, gboolean value,
                                       GError **error);
GG_API gboolean gg_camera_get_boolean (GgCamera *camera, const char *feature, gboolean *value,
                                       GError **error);

/* Applies a GenApi persistence file (.pfs, .ini, .mfs) or Vimba's XML, of up to 16 MiB. A file that
 * does not parse changes nothing. Otherwise every line that can be applied is, and the error lists
 * the others. Fails also with GG_ERROR_IO or GG_ERROR_LIMIT. */
GG_API gboolean gg_camera_load_features (GgCamera *camera, const char *path, GgLoadFlags flags,
                                         GError **error);

/* Writes a GenApi persistence file, with every selection of the camera's settings. Fails also with
 * GG_ERROR_IO. */
GG_API gboolean gg_camera_save_features (GgCamera *camera, const char *path, GError **error);

/* Saves the camera's description and registers for gg_simulator_new_twin(). Writes nothing to the
 * camera. Fails also with GG_ERROR_IO. */
GG_API gboolean gg_camera_save_twin (GgCamera *camera, const char *path, GError **error);

/* Makes each frame wait for `source`, such as "Software" or "Line0". NULL or "" lets the camera
 * run freely. Other triggers that would hold frames back are switched off, but never those of lines
 * or exposures. */
GG_API gboolean gg_camera_set_trigger_source (GgCamera *camera, const char *source, GError **error);

/* The same, with `n_frames` frames for each trigger. `activation` is such as "FallingEdge", or NULL
 * to leave it; a negative `delay_us` leaves the delay. Fails with GG_ERROR_UNSUPPORTED if the
 * camera has no bursts. */
GG_API gboolean gg_camera_set_trigger (GgCamera *camera, const char *source, const char *activation,
                                       double delay_us, guint n_frames, GError **error);

/* The source that frames wait for, judging by all triggers; "" if the camera runs freely.
 * Returns: (transfer full). */
GG_API char *gg_camera_dup_trigger_source (GgCamera *camera, GError **error);

/* Fires a software trigger on a running stream. Returns its number, from 1 up, which
 * gg_frame_get_trigger_number() gives for the first frame that it causes. Returns 0 with
 * GG_ERROR_NOT_RUNNING, or with GG_ERROR_INVALID if the camera runs freely. */
GG_API guint64 gg_camera_trigger (GgCamera *camera, GError **error);

/* Switches the Precision Time Protocol, by PtpEnable or its legacy feature. Fails with
 * GG_ERROR_UNSUPPORTED. */
GG_API gboolean gg_camera_set_ptp (GgCamera *camera, gboolean enabled, GError **error);

/* The camera's word for its PTP state, such as "Listening"; "Slave" and "Master" are in step.
 * Returns: (transfer full). */
GG_API char *gg_camera_dup_ptp_state (GgCamera *camera, GError **error);

/* Whether a lost camera is opened again, with its settings, when it comes back; the default. If
 * not, its stream fails with GG_ERROR_CAMERA. Does not block. */
GG_API void gg_camera_set_reconnect (GgCamera *camera, gboolean reconnect);

/* What takes a camera's frames off the link. */
typedef enum {
  GG_RECEIVER_ARAVIS = 0, /* the default */
  /* For GigE Vision. Packets go straight to their place in the page-locked buffer, and the GPU
   * works on a frame while it arrives. It needs no privilege. */
  GG_RECEIVER_DIRECT = 1,
  GG_RECEIVER_GENTL = 2, /* the only one for a gentl: address */
} GgReceiver;

/* Applies from the next start. Neither blocks. Fails with GG_ERROR_UNSUPPORTED if the receiver is
 * not for this kind of camera. */
GG_API gboolean gg_camera_set_receiver (GgCamera *camera, GgReceiver receiver, GError **error);
GG_API GgReceiver gg_camera_get_receiver (GgCamera *camera);

/* Where a camera's frames land. */
typedef enum {
  GG_BUFFERS_ANNOUNCED = 0, /* in the stream's own page-locked buffers */
  GG_BUFFERS_PRODUCER = 1,  /* in those of a GenTL producer that has refused the stream's */
  GG_BUFFERS_COPIED = 2,    /* in a producer's that cannot be page-locked; the CPU copies them */
} GgBuffers;

/* Of the latest start; a copy shows from its first frame on. Does not block. */
GG_API GgBuffers gg_camera_get_buffers (GgCamera *camera);

/* Whether the kernel may merge packets for the direct receiver (UDP GRO), which takes less CPU
 * where camera and network card allow it. On by default. Applies from the next start. Does not
 * block. */
GG_API void gg_camera_set_packet_merging (GgCamera *camera, gboolean packet_merging);

/* Whether Aravis takes GigE packets through the kernel's packet ring, which takes less CPU, adds up
 * to 5 ms of latency and needs CAP_NET_RAW. Off by default. Applies from the next start. Does not
 * block. */
GG_API void gg_camera_set_packet_ring (GgCamera *camera, gboolean packet_ring);

/* `cancellable` may be NULL. Cancelling skips a call that has not begun. Each _finish function
 * fails as the blocking call does, or with G_IO_ERROR_CANCELLED. */
GG_API void gg_camera_set_async (GgCamera *camera, const char *feature, const char *value,
                                 GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
GG_API gboolean gg_camera_set_finish (GAsyncResult *result, GError **error);
GG_API void gg_camera_get_async (GgCamera *camera, const char *feature, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data);
/* Returns: (transfer full). */
GG_API char *gg_camera_get_finish (GAsyncResult *result, GError **error);
GG_API void gg_camera_execute_async (GgCamera *camera, const char *command,
                                     GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data);
GG_API gboolean gg_camera_execute_finish (GAsyncResult *result, GError **error);
GG_API void gg_camera_trigger_async (GgCamera *camera, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
GG_API guint64 gg_camera_trigger_finish (GAsyncResult *result, GError **error);
GG_API void gg_camera_load_features_async (GgCamera *camera, const char *path, GgLoadFlags flags,
                                           GCancellable *cancellable, GAsyncReadyCallback callback,
                                           gpointer user_data);
GG_API gboolean gg_camera_load_features_finish (GAsyncResult *result, GError **error);
GG_API void gg_camera_save_features_async (GgCamera *camera, const char *path,
                                           GCancellable *cancellable, GAsyncReadyCallback callback,
                                           gpointer user_data);
GG_API gboolean gg_camera_save_features_finish (GAsyncResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgCameraList, gg_camera_list_free)

G_END_DECLS
