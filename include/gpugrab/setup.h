/* GgSetup: a set-up file, which holds cameras with their features and named pipelines.
 * docs/setup.md has the format. Like a command line, it can name code to load: open only your own.
 * A GgSetup is for one thread at a time. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Opens one of the file's cameras, sets it up, and makes a stream with its pipelines, ready to
 * start. `camera` is its name or address, or NULL if the file has only one. Blocks. Fails as the
 * calls below and gg_source_open() do. Returns: (transfer full). */
GG_API GgStream *gg_stream_new_from_setup (const char *path, const char *camera, GError **error);

/* An empty one. Returns: (transfer full). */
GG_API GgSetup *gg_setup_new (void);

/* Reads the file, but none that it names. Fails with GG_ERROR_IO, GG_ERROR_INVALID, GG_ERROR_LIMIT,
 * or GG_ERROR_UNSUPPORTED for a later version. Returns: (transfer full). */
GG_API GgSetup *gg_setup_load (const char *path, GError **error);

/* Keeps an existing file under its name with ~ added. Fails with GG_ERROR_IO, or with
 * GG_ERROR_INVALID if there is no camera or a path is not UTF-8. */
GG_API gboolean gg_setup_save (GgSetup *setup, const char *path, GError **error);

GG_API void gg_setup_free (GgSetup *setup);

GG_API guint gg_setup_get_camera_count (GgSetup *setup);

/* By name or address; NULL finds the only one. Fails with GG_ERROR_NOT_FOUND, or with
 * GG_ERROR_INVALID if that fits several. */
GG_API gboolean gg_setup_find_camera (GgSetup *setup, const char *name, guint *camera,
                                      GError **error);

/* Paths in an address or a pipeline are given as absolute ones. */
GG_API const char *gg_setup_get_camera_name (GgSetup *setup, guint camera);
GG_API const char *gg_setup_get_address (GgSetup *setup, guint camera);

/* Returns: (nullable): NULL past the camera's last pipeline. */
GG_API const char *gg_setup_get_pipeline_name (GgSetup *setup, guint camera, guint index);
GG_API const char *gg_setup_get_pipeline_text (GgSetup *setup, guint camera, guint index);

/* Gives a new stream that camera's features, pipelines and automatic exposure. Its source may be
 * another camera, or a replay, which takes the pipelines alone. Blocks. Fails as
 * gg_camera_load_features(), gg_pipeline_parse() and gg_stream_set_auto_exposure() do. */
GG_API gboolean gg_setup_apply (GgSetup *setup, guint camera, GgStream *stream, GError **error);

/* The same for the receiver and the features alone. */
GG_API gboolean gg_setup_apply_features (GgSetup *setup, guint camera, GgCamera *device,
                                         GError **error);

/* Adds or replaces the camera called `name`, with the stream's address and automatic exposure, its
 * camera's present features, and no pipeline yet. A name has 1 to 64 letters, digits, "_" and "-".
 * Blocks. Fails with GG_ERROR_INVALID, GG_ERROR_CAMERA, or GG_ERROR_LIMIT past 64 cameras. */
GG_API gboolean gg_setup_add_camera (GgSetup *setup, const char *name, GgStream *stream,
                                     guint *camera, GError **error);

/* Paths in `text` start from the current folder. Fails with GG_ERROR_INVALID for a bad or repeated
 * name or bad quoting, and with GG_ERROR_LIMIT past 16 pipelines. */
GG_API gboolean gg_setup_add_pipeline (GgSetup *setup, guint camera, const char *name,
                                       const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgSetup, gg_setup_free)

G_END_DECLS
