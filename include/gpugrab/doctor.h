/* Finding out why frames are lost, or would be. Nothing here changes the host. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_FINDING_OK = 0,
  GG_FINDING_ADVICE = 1,  /* could be better, or may matter with other cameras */
  GG_FINDING_WARNING = 2, /* loses frames, or is likely to */
} GgFindingLevel;

/* Examines the GPUs, network and USB settings, and Aravis. Blocks for about a second for each GPU,
 * whose copy rates it measures. Returns: (transfer full). */
GG_API GgFindings *gg_findings_new_for_host (void);

/* Says which cameras answer, and how to bring those of another subnet into reach. Broadcasts as
 * gg_camera_list_new() does. Returns: (transfer full). */
GG_API GgFindings *gg_findings_new_for_cameras (void);

/* Examines a stream that has run for a while, or has been stopped: its camera's link, and where
 * frames were lost. Blocks on the camera. Returns: (transfer full). */
GG_API GgFindings *gg_findings_new_for_stream (GgStream *stream);

GG_API void gg_findings_free (GgFindings *findings);

GG_API guint gg_findings_get_count (GgFindings *findings);
GG_API GgFindingLevel gg_findings_get_level (GgFindings *findings, guint index);

/* One of gpu, pcie, watchdog, socket, mtu, speed, filter, usb, aravis, address, bandwidth and
 * frames; or where frames were lost: wire, socket, mtu, bandwidth, camera, buffers, device or
 * consumer. */
GG_API const char *gg_findings_get_topic (GgFindings *findings, guint index);
GG_API const char *gg_findings_get_text (GgFindings *findings, guint index);

/* Returns: (nullable): the shell command, or the option of `gpugrab grab`, that mends it. */
GG_API const char *gg_findings_get_remedy (GgFindings *findings, guint index);

/* Where most of the lost frames were lost and what mends that, in one line. Blocks on the camera.
 * Returns: (transfer full) (nullable): NULL if none was lost since the last start. */
GG_API char *gg_stream_diagnose (GgStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFindings, gg_findings_free)

G_END_DECLS
