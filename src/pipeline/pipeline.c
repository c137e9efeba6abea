#include "pipeline/pipeline.h"

#include "base/error.h"
#include "base/text.h"
#include "image/file.h"
#include "image/layout.h"
#include "pipeline/calibration-file.h"
#include "pipeline/words.h"

#include <math.h>
#include <string.h>

/* Keeps every product of a setting and a sample far inside a float's range. */
#define MAX_NUMBER 1e9
#define MIN_DIVISOR 1e-9

typedef enum {
  KEYWORD,
  SWITCH,
  NUMBERS,
  SIZE,
  REGION,
  TILES,
  PICTURE,
  CALIBRATION,
  CUBE,
  STAGE
} Syntax;

typedef struct {
  const char *name;
  Syntax syntax;
  guint counts; /* bit n is set if n numbers will do */
  const char *const *keywords;
  const char *expected;
} Key;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COUNT(n) (1u << (n))

static const Key keys[GG_N_KEYS] = {
    [GG_KEY_PATTERN] = {"pattern", KEYWORD, 0, WORDS ("rggb", "grbg", "gbrg", "bggr"), NULL},
    [GG_KEY_RANGE] = {"range", KEYWORD, 0, WORDS ("full", "limited"), NULL},
    [GG_KEY_BYTESWAP] = {"byteswap", SWITCH, 0, NULL, "on or off"},
    [GG_KEY_AVERAGE] = {"average", NUMBERS, COUNT (1), NULL,
                        "a whole number of frames from 2 to " G_STRINGIFY (GG_MAX_AVERAGED_FRAMES)},
    [GG_KEY_OVERLAP] = {"overlap", NUMBERS, COUNT (1), NULL, "a whole number of rows, 1 or more"},
    [GG_KEY_BLACK] = {"black", NUMBERS, COUNT (1), NULL, "one number, 0 or more"},
    [GG_KEY_PEDESTAL] = {"pedestal", NUMBERS, COUNT (1), NULL, "one number, 0 or more"},
    [GG_KEY_DARK] = {"dark", PICTURE, 0, NULL, "an image file"},
    [GG_KEY_FLAT] = {"flat", PICTURE, 0, NULL, "an image file"},
    [GG_KEY_DEFECTS] = {"defects", PICTURE, 0, NULL, "an image file"},
    [GG_KEY_STATS] = {"stats", SWITCH, 0, NULL, "on or off"},
    [GG_KEY_REGION] = {"region", REGION, 0, NULL, "WxH+X+Y, such as 640x480+100+50"},
    [GG_KEY_BALANCE] = {"balance", NUMBERS, COUNT (3), WORDS ("auto", "once"),
                        "auto, once or three gains R,G,B, each 0 or more"},
    [GG_KEY_DENOISE] = {"denoise", NUMBERS, COUNT (1), NULL,
                        "the noise's standard deviation in counts, above 0"},
    [GG_KEY_POLAR] = {"polar", KEYWORD, 0, WORDS ("intensity", "dolp", "aolp", "stokes", "angles"),
                      NULL},
    [GG_KEY_DEMOSAIC] = {"demosaic", KEYWORD, 0,
                         WORDS ("malvar", "bilinear", "best", "neural", "bin2", "none"), NULL},
    [GG_KEY_MATRIX] = {"matrix", NUMBERS, COUNT (9), NULL, "nine numbers, row by row"},
    [GG_KEY_SHARPEN] = {"sharpen", NUMBERS, COUNT (1), NULL, "one number from 0 to 10"},
    [GG_KEY_UNDISTORT] =
        {"undistort", NUMBERS, COUNT (8) | COUNT (9) | COUNT (12), NULL,
         "fx,fy,cx,cy,k1,k2,p1,p2,k3 with fx and fy above 0, and perhaps k4,k5,k6"},
    [GG_KEY_FISHEYE] = {"fisheye", NUMBERS, COUNT (8), NULL,
                        "fx,fy,cx,cy,k1,k2,k3,k4 with fx and fy above 0"},
    [GG_KEY_CALIBRATION] = {"calibration", CALIBRATION, 0, NULL, "a YAML file"},
    [GG_KEY_LENS] = {"lens", KEYWORD, 0, WORDS ("frame", "sensor"), NULL},
    [GG_KEY_REMAP] = {"remap", PICTURE, 0, NULL, "a .npy file"},
    [GG_KEY_CROP] = {"crop", REGION, 0, NULL, "WxH+X+Y, such as 640x480+100+50"},
    [GG_KEY_TILES] = {"tiles", TILES, 0, NULL, "WxH or WxH+OVERLAP, such as 640x640+64"},
    [GG_KEY_FLIP] = {"flip", KEYWORD, 0, WORDS ("h", "v", "hv"), NULL},
    [GG_KEY_ROTATE] = {"rotate", KEYWORD, 0, WORDS ("90", "180", "270"), NULL},
    [GG_KEY_RESIZE] = {"resize", SIZE, 0, NULL, "WxH, such as 640x480"},
    [GG_KEY_FIT] = {"fit", KEYWORD, 0, WORDS ("stretch", "letterbox"), NULL},
    [GG_KEY_FILL] = {"fill", NUMBERS, COUNT (1), NULL, "one number"},
    [GG_KEY_WINDOW] = {"window", NUMBERS, COUNT (2), WORDS ("auto"),
                       "auto, or LO,HI with LO below HI"},
    [GG_KEY_GAMMA] = {"gamma", NUMBERS, COUNT (1), WORDS ("srgb"),
                      "srgb or one number from 0.01 to 100"},
    [GG_KEY_LUT] = {"lut", CUBE, 0, NULL, "a .cube file"},
    [GG_KEY_MEAN] = {"mean", NUMBERS, COUNT (1) | COUNT (3), NULL, "one number or three"},
    [GG_KEY_STD] = {"std", NUMBERS, COUNT (1) | COUNT (3), NULL, "one number or three, above 0"},
    [GG_KEY_CHANNELS] = {"channels", KEYWORD, 0, WORDS ("rgb", "bgr"), NULL},
    [GG_KEY_OUTPUT] = {"output", KEYWORD, 0,
                       WORDS ("raw", "samples", "mono8", "mono16", "mono32f", "rgb8", "bgr8",
                              "rgba8", "rgb16", "nv12", "chw16f", "chw32f"),
                       NULL},
    [GG_KEY_STAGE] = {"stage", STAGE, 0, NULL, NULL},
};

