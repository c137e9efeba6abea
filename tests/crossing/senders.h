/* Every kind of source behind one interface. Each sends the counter pattern, and knows what it has
 * sent without asking the stream. */
#pragma once

#include "support/cameras.h"
#include "support/oracle.h"

typedef enum {
  GIGE_ARAVIS,
  GIGE_DIRECT,
  USB,
  GENTL,
  FEED,
  REPLAY,
  N_KINDS
} Kind;

typedef enum {
  NO_FAULT,
  LOSS,    /* of packets or whole frames; a feed gives buffers up, and a recording lacks its end */
  DAMAGE,  /* frames cut short, or changed on the disk; a feed gives up what it has half reported */
  NEGLECT, /* the consumer stays away until all buffers are full */
  OUTAGE,  /* a camera goes and comes back; the other sources have no such thing */
  N_FAULTS
} Fault;

typedef struct {
  Kind kind;
  Fault fault;
  Recipe sensor; /* the format and size alone */
  Bench bench;   /* a feed and a replay have no camera */
  guint64 n_sent_before_replugging;

  GgFeed *feed;
  GThread *feeder;
  gint n_fed, is_paused, is_faulty; /* atomic */

  guint64 n_damaged; /* of a replay */
} Sender;

/* `place` is 0, or 1 for the second of two. There is only one USB camera. */
Sender *open_sender (Kind kind, Fault fault, const Recipe *sensor, guint place, GRand *random);
void close_sender (Sender *sender);

/* Once its stream has started. */
void resume_sender (Sender *sender);

/* Also ends the fault. A replay goes on to its end. */
void pause_sender (Sender *sender);

/* A loss shows only when a later frame comes, so a paused camera can send one more. */
void send_one_more (Sender *sender);

/* For LOSS and DAMAGE. */
void begin_fault (Sender *sender);

/* Takes a paused camera away, and waits until the stream has it back. */
void have_outage (Sender *sender);

/* For a replay, all that it will send. */
guint64 count_sent (Sender *sender);

/* The number in the frame's pattern. */
guint64 read_number (const Sender *sender, GgFrame *frame);
