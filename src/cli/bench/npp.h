/* NPP's way of doing what the kernel rows do. */
#pragma once

#include "cli/bench/bare-cuda.h"
#include "memory/pages.h"

typedef struct Npp Npp;

/* For one work. Fails with GG_ERROR_UNSUPPORTED where there is no NPP. */
Npp *load_npp (cudaStream_t stream, GError **error);
void free_npp (Npp *npp);

/* NPP is given packed samples in words of 16 bits. */
static inline gsize
count_npp_input_bytes (const Work *work)
{
  return is_packed (work) ? (gsize) 2 * work->width * work->height : get_frame_bytes (work);
}

/* For the images of all steps of any chain: two in full size, and a tensor's. */
static inline gsize
count_npp_room_bytes (const Work *work)
{
  return gg_round_up ((gsize) 6 * work->width * work->height + (16u << 20), 4096);
}

/* The first call may block, to make what the steps need. */
gboolean queue_npp (Npp *npp, const Work *work, const NppStep *chain, guint8 *in, guint8 *room,
                    GError **error);
