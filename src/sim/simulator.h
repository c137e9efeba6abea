/* The simulator's private constructor. */
#pragma once

#include <gpugrab/simulator.h>

/* A NULL `serial` is made from the address. */
GgSimulator *gg_simulator_new_with_serial (const char *ipv4, const char *image_path,
                                           const char *serial, GError **error);
