/* The files and folders that addresses name. */
#pragma once

#include "pipeline/words.h"

/* Whether `sim:NAME` shows a file, as opposed to having that serial number. */
gboolean gg_simulator_name_is_path (const char *name);

/* The address with `move (path, folder)` in place of its path, if it has one. (transfer full) */
char *gg_address_move_path (const char *address, GgPathFunc move, const char *folder);