const char *
gg_key_get_name (GgKey key)
{
  return keys[key].name;
}

const char *
gg_output_get_name (GgOutput output)
{
  return keys[GG_KEY_OUTPUT].keywords[output];
}

static gboolean
read_numbers (const Key *key, GgSetting *setting)
{
  g_auto (GStrv) parts = g_strsplit_set (setting->text, ", \t\r\n", 0);
  guint n_commas = 0;

  for (const char *at = setting->text; *at != '\0'; at++)
    n_commas += *at == ',';
  for (char **part = parts; *part != NULL; part++) {
    double *number = &setting->numbers[setting->n_numbers];
    if (**part == '\0')
      continue;
    if (setting->n_numbers == G_N_ELEMENTS (setting->numbers) ||
        !gg_text_to_double (*part, number) || fabs (*number) > MAX_NUMBER)
      return FALSE;
    setting->n_numbers++;
  }
  return n_commas < setting->n_numbers && (key->counts & COUNT (setting->n_numbers)) != 0;
}

static gboolean
are_numbers_sensible (GgKey key, const GgSetting *setting)
{
  const double *n = setting->numbers;
  double least = n[0];

  for (guint i = 1; i < setting->n_numbers; i++)
    least = MIN (least, n[i]);
  switch (key) {
  case GG_KEY_BLACK:
  case GG_KEY_PEDESTAL:
  case GG_KEY_BALANCE:
    return least >= 0;
  case GG_KEY_AVERAGE:
    return n[0] == floor (n[0]) && n[0] >= 2 && n[0] <= GG_MAX_AVERAGED_FRAMES;
  case GG_KEY_OVERLAP:
    return n[0] == floor (n[0]) && n[0] >= 1;
  case GG_KEY_SHARPEN:
    return n[0] >= 0 && n[0] <= 10;
  case GG_KEY_DENOISE:
  case GG_KEY_STD:
    return least >= MIN_DIVISOR;
  case GG_KEY_GAMMA:
    return n[0] >= 0.01 && n[0] <= 100;
  case GG_KEY_WINDOW:
    return n[1] - n[0] >= MIN_DIVISOR;
  case GG_KEY_UNDISTORT:
  case GG_KEY_FISHEYE:
    return MIN (n[0], n[1]) >= MIN_DIVISOR;
  default:
    return TRUE;
  }
}

