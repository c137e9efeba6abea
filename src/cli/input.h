/* The input of `convert`: an image file or a raw dump, as the payload that a camera would send. */
#pragma once

#include "cli/cli.h"

typedef struct {
  char *format, *size, *stride;
} InputOptions;

/* Returns the payload, and a feed that is set up for it. */
GBytes *read_input (const char *path, const InputOptions *options, GgPipeline *pipeline,
                    GgFeed **feed, GError **error);
