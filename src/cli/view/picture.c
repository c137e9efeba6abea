#include "cli/view/picture.h"

#include "cli/view/arguments.h"
#include "cli/view/pixels.h"
#include "cli/view/preview.h"
#include "image/codecs.h"

#include <math.h>

/* Up to these sizes, an area goes without loss, and with the true values of all its pixels. */
#define MAX_EXACT_PIXELS (320 * 240)
#define MAX_LISTED_PIXELS 4096

#define BAND_BYTES (1 << 20)

typedef struct {
  guint x, y, width, height;
} Area;

static void
add_numbers (JsonBuilder *json, const char *name, const double *numbers, guint count)
{
  json_builder_begin_array (json_builder_set_member_name (json, name));
  for (guint i = 0; i < count; i++)
    json_builder_add_double_value (json, isfinite (numbers[i]) ? numbers[i] : 0);
  json_builder_end_array (json);
}

/* At least one pixel of the image. */
static Area
read_area (const Request *request, GgImage *image)
{
  double width = gg_image_get_width (image), height = gg_image_get_height (image), n[4];

  if (!get_numbers_argument (request, "area", n, 4))
    return (Area){0, 0, (guint) width, (guint) height};
  double x = CLAMP (floor (n[0]), 0, width - 1), y = CLAMP (floor (n[1]), 0, height - 1);
  return (Area){(guint) x, (guint) y, (guint) (CLAMP (ceil (n[0] + n[2]), x + 1, width) - x),
                (guint) (CLAMP (ceil (n[1] + n[3]), y + 1, height) - y)};
}

static void
add_values (JsonBuilder *json, const char *name, const Band *band, Area area)
{
  json_builder_begin_array (json_builder_set_member_name (json, name));
  for (guint i = 0; i < area.width * area.height; i++)
    for (guint c = 0; c < band->picture.n_channels; c++) {
      float value = get_true_value (band, area.x + i % area.width, area.y + i / area.width, c);
      if (isfinite (value))
        json_builder_add_double_value (json, value);
      else
        json_builder_add_null_value (json);
    }
  json_builder_end_array (json);
}

static gboolean
add_probe (Request *request, GgFrame *frame, GgImage *image, GError **error)
{
  g_auto (Band) band = {0};
  double point[2];

  if (!get_numbers_argument (request, "probe", point, 2) || point[0] < 0 || point[1] < 0 ||
      point[0] >= gg_image_get_width (image) || point[1] >= gg_image_get_height (image))
    return TRUE;
  Area pixel = {(guint) point[0], (guint) point[1], 1, 1};
  if (!fetch_band (frame, image, pixel.y, 1, &band, error))
    return FALSE;
  json_builder_begin_object (json_builder_set_member_name (request->reply, "probe"));
  add_json_integer (request->reply, "x", pixel.x);
  add_json_integer (request->reply, "y", pixel.y);
  add_json_string (request->reply, "channels", get_channel_letters (&band));
  add_values (request->reply, "values", &band, pixel);
  json_builder_end_object (request->reply);
  return TRUE;
}

/* With where three of the image's outer corners lie in the frame, for drawing region= on it. */
static void
describe_image (JsonBuilder *json, GgFrame *frame, GgImage *image)
{
  double width = gg_image_get_width (image), height = gg_image_get_height (image);
  double corners[] = {0, 0, width, 0, 0, height}, window[2];

  for (double *corner = corners; corner < corners + G_N_ELEMENTS (corners); corner += 2) {
    gg_image_map_to_sensor (image, corner[0] - 0.5, corner[1] - 0.5, &corner[0], &corner[1]);
    corner[0] += 0.5;
    corner[1] += 0.5;
  }
  gg_image_get_window (image, &window[0], &window[1]);
  add_json_number (json, "width", width);
  add_json_number (json, "height", height);
  add_json_integer (json, "frame_id", (gint64) gg_frame_get_id (frame));
  add_json_string (json, "format", gg_format_get_name (gg_frame_get_format (frame)));
  add_numbers (json, "corners", corners, G_N_ELEMENTS (corners));
  add_numbers (json, "window", window, G_N_ELEMENTS (window));
}

