/* What the commands share. */
#pragma once

#include "base/error.h"
#include "cli/json.h"

#include <gpugrab/gpugrab.h>

enum {
  EXIT_DONE = 0,
  EXIT_FAILED = 1,
  EXIT_BAD_INPUT = 2
};

/* Each returns the exit status, and leaves a failure in `error` for main() to print. */
typedef int Command (char ***arguments, GError **error);
Command command_address, command_bench, command_calibrate, command_convert, command_doctor,
    command_export, command_features, command_grab, command_info, command_list, command_record,
    command_simulate, command_view;

/* For an error before any frame has flowed. */
int exit_status_for (const GError *error);

/* Progress and messages, on standard error. */
void say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Makes Ctrl-C and SIGTERM quit the loop, also one that is not running yet. */
void quit_on_signals (GMainLoop *loop);
