/* The options that several commands have. All text is taken as G_OPTION_ARG_FILENAME, which is the
 * kind that GLib passes on unconverted. */
#pragma once

#include "cli/cli.h"

#define TEXT_OPTION(name, place, help, value)                                                      \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME, place, help, value                                          \
  }
#define LIST_OPTION(name, place, help, value)                                                      \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, place, help, value                                    \
  }
#define FLAG_OPTION(name, place, help)                                                             \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_NONE, place, help, NULL                                               \
  }

typedef struct {
  GStrv settings, feature_files;
  gboolean skip_unknown;
  char *trigger, *activation, *delay_text, *burst_text;
} CameraOptions;

typedef struct {
  GStrv pipelines;
  char *priority, *backend, *gpu, *pinning_budget, *upload, *stage_limit;
  gboolean busy_wait;
} ProcessingOptions;

/* `entries` ends in an empty one. */
GOptionContext *new_option_context (const char *operands, const char *summary, const char *examples,
                                    const GOptionEntry *entries);
void add_camera_options (GOptionContext *context, CameraOptions *options);
void add_processing_options (GOptionContext *context, ProcessingOptions *options);

/* Leaves the command's name and its operands in `arguments`. */
gboolean parse_options (GOptionContext *context, char ***arguments, guint min_operands,
                        guint max_operands, GError **error);

/* These leave `value` alone if the option was not given, so that `text` is NULL. */
gboolean read_integer_option (const char *name, const char *text, gint64 least, gint64 most,
                              gint64 *value, GError **error);
gboolean read_number_option (const char *name, const char *text, double most, double *value,
                             GError **error);
gboolean read_choice_option (const char *name, const char *text, const char *const *choices,
                             int *value, GError **error);

/* The address of the one camera that answers. Broadcasts. (transfer full) */
char *find_only_camera (GError **error);

/* Splits "Name=Value", with any space around the parts. A lone name is a command, and has a NULL
 * value. (transfer full) */
GStrv split_setting (const char *setting);

/* Whether they ask for any change. */
gboolean has_camera_options (const CameraOptions *options);

/* The feature files first, then the trigger, then each --set in order. */
gboolean apply_camera_options (const CameraOptions *options, GgCamera *camera, GError **error);

/* Every --pipeline joined to the text in `base`. (transfer full) */
char *join_pipeline_options (const ProcessingOptions *options, const char *base, GError **error);

/* The same parsed, with `output` if it names none. That may be NULL. (transfer full) */
GgPipeline *read_pipeline_options (const ProcessingOptions *options, const char *base,
                                   const char *output, GError **error);

/* Checks all but the pipeline, and sets the budget. Sets up `stream` unless that is NULL. */
gboolean apply_processing_options (const ProcessingOptions *options, GgStream *stream,
                                   GError **error);

void clear_camera_options (CameraOptions *options);
void clear_processing_options (ProcessingOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CameraOptions, clear_camera_options)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ProcessingOptions, clear_processing_options)
