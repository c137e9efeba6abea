/* A script is a GPtrArray of assignments in the order in which they were made: the lines of a
 * feature file, or all that an application has set, kept for replaying after a reconnection. */
#pragma once

#include "camera/tree.h"

#include <gpugrab/camera.h>

typedef struct {
  guint line; /* 0 if it comes from no file */
  char *name;
  char *value;          /* NULL for a command */
  GPtrArray *selection; /* a script that sets the selectors first, or NULL */
} GgAssignment;

GPtrArray *gg_script_new (void);
GgAssignment *gg_script_add (GPtrArray *script, guint line, const char *name, const char *value);

/* Applies all that it can, and lists the rest in the error. An assignment that fails is tried
 * again after the others, as a region may only fit once they are made. What succeeds is noted in
 * `history` unless that is NULL. */
gboolean gg_script_apply (const GPtrArray *script, const GgTree *tree, GgLoadFlags flags,
                          GPtrArray *history, GError **error);
