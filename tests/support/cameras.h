/* A simulator, a source opened on it by address, and a stream. */
#pragma once

#include "support/streams.h"

typedef struct {
  GgSimulator *simulator;
  GgSource *source;
  GgCamera *camera;
  GgStream *stream;
} Bench;

/* A bench has the receiver in GPUGRAB_TEST_RECEIVER: aravis, which is the default, direct, or
 * direct-merged, for which the kernel passes the simulator's bursts on in one piece. */
gboolean test_receiver_is (const char *prefix);

Bench new_bench (const char *pipeline);
Bench open_bench (GgSimulator *simulator, const char *address, const char *pipeline);
void clear_bench (Bench *bench);

/* `settings` is "Name=Value Command ...", given to the camera or, from inside, to the simulator. */
void set_features (GgCamera *camera, const char *settings);
void inject (GgSimulator *simulator, const char *settings);
void require_feature (GgCamera *camera, const char *name, const char *expected);

guint64 ask_simulator (Bench *bench, const char *feature);

/* Small fast frames of the counter pattern, each with its number as a chunk. */
#define COUNTING                                                                                   \
  "PixelFormat=Mono8 Width=320 Height=200 AcquisitionFrameRate=200 SimPattern=Counter "            \
  "ChunkModeActive=1 ChunkSelector=CounterValue ChunkEnable=1 "

/* Checks every byte of such a frame, and returns the simulator's number for it. */
guint64 require_intact (GgFrame *frame);

/* Pops and checks frames until one has a number that the simulator had not sent at the call. */
void catch_up (Bench *bench);

/* Ends a run that began with a good frame on a good frame too, takes all that is on its way, and
 * requires that the counters add up to what the simulator has sent. */
void settle (Bench *bench);

/* Until the counters add up to `count`. Frames that come meanwhile must be intact. */
void take_frames_until_counted (Bench *bench, guint64 count);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, clear_bench)
