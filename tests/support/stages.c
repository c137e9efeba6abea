#include "support/stages.h"

#include "support/fake-device.h"

static gint n_live;

static void
invert (const FakeKernel *kernel)
{
  for (gsize i = 0; i < kernel->output_bytes; i++)
    kernel->output[i] = (guint8) (255 - kernel->input[i]);
}

static void
tally (const FakeKernel *kernel)
{
  guint32 *result = (guint32 *) kernel->output, *total = (guint32 *) kernel->extra;

  for (gsize i = 0; i < kernel->input_bytes; i++)
    result[0] += kernel->input[i];
  result[1] = *total += result[0];
}

static void
copy (const FakeKernel *kernel)
{
  memmove (kernel->output, kernel->input, kernel->output_bytes);
}

static gboolean
run_stage (GgStage *stage, GgImage *input, GgImage *output, gpointer cuda_stream, gpointer state,
           GError **error)
{
  Work work = *(Work *) state;
  FakeKernel kernel = {work == WORK_INVERT  ? invert
                       : work == WORK_TALLY ? tally
                                            : copy,
                       gg_image_get_device_data (input),
                       gg_image_get_device_data (output),
                       gg_stage_get_scratch (stage),
                       gg_image_get_size_bytes (input),
                       gg_image_get_size_bytes (output),
                       sizeof (guint32),
                       work == WORK_HANG};

  if (work == WORK_FAIL && gg_frame_get_id (gg_stage_get_frame (stage)) == 3) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "100%%s out of luck");
    return FALSE;
  }
#ifdef HAS_TEST_KERNELS
  if (test_backend_is ("cuda"))
    return launch_work (work, kernel.input, kernel.output, kernel.output_bytes,
                        gg_stage_get_result (stage), gg_stage_get_scratch (stage),
                        cuda_stream) == 0;
#endif
  if (work == WORK_TALLY) {
    kernel.output = gg_stage_get_result (stage);
    kernel.output_bytes = 2 * sizeof (guint32);
  }
  if (gg_stage_get_backend (stage) == GG_BACKEND_CUDA)
    return fake_launch (cuda_stream, &kernel, error);
  while (is_true (kernel.hangs))
    g_usleep (G_USEC_PER_SEC);
  kernel.func (&kernel);
  return TRUE;
}

static void
destroy_stage (gpointer state G_GNUC_UNUSED)
{
  g_atomic_int_add (&n_live, -1);
}

static gboolean
set_up_stage (GgStage *stage, GgImage *input, gpointer user_data, GError **error)
{
  Work work = *(Work *) user_data;

  if (work == WORK_TOP && gg_image_get_output (input) != GG_OUTPUT_MONO8) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "It takes mono8");
    return FALSE;
  }
  if (work == WORK_TOP)
    gg_stage_declare_output (stage, GG_OUTPUT_MONO8, gg_image_get_width (input),
                             gg_image_get_height (input) / 2, 0);
  if (work == WORK_TALLY) {
    gg_stage_declare_result_bytes (stage, 2 * sizeof (guint32));
    gg_stage_declare_scratch_bytes (stage, sizeof (guint32));
  }
  g_atomic_int_inc (&n_live);
  gg_stage_set_function (stage, run_stage, user_data, destroy_stage);
  return TRUE;
}

void
register_test_stages (void)
{
  static const char *const names[] = {"invert", "tally", "top", "fail", "hang", "fault"};
  static Work works[G_N_ELEMENTS (names)];

  for (Work work = 0; work < G_N_ELEMENTS (names); work++) {
    works[work] = work;
    OK (gg_stage_register (names[work], set_up_stage, &works[work], NULL, &test_error));
  }
}

int
count_live_stages (void)
{
  return g_atomic_int_get (&n_live);
}