static GBytes *
encode_jpeg (const GgPicture *rgb, GError **error)
{
  char *bytes = NULL;
  gsize size = 0;
  FILE *file = open_memstream (&bytes, &size);
  gboolean ok = file != NULL ? gg_jpeg_write_preview (file, rgb, error)
                             : gg_fail (error, GG_ERROR_NO_MEMORY, "No memory for a picture");

  if (file != NULL)
    (void) fclose (file);
  g_autoptr (GBytes) encoded = g_bytes_new_take (bytes, size);
  return ok ? g_steal_pointer (&encoded) : NULL;
}

/* A few rows at a time, which stay in the cache and need no fresh memory. */
static gboolean
paint_area (GgFrame *frame, GgImage *image, Area area, guint step, GgPicture *rgb, GError **error)
{
  gsize row_bytes = gg_image_get_size_bytes (image) / gg_image_get_height (image);
  guint n_rows = (guint) MAX (BAND_BYTES / row_bytes / step, 1);

  for (guint row = 0; row < rgb->height; row += n_rows) {
    g_auto (Band) band = {0};
    GgPicture part = *rgb;

    part.data = (guint8 *) rgb->data + row * gg_picture_get_row_bytes (rgb);
    part.height = MIN (n_rows, rgb->height - row);
    if (!fetch_band (frame, image, area.y + row * step, (part.height - 1) * step + 1, &band, error))
      return FALSE;
    paint_band (&band, area.x, band.first_row, step, &part);
  }
  return TRUE;
}

/* Of `area` of the image, with as many of its pixels as a picture may have. */
static gboolean
add_pixels (Request *request, GgFrame *frame, GgImage *image, Area area, GError **error)
{
  gsize n_pixels = (gsize) area.width * area.height;
  guint step = (guint) ceil (
      MAX (sqrt ((double) n_pixels / MAX_PICTURE_PIXELS), MAX (area.width, area.height) / 16384.0));
  g_autoptr (GgPicture) rgb = gg_picture_new (
      (area.width + step - 1) / step, (area.height + step - 1) / step, 3, GG_SAMPLE_U8, error);
  gboolean is_exact = n_pixels <= MAX_EXACT_PIXELS && step == 1;
  g_auto (Band) band = {0};

  if (rgb == NULL || !paint_area (frame, image, area, step, rgb, error) ||
      (n_pixels <= MAX_LISTED_PIXELS &&
       !fetch_band (frame, image, area.y, area.height, &band, error)))
    return FALSE;
  if (get_flag_argument (request, "clipping"))
    mark_clipping (rgb);
  if (n_pixels <= MAX_LISTED_PIXELS)
    add_values (request->reply, "values", &band, area);
  add_json_string (request->reply, "encoding", is_exact ? "rgb" : "jpeg");
  request->payload =
      is_exact ? g_bytes_new (rgb->data, gg_picture_get_bytes (rgb)) : encode_jpeg (rgb, error);
  return request->payload != NULL;
}

gboolean
answer_with_picture (Request *request, GgFrame *frame, const char *name, GError **error)
{
  g_autofree char *preview_name = make_preview_name (name);
  GgImage *image = gg_frame_get_image (frame, name),
          *preview = gg_frame_get_image (frame, preview_name);

  if (image != NULL && gg_image_get_output (image) == GG_OUTPUT_RAW)
    image = preview;
  /* The page asks again. */
  if (image == NULL || gg_image_get_height (image) == 0)
    return TRUE;

  Area area = read_area (request, image);
  gboolean is_scaled = (gsize) area.width * area.height > MAX_PICTURE_PIXELS && preview != NULL &&
                       preview != image &&
                       gg_pipeline_has_key (gg_image_get_pipeline (preview), "resize") &&
                       gg_image_get_height (preview) > 0;
  if (is_scaled)
    area = (Area){0, 0, gg_image_get_width (image), gg_image_get_height (image)};
  describe_image (request->reply, frame, image);
  add_numbers (request->reply, "area", (double[]){area.x, area.y, area.width, area.height}, 4);
  add_json_boolean (request->reply, "scaled", is_scaled);
  if (preview != NULL)
    add_json_statistics (request->reply, preview);
  return add_probe (request, frame, image, error) &&
         (is_scaled ? add_pixels (
                          request, frame, preview,
                          (Area){0, 0, gg_image_get_width (preview), gg_image_get_height (preview)},
                          error)
                    : add_pixels (request, frame, image, area, error));
}
