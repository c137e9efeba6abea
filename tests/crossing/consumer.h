/* Takes frames in each of the ways that an application can, and checks every one. */
#pragma once

#include "crossing/pipelines.h"

typedef enum {
  BY_PULL,
  BY_CALLBACK,
  IN_BATCHES,        /* of frames in a row */
  IN_PAIRED_BATCHES, /* of one frame each of two sources */
  N_DELIVERIES
} Delivery;

/* What has come from one sender. */
typedef struct {
  Sender *sender;
  Pipelines pipelines;
  guint64 n_taken;
  guint64 latest_count; /* the latest frame's place among all that were sent */

  /* The first frame is kept to the end, and must not change. */
  GgFrame *kept;
  const Version *kept_version;
} Intake;

typedef struct {
  Delivery delivery;
  Intake intakes[3]; /* one or two, and then one without a sender */
  guint n_intakes;
  GgRig *rig;
  GQueue called_back;
} Consumer;

/* Takes the senders, of which `second` is NULL unless batches are paired. */
Consumer *new_consumer (Delivery delivery, GgPolicy policy, Sender *first, Sender *second,
                        GRand *random);
void start_consumer (Consumer *consumer);

/* Waits briefly for a frame or a set. */
void consume (Consumer *consumer);
void stop_consumer (Consumer *consumer);
void free_consumer (Consumer *consumer);
