/* GgPipeline: what to make of a frame. Immutable, so any number of streams can share one. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Reads text such as "resize=640x640 output=chw16f" (see docs/pipeline.md) and loads the files that
 * it names. Whether the steps suit a source is checked when a stream starts. Blocks on those files.
 * Fails with GG_ERROR_INVALID or GG_ERROR_LIMIT; for a file, also with GG_ERROR_IO or
 * GG_ERROR_UNSUPPORTED; for a stage, with GG_ERROR_NOT_FOUND. Returns: (transfer full). */
GG_API GgPipeline *gg_pipeline_parse (const char *text, GError **error);

/* The text of both, in which a key of `later` replaces that of `earlier`, and stages add up. Fails
 * only on bad quoting or length. Returns: (transfer full). */
GG_API char *gg_pipeline_join (const char *earlier, const char *later, GError **error);

GG_API GgPipeline *gg_pipeline_ref (GgPipeline *pipeline);
GG_API void gg_pipeline_unref (GgPipeline *pipeline);

/* The text that the pipeline was parsed from. */
GG_API const char *gg_pipeline_get_text (GgPipeline *pipeline);

/* Whether the text gave `key`, such as "output". */
GG_API gboolean gg_pipeline_has_key (GgPipeline *pipeline, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPipeline, gg_pipeline_unref)

G_END_DECLS
