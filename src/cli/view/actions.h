/* What the page can ask of a camera, apart from pictures and its status. */
#pragma once

#include "cli/view/view.h"

/* By a request's "do", which may be NULL; NULL if there is none. */
Action *find_action (const char *verb);

/* In files.c. */
Action save_snapshot, switch_recording, save_setup, run_calibration;
