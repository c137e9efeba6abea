/* The chunks that a twin sends: those that its description has and its registers switch on. */
#pragma once

#include "genicam/node-map.h"
#include "sim/model.h"

typedef struct GgTwinChunks GgTwinChunks;

GgTwinChunks *gg_twin_chunks_new (void);
void gg_twin_chunks_free (GgTwinChunks *chunks);

/* The node map's registers in chunks. FALSE beyond the size that a twin gives a chunk. */
gboolean gg_twin_chunks_read (GgTwinChunks *chunks, guint32 id, gint64 offset, guint8 *bytes,
                              gsize size);
gboolean gg_twin_chunks_write (GgTwinChunks *chunks, guint32 id, gint64 offset, const guint8 *bytes,
                               gsize size);

/* Looks which are on. */
void gg_twin_chunks_choose (GgTwinChunks *chunks, const GgNodeMap *map);

/* Ends the shot's image as a chunk, and adds the others. */
void gg_twin_chunks_add (GgTwinChunks *chunks, const GgModel *model, GgShot *shot);
