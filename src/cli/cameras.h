/* Which cameras a command is about: its operands, and those of --setup. */
#pragma once

#include "cli/options.h"

typedef struct {
  char *path, *auto_exposure;
  GgSetup *setup; /* NULL without --setup */
} SetupOptions;

typedef struct {
  char *address;
  guint index; /* in the set-up, if there is one */
} ChosenCamera;

void add_setup_options (GOptionContext *context, SetupOptions *options);
void clear_setup_options (SetupOptions *options);

/* Loads the set-up, and returns an array of ChosenCamera. An operand is an address, or names a
 * camera of the set-up. Without operands it has all of those, and without a set-up none. */
GArray *choose_cameras (SetupOptions *options, char *const *operands, guint count, GError **error);

/* The same, but with neither operands nor a set-up it has the only camera that answers. */
GArray *choose_cameras_or_only (SetupOptions *options, char *const *operands, guint count,
                                GError **error);

/* The text of that camera's first pipeline; empty without a set-up. */
const char *get_first_pipeline (const SetupOptions *options, guint index);

/* The set-up, then the camera's options, then --auto-exposure. */
gboolean set_up_stream (const SetupOptions *options, guint index, const CameraOptions *camera,
                        GgStream *stream, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SetupOptions, clear_setup_options)
