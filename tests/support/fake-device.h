/* A device that does its work as late as CUDA's rules allow, in seeded orders. On a hazard (memory
 * used without ordering, freed in flight, or copied unpinned) it prints "Hazard:" and exits. */
#pragma once

#include "backend/backend.h"

GgDevice *fake_open (int index, GError **error);
GgDevice *fake_open_unregistrable (int index, GError **error);

void fake_reset (guint32 seed);

/* What devices are opened with. Change it only while none is. */
typedef struct {
  guint n_devices;
  GgUpload upload;
  const char *near_cpus[2];  /* of the even and the odd devices */
  gulong copy_us, mapped_us; /* what a copy, and a kernel on mapped memory, cost the caller */
} FakeMachine;

FakeMachine *fake_get_machine (void);

/* A stage's kernel, with the memory that it reads and the two pieces that it writes. */
typedef struct FakeKernel FakeKernel;
struct FakeKernel {
  void (*func) (const FakeKernel *kernel);
  const guint8 *input;
  guint8 *output, *extra;
  gsize input_bytes, output_bytes, extra_bytes;
  gboolean hangs;
};

gboolean fake_launch (gpointer cuda_stream, const FakeKernel *kernel, GError **error);

/* The host is about to touch this memory. Harmless with other backends. */
void fake_note_host_access (gconstpointer memory, gsize size, gboolean is_write);

/* Makes the `n`th call that can fail, from 1, fail once. */
void fake_fail_call (guint n);
gboolean fake_has_failed (void);

/* As after a kernel fault: nothing more runs, and every call fails. */
void fake_lose_gpu (void);

/* While stalled, waiting for an event blocks. */
void fake_set_stalled (gboolean stalled);

guint fake_count_pending (void);
int fake_count_live_resources (void);

/* Allocations, pinnings and frees since the reset. */
guint fake_count_memory_calls (void);

/* The application captures a graph on this queue, or on none. */
void fake_capture (gpointer cuda_stream);
