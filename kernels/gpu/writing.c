#include "writing.h"

#include "traits.h"

#include <math.h>

static uint32_t
find_output_traits (const GgWrite *write)
{
  static const uint32_t stores[] = {[GG_STORE_U16] = GG_SHORTS,
                                    [GG_STORE_F16] = GG_HALVES,
                                    [GG_STORE_F32] = GG_SINGLES,
                                    [GG_STORE_NV12] = GG_NV12};
  static const uint32_t gammas[] = {[GG_GAMMA_POWER] = GG_POWER, [GG_GAMMA_SRGB] = GG_SRGB},
                        channels[] = {[1] = GG_GREY, [4] = GG_ALPHA};

  return stores[write->store] | gammas[write->tone.gamma] | channels[write->n_channels] |
         (write->lut.entries ? GG_LUT : 0);
}

/* For BGR, the sources swap red and blue. */
void
gg_argument_plan_writing (GgArgument *argument, bool mixes_pixels)
{
  GgJob *job = &argument->job;
  GgWrite *write = &job->write;
  GgTone *tone = &write->tone;
  GgDevelop given = job->develop;

  /* Where values end at 0 and 1 already, the whole range is no window. */
  bool has_window =
      tone->is_active && (tone->auto_window || tone->low != 0 || argument->highest != 1 ||
                          fabsf (tone->scale * job->input.full_scale - 1) > 2e-7f || mixes_pixels);

  bool rounds_product = write->store == GG_STORE_U8 && argument->highest < 1 && write->gain[0] != 1;

  argument->traits |= find_output_traits (write) | (has_window ? GG_WINDOW : 0) |
                      (rounds_product ? GG_ROUNDED_PRODUCT : 0);
  for (int i = 0; i < 9 && write->swap_red_blue; i++)
    job->develop.matrix[i] = given.matrix[8 - i];
  tone->low *= argument->unit;
  tone->scale *= argument->counts_per_unit;
  for (int c = 0; c < 3 && !tone->is_active; c++)
    write->gain[c] = write->gain[c] * argument->counts_per_unit;
}

void
gg_argument_plan_storing (GgArgument *argument, int block_columns)
{
  const GgWrite *write = &argument->job.write;
  bool is_nv12 = write->store == GG_STORE_NV12;
  int pixel_bytes = is_nv12 ? 1 : (int) (write->pitch / (size_t) write->width),
      lane_bytes = 4 * pixel_bytes;
  uintptr_t places = (uintptr_t) write->data | write->pitch | write->image_bytes |
                     (uintptr_t) (block_columns * pixel_bytes);

  if (places % (lane_bytes <= 8 ? lane_bytes : 16) != 0 || (is_nv12 && write->width % 4 != 0))
    argument->traits |= GG_UNALIGNED;
  argument->pixel_bytes = pixel_bytes;
  argument->has_whole_words = !is_nv12 && places % 4 == 0;
}
