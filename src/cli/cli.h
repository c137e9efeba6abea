/* What the commands share. */
#pragma once

#include "base/error.h"

#include <gpugrab/gpugrab.h>
#include <json-glib/json-glib.h>

enum {
  EXIT_DONE = 0,
  EXIT_FAILED = 1,
  EXIT_BAD_INPUT = 2
};

/* Each returns the exit status, and leaves a failure in `error` for main() to print. */
typedef int Command (char ***arguments, GError **error);
Command command_address, command_bench, command_convert, command_doctor, command_export,
    command_features, command_grab, command_info, command_list, command_record, command_simulate;

/* For an error before any frame has flowed. */
int exit_status_for (const GError *error);

/* Progress and messages, on standard error. */
void say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Prints the finished builder's object on standard output. */
void print_json (JsonBuilder *builder);
void add_json_string (JsonBuilder *builder, const char *name, const char *value);
void add_json_boolean (JsonBuilder *builder, const char *name, gboolean value);
void add_json_integer (JsonBuilder *builder, const char *name, gint64 value);
void add_json_number (JsonBuilder *builder, const char *name, double value);

/* Makes Ctrl-C and SIGTERM quit the loop, also one that is not running yet. */
void quit_on_signals (GMainLoop *loop);
