/* A GPtrArray of assignments in the order in which they were made: the lines of a feature file, or
 * all that an application has set, kept for replaying after a reconnection. */
#pragma once

#include "genicam/tree.h"

#include <gpugrab/camera.h>

typedef struct {
  guint line; /* 0 if it comes from no file */
  char *name;
  char *value;          /* NULL for a command */
  GPtrArray *selection; /* assignments that set the selectors first, or NULL */
} GgAssignment;

GPtrArray *gg_assignments_new (void);
GgAssignment *gg_assignments_add (GPtrArray *assignments, guint line, const char *name,
                                  const char *value);

/* The same for assignments that overwrite each other. `selection` may be NULL. (transfer full) */
char *gg_assignment_make_key (const char *name, const GPtrArray *selection);

/* Applies all that it can, and lists the rest in the error. An assignment that fails is tried
 * again after the others, as a region may only fit once they are made. What succeeds is noted in
 * `history` unless that is NULL. */
gboolean gg_assignments_apply (const GPtrArray *assignments, const GgTree *tree, GgLoadFlags flags,
                               GPtrArray *history, GError **error);
