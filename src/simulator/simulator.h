/* The simulator's private constructor. */
#pragma once

#include <gpugrab/simulator.h>

/* Each may be NULL. The serial number is then made from the address. */
typedef struct {
  const char *ipv4, *image_path, *serial, *twin_path;
} GgSimulatorOptions;

GgSimulator *gg_simulator_new_with_options (const GgSimulatorOptions *options, GError **error);