static gboolean
read_region (const Key *key, GgSetting *setting)
{
  g_auto (GStrv) parts = g_strsplit (setting->text, "+", 0);
  guint n_parts = g_strv_length (parts), width = 0, height = 0;
  guint most_parts = key->syntax == REGION ? 3 : key->syntax == TILES ? 2 : 1;

  if ((n_parts != 1 && n_parts != most_parts) || !gg_text_to_size (parts[0], &width, &height))
    return FALSE;
  setting->numbers[0] = width;
  setting->numbers[1] = height;
  for (guint i = 1; i < n_parts; i++) {
    guint64 offset = 0;
    if (!g_ascii_string_to_unsigned (parts[i], 10, 0, G_MAXUINT, &offset, NULL))
      return FALSE;
    setting->numbers[1 + i] = (double) offset;
  }
  setting->n_numbers = 4;
  return TRUE;
}

static gboolean
read_value (GgKey id, GgSetting *setting)
{
  const Key *key = &keys[id];
  int keyword = key->keywords != NULL ? gg_text_find (setting->text, key->keywords) : -1;

  setting->is_given = TRUE;
  setting->keyword = MAX (keyword, 0);
  switch (key->syntax) {
  case KEYWORD:
    return keyword >= 0;
  case SWITCH:
    return gg_text_to_boolean (setting->text, &setting->is_given);
  case NUMBERS:
    return keyword >= 0 || (read_numbers (key, setting) && are_numbers_sensible (id, setting));
  case PICTURE:
  case CALIBRATION:
  case CUBE:
    return setting->text[0] != '\0';
  default:
    return read_region (key, setting);
  }
}

static gboolean
refuse_value (const Key *key, const char *value, GError **error)
{
  g_autofree char *choices =
      key->syntax == KEYWORD ? g_strjoinv (", ", (char **) key->keywords) : NULL;

  return gg_fail (error, GG_ERROR_INVALID, "Bad pipeline value %s=%s: expected %s%s%s", key->name,
                  value, choices != NULL ? "one of " : "",
                  choices != NULL ? choices : key->expected,
                  key->syntax == NUMBERS ? " (numbers are finite, at most 1e9, with a decimal "
                                           "point, and separated by commas)"
                                         : "");
}

static int
find_key (const char *name, GError **error)
{
  const char *names[GG_N_KEYS + 1] = {NULL};

  for (int i = 0; i < GG_N_KEYS; i++)
    names[i] = keys[i].name;
  int id = gg_text_find (name, names);
  if (id < 0)
    gg_set_error (error, GG_ERROR_INVALID, "Unknown pipeline key \"%s\"; did you mean \"%s\"?",
                  name, gg_text_nearest (name, names));
  return id;
}

static gboolean
add_stage (GgPipeline *pipeline, const char *text, GError **error)
{
  if (pipeline->n_stages == GG_MAX_STAGES)
    return gg_fail (error, GG_ERROR_LIMIT, "A pipeline has at most %d stages", GG_MAX_STAGES);

  GgStageKind *kind = gg_stage_kind_find (text, error);
  if (kind != NULL)
    pipeline->stages[pipeline->n_stages++] = kind;
  return kind != NULL;
}

