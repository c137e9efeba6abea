/* GgSource: where frames come from. One stream at a time can run on a source. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Opens `sim`, `sim:NAME`, `sim:FILE.png`, `gige:IPV4`, `usb:ID`, `gentl:FILE.cti[#ID]` (which runs
 * that file's code), `replay:FOLDER`, or the id, serial number, DeviceUserID or MAC address of a
 * camera in a GgCameraList. Only the last form broadcasts. Blocks, for seconds if the camera does
 * not answer. Fails with GG_ERROR_INVALID for a bad address or recording, GG_ERROR_NOT_FOUND,
 * GG_ERROR_BUSY if another program has the camera, GG_ERROR_CAMERA, or GG_ERROR_UNSUPPORTED for a
 * later format version. Returns: (transfer full). */
GG_API GgSource *gg_source_open (const char *address, GError **error);

/* The same for looking at a camera's features, also while another program controls it. Starting a
 * stream and writing to the camera then fail with GG_ERROR_BUSY. A USB camera that is in use, and a
 * GigE camera that is held in exclusive mode, cannot be opened even so. Returns: (transfer full).
 */
GG_API GgSource *gg_source_open_read_only (const char *address, GError **error);

GG_API GgSource *gg_source_ref (GgSource *source);

/* Never blocks: a clean-up thread closes the camera. */
GG_API void gg_source_unref (GgSource *source);

/* The address that the source was opened with, or "feed". */
GG_API const char *gg_source_get_address (GgSource *source);

/* Returns: (nullable): the camera's features, valid as long as the source; NULL for a feed or
 * replay. */
GG_API GgCamera *gg_source_get_camera (GgSource *source);

/* Returns: (nullable): the same for a replay. */
GG_API GgReplay *gg_source_get_replay (GgSource *source);

/* Page-locks memory of the application's, at any alignment, so that gg_feed_wrap_memory() and
 * gg_image_download() move it by DMA. That happens once: now, or when a stream first starts on a
 * GPU. Memory that is pinned already is left as it is. Memory that cannot be pinned is no failure,
 * but goes by a plain copy: see gg_stream_dup_plain_copy_reason(). Blocks. Fails with
 * GG_ERROR_INVALID if it overlaps an earlier range, and with GG_ERROR_LIMIT past 4096 ranges. */
GG_API gboolean gg_source_register_memory (GgSource *source, gpointer data, gsize size,
                                           GError **error);

/* Undoes that, so that the memory can be freed once no frame uses it. Blocks. Fails with
 * GG_ERROR_NOT_FOUND. What is left registered goes with the source, on a clean-up thread. */
GG_API gboolean gg_source_unregister_memory (GgSource *source, gpointer data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgSource, gg_source_unref)

G_END_DECLS
