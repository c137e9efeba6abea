/* Pipeline text, and then its plan and its kernels for a few formats. */
#include "fuzz/fuzz.h"

#include "support/jobs.h"

#define WIDTH 16
#define HEIGHT 12

static void
try_format (GgPipeline *pipeline, const char *format)
{
  GgFormat code = gg_format_parse (format, NULL);
  guint8 pixels[4 * WIDTH * HEIGHT];
  GError *error = NULL;
  GgLayout layout;

  for (gsize i = 0; i < sizeof pixels; i++)
    pixels[i] = (guint8) (i * 37);
  gg_layout_init (&layout, code, gg_format_find (code), WIDTH, HEIGHT, NULL);
  g_autoptr (GBytes) payload = g_bytes_new (pixels, gg_layout_get_bytes (&layout));
  g_autoptr (GgPlan) plan = gg_plan_new (pipeline, &layout, g_bytes_get_size (payload), &error);

  if (is_accepted (plan != NULL, &error) && plan->job.write.size < 10000) {
    Result result =
        run_job (gg_cpu_open, gg_pipeline_get_text (pipeline), format, WIDTH, HEIGHT, 0, payload);
    clear_result (&result);
  }
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const char map[sizeof "P5 16 12 255\n" - 1 + (gsize) WIDTH * HEIGHT] =
      "P5 16 12 255\n\1\2";
  static const char cube[] = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";
  g_autofree char *text = g_strndup ((const char *) data, size);
  GError *error = NULL;

  /* It must name no file outside the folder, and no library. */
  if (text == NULL || strpbrk (text, "/:") != NULL)
    return 0;
  write_input ("map.pgm", map, sizeof map);
  write_input ("look.cube", cube, sizeof cube - 1);

  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &error);
  if (is_accepted (pipeline != NULL, &error)) {
    try_format (pipeline, "BayerRG8");
    try_format (pipeline, "Mono12p");
    try_format (pipeline, "YUV422_8");
    try_format (pipeline, "BayerRGPolarized8");
  }
  return 0;
}