static gboolean
read_word (GgPipeline *pipeline, const char *word, GError **error)
{
  const char *equals = strchr (word, '=');
  if (equals == NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "\"%s\" in the pipeline is not key=value; write lists with commas, and quote "
                    "a file name that has spaces",
                    word);

  g_autofree char *name = g_strndup (word, (gsize) (equals - word));
  int id = find_key (name, error);
  if (id < 0)
    return FALSE;

  const Key *key = &keys[id];
  GgSetting *setting = &pipeline->settings[id];
  if (key->syntax == STAGE)
    return add_stage (pipeline, equals + 1, error);
  if (setting->text != NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "The pipeline key \"%s\" is repeated, as %s and %s; give it once", key->name,
                    setting->text, equals + 1);
  setting->text = g_strdup (equals + 1);
  if (!read_value ((GgKey) id, setting))
    return refuse_value (key, setting->text, error);

  if (key->syntax == SIZE || key->syntax == REGION || key->syntax == TILES)
    return gg_check_image_size (key->name, (guint64) setting->numbers[0],
                                (guint64) setting->numbers[1], 8, error);
  if ((key->syntax == PICTURE &&
       (setting->picture = gg_file_read (setting->text, error)) == NULL) ||
      (key->syntax == CALIBRATION &&
       !gg_calibration_file_read (setting->text, &pipeline->camera_model, error)) ||
      (key->syntax == CUBE && !gg_cube_file_read (setting->text, &pipeline->cube, error))) {
    gg_prefix_error (error, "%s: ", key->name);
    return FALSE;
  }
  return TRUE;
}

GgPipeline *
gg_pipeline_parse (const char *text, GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_auto (GStrv) words = gg_pipeline_split (text, error);
  if (words == NULL)
    return NULL;

  g_autoptr (GgPipeline) pipeline = g_atomic_rc_box_new0 (GgPipeline);
  pipeline->text = g_strdup (text);
  for (char **word = words; *word != NULL; word++)
    if (!read_word (pipeline, *word, error))
      return NULL;
  return g_steal_pointer (&pipeline);
}

char *
gg_pipeline_join (const char *earlier, const char *later, GError **error)
{
  g_return_val_if_fail (earlier != NULL && later != NULL, NULL);
  g_auto (GStrv) firsts = gg_pipeline_split (earlier, error);
  g_auto (GStrv) seconds = firsts != NULL ? gg_pipeline_split (later, error) : NULL;

  if (seconds == NULL)
    return NULL;
  GString *text = g_string_new ("");
  for (char **word = firsts; *word != NULL; word++) {
    g_autofree char *key = g_strndup (*word, strcspn (*word, "="));
    if (gg_word_get_value (*word, "stage") != NULL || gg_words_find (seconds, key) == NULL)
      gg_words_append (text, *word);
  }
  g_string_append_printf (text, "%s%s", text->len > 0 && later[0] != '\0' ? " " : "", later);
  return g_string_free (text, FALSE);
}

GgPipeline *
gg_pipeline_ref (GgPipeline *pipeline)
{
  return g_atomic_rc_box_acquire (pipeline);
}

static void
clear_pipeline (gpointer data)
{
  GgPipeline *pipeline = data;

  for (int i = 0; i < GG_N_KEYS; i++) {
    g_free (pipeline->settings[i].text);
    g_clear_pointer (&pipeline->settings[i].picture, gg_picture_free);
  }
  for (guint i = 0; i < pipeline->n_stages; i++)
    gg_stage_kind_unref (pipeline->stages[i]);
  g_free (pipeline->cube.entries);
  g_free (pipeline->text);
}

void
gg_pipeline_unref (GgPipeline *pipeline)
{
  g_atomic_rc_box_release_full (pipeline, clear_pipeline);
}

const char *
gg_pipeline_get_text (GgPipeline *pipeline)
{
  return pipeline->text;
}

gboolean
gg_pipeline_has_key (GgPipeline *pipeline, const char *key)
{
  int id = find_key (key, NULL);
  return id == GG_KEY_STAGE ? pipeline->n_stages > 0
                            : id >= 0 && pipeline->settings[id].text != NULL;
}
