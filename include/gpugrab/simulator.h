/* GgSimulator: a GigE Vision camera in software, on a thread of its own. The address `sim` makes
 * one by itself; make your own to inject faults or to serve another program. */
#pragma once

#include <gpugrab/feature.h>

G_BEGIN_DECLS

/* Starts a camera on `ipv4`, an address of this host, or on a free 127.x.y.z address if that is
 * NULL. It shows the picture in `image_path`, or a moving colour scene if that is NULL. Fails with
 * GG_ERROR_INVALID, GG_ERROR_BUSY or GG_ERROR_IO. Returns: (transfer full). */
GG_API GgSimulator *gg_simulator_new (const char *ipv4, const char *image_path, GError **error);

/* The same with another camera's features. `twin_path` is a file from gg_camera_save_twin(), or a
 * vendor's GenICam XML, whose registers then get plausible values; either may be packed by gzip or
 * zip. Fails also with GG_ERROR_LIMIT above 64 MiB unpacked, and with GG_ERROR_UNSUPPORTED for a
 * later version. Returns: (transfer full). */
GG_API GgSimulator *gg_simulator_new_twin (const char *ipv4, const char *twin_path,
                                           const char *image_path, GError **error);

/* Switches the camera off. Blocks until its thread has ended. */
GG_API void gg_simulator_free (GgSimulator *simulator);

/* What to give gg_source_open(), such as "gige:127.4.5.6". */
GG_API const char *gg_simulator_get_address (GgSimulator *simulator);

/* Makes it hear broadcasts, which it otherwise never does: discovery, ForceIP and action commands.
 * Fails with GG_ERROR_IO. */
GG_API gboolean gg_simulator_make_discoverable (GgSimulator *simulator, GError **error);

/* The camera's features from the inside, whoever controls it. This is how a test injects faults
 * (SimLossRatio, SimStall, DeviceReset and more: see docs/simulator.md). Nothing set here is known
 * to a GgCamera, so none of it is replayed after a reconnection. They fail with GG_ERROR_NOT_FOUND
 * or GG_ERROR_INVALID. */
GG_API gboolean gg_simulator_set (GgSimulator *simulator, const char *feature, const char *value,
                                  GError **error);
GG_API gboolean gg_simulator_execute (GgSimulator *simulator, const char *command, GError **error);
/* Returns: (transfer full). */
GG_API char *gg_simulator_get (GgSimulator *simulator, const char *feature, GError **error);
GG_API gboolean gg_simulator_get_kind (GgSimulator *simulator, const char *feature,
                                       GgFeatureKind *kind, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgSimulator, gg_simulator_free)

G_END_DECLS
