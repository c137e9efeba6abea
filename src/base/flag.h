/* A boolean that poll() can wait for. The owner's lock guards it. */
#pragma once

#include <glib.h>

typedef struct {
  int fd;
  gboolean raised;
} GgFlag;

/* Leaves `fd` at -1 if the process has no descriptor left. */
void gg_flag_init (GgFlag *flag);
void gg_flag_clear (GgFlag *flag);
void gg_flag_set (GgFlag *flag, gboolean raised);
