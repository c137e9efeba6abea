/* A stream's changing pipelines, and what the oracle expects of each. */
#pragma once

#include "crossing/senders.h"

#define MAX_VERSIONS 8

/* What a stream has between two changes. */
typedef struct {
  Recipe main, side;
  GgPipeline *main_pipeline, *side_pipeline; /* the second may be NULL */
  guint64 n_sent_before;                     /* no later frame may have an earlier version */
} Version;

typedef struct {
  Sender *sender;
  const char *batch_output; /* or NULL, where the main images need not be alike */
  Version versions[MAX_VERSIONS];
  guint n_versions, latest_seen;
} Pipelines;

const char *pick_output (GRand *random);

/* Replaces the main pipeline, or adds, replaces or removes a second. The first call sets the main
 * one. */
void change_pipelines (Pipelines *pipelines, GRand *random);
void clear_pipelines (Pipelines *pipelines);

/* The frame must have the images of one version, in its turn. `count` is its place among all that
 * were sent. */
const Version *require_version (Pipelines *pipelines, GgFrame *frame, guint64 count);

/* Holds each image against the oracle's for the pattern of that number. */
void require_pixels (const Version *version, GgFrame *frame, guint64 number);
