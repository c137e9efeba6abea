/* What a node allows just now, by the rules of the reference GenApi. Aravis looks at the node
 * alone, and not at those that hold its value. */
#pragma once

#include "genicam/links.h"

typedef struct {
  gboolean is_implemented, is_available; /* what is not implemented is not available either */
  gboolean allows_reading, allows_writing;
  gboolean is_locked;
} GgAccess;

/* Fails only if the camera is out of reach. */
gboolean gg_node_get_access (ArvGcNode *node, GgAccess *access, GError **error);

/* These take a camera that is out of reach for one that lacks the feature. */
gboolean gg_node_is_available (ArvGcNode *node);
gboolean gg_node_is_locked (ArvGcNode *node);

/* This takes it for one that has the feature, so that the next call names the real cause. */
gboolean gg_node_is_implemented (ArvGcNode *node);

typedef struct {
  gint64 minimum, maximum, increment;
} GgIntegerRange;

typedef struct {
  double minimum, maximum;
  double increment; /* 0 if any value will do */
} GgRange;

gboolean gg_node_get_integer_range (ArvGcNode *node, GgIntegerRange *range, GError **error);

/* Of an integer or a float. */
gboolean gg_node_get_range (ArvGcNode *node, GgRange *range, GError **error);
