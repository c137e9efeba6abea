#include "pipeline/calibration-file.h"

#include "base/error.h"
#include "base/text-file.h"
#include "base/text.h"
#include "image/layout.h"
#include "pipeline/words.h"
#include "pipeline/yaml-entries.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COUNT(n) (1u << (n))

typedef struct {
  const char *what;
  const char *const *names; /* as yaml-entries.h spells them, the preferred one first */
  guint counts;             /* bit n is set if n numbers will do */
  const char *expected;
} Field;

static const Field camera_matrix = {
    "camera matrix", NAMES ("cameramatrix", "k", "m", "mtx", "intrinsicmatrix"), COUNT (9), "9"};
static const Field distortion = {
    "distortion coefficients",
    NAMES ("distortioncoefficients", "distcoeffs", "distcoeff", "distcoefs", "distortioncoeffs",
           "d", "dist", "distortion"),
    COUNT (0) | COUNT (4) | COUNT (5) | COUNT (8) | COUNT (12) | COUNT (14), "4, 5, 8, 12 or 14"};
static const Field rectification = {"rectification matrix", NAMES ("rectificationmatrix", "r"),
                                    COUNT (9), "9"};
static const Field projection = {"projection matrix",
                                 NAMES ("projectionmatrix", "p", "newcameramatrix"),
                                 COUNT (9) | COUNT (12), "9 or 12"};

typedef struct {
  GHashTable *entries;
  /* How keys end, such as "1" or "left" for the first of a stereo pair. */
  const char *const *endings;
} Reader;

static const char *const *const side_endings[] = {NAMES (""), NAMES ("1", "left", "l"),
                                                  NAMES ("2", "right", "r")};

static const GgYamlEntry *
find (const Reader *reader, const char *const *names)
{
  for (; *names != NULL; names++)
    for (const char *const *ending = reader->endings; *ending != NULL; ending++) {
      g_autofree char *name = g_strconcat (*names, *ending, NULL);
      const GgYamlEntry *entry = g_hash_table_lookup (reader->entries, name);
      if (entry != NULL)
        return entry;
    }
  return NULL;
}

/* Of an entry that a stereo pair shares; NULL if there is none. */
static const char *
find_text (const Reader *reader, const char *const *names, guint index)
{
  const GgYamlEntry *entry = find (&(Reader){reader->entries, side_endings[0]}, names);
  return entry != NULL ? entry->values[index] : NULL;
}

/* Leaves `numbers` alone, and `count` 0, if the file lacks a field that is not required. */
static gboolean
read_field (const Reader *reader, const Field *field, gboolean is_required, double *numbers,
            guint *count, GError **error)
{
  const GgYamlEntry *entry = find (reader, field->names);

  *count = entry != NULL ? entry->n_values : 0;
  if (entry == NULL)
    return !is_required ||
           gg_fail (error, GG_ERROR_INVALID,
                    "it has no %s; expected camera_matrix and distortion_coefficients, or K and D, "
                    "or for a stereo pair M1, D1, M2 and D2",
                    field->what);
  if (entry->is_repeated)
    return gg_fail (error, GG_ERROR_INVALID, "line %zu gives %s again, with other numbers",
                    entry->line, entry->key);
  if (*count > GG_MAX_ENTRY_VALUES || (field->counts & COUNT (*count)) == 0)
    return gg_fail (error, GG_ERROR_INVALID, "%s on line %zu has %u values, and needs %s numbers",
                    entry->key, entry->line, *count, field->expected);
  for (guint i = 0; i < *count; i++)
    if (!gg_text_to_double (entry->values[i], &numbers[i]))
      return gg_fail (error, GG_ERROR_INVALID, "%s on line %zu holds \"%.40s\", which is no number",
                      entry->key, entry->line, entry->values[i]);
  return TRUE;
}

static gboolean
choose_side (Reader *reader, const char *side, GError **error)
{
  int index = side[0] == '\0' ? 0 : strchr ("lL1", side[1]) != NULL ? 1 : 2;
  gboolean is_pair =
      find (&(Reader){reader->entries, side_endings[2]}, camera_matrix.names) != NULL;

  reader->endings = side_endings[index];
  if (is_pair && index == 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "it holds a stereo pair; add #left or #right to its name");
  if (!is_pair && index != 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "it holds no stereo pair (M1, D1, M2 and D2); leave %s out, or if the pair is "
                    "in two files, join them into one",
                    side);
  return TRUE;
}

static gboolean
read_size (const Reader *reader, GgCameraModel *model, GError **error)
{
  const char *const *const names[] = {NAMES ("imagewidth", "width"),
                                      NAMES ("imageheight", "height")};
  guint *sides[] = {&model->width, &model->height};

  for (guint axis = 0; axis < 2; axis++) {
    const char *text = find_text (reader, names[axis], 0);
    double side = 0;

    if (text == NULL)
      text = find_text (reader, NAMES ("imagesize"), axis);
    if (text != NULL && (!gg_text_to_double (text, &side) || side < 0 || side > GG_MAX_SIDE))
      return gg_fail (error, GG_ERROR_INVALID, "\"%.40s\" is no image size", text);
    *sides[axis] = (guint) side;
  }
  return TRUE;
}

static gboolean
read_distortion (const Reader *reader, GgCameraModel *model, GError **error)
{
  const char *name = find_text (reader, NAMES ("distortionmodel"), 0);
  const char *flag = find_text (reader, NAMES ("fisheyemodel"), 0);
  int kind = gg_text_find (name != NULL ? name : "", NAMES ("equidistant", "fisheye", "",
                                                            "plumb_bob", "rational_polynomial"));
  guint count = 0;

  if (kind < 0)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "its distortion_model is \"%.40s\", not plumb_bob, rational_polynomial or "
                    "equidistant",
                    name);
  if (flag != NULL && !gg_text_to_boolean (flag, &model->is_fisheye))
    return gg_fail (error, GG_ERROR_INVALID, "its fisheye_model is \"%.40s\", not 0 or 1", flag);
  model->is_fisheye |= kind < 2;
  if (!read_field (reader, &distortion, TRUE, model->coefficients, &count, error))
    return FALSE;
  /* OpenCV leaves its plain model unnamed, but ROS never does. */
  if (count == 4 && flag == NULL && kind == 2 &&
      g_hash_table_contains (reader->entries, "projectionmatrix"))
    return gg_fail (error, GG_ERROR_INVALID,
                    "its 4 coefficients may be a fisheye's; add distortion_model: equidistant or "
                    "plumb_bob");
  for (guint i = 4; model->is_fisheye && i < count; i++)
    if (model->coefficients[i] != 0)
      return gg_fail (error, GG_ERROR_INVALID, "it has %u coefficients, but a fisheye has 4",
                      count);
  return TRUE;
}

static gboolean
is_camera_matrix (const double *m)
{
  return m[0] > 0 && m[4] > 0 && m[3] == 0 && m[6] == 0 && m[7] == 0 && m[8] == 1;
}

static gboolean
read_matrices (const Reader *reader, GgCameraModel *model, GError **error)
{
  double camera[9] = {0}, rotation[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, projected[12] = {0};
  guint n_camera = 0, n_rotation = 0, n_projected = 0;
  gboolean has_pose = find_text (reader, NAMES ("t"), 0) != NULL;
  gboolean is_pair = reader->endings != side_endings[0];

  if (!read_field (reader, &camera_matrix, TRUE, camera, &n_camera, error) ||
      !read_distortion (reader, model, error) ||
      !read_field (reader, &projection, FALSE, projected, &n_projected, error) ||
      /* Beside a T, a lone R is the camera's pose. */
      ((is_pair || n_projected > 0 || !has_pose) &&
       !read_field (reader, &rectification, FALSE, rotation, &n_rotation, error)))
    return FALSE;
  if (!is_camera_matrix (camera))
    return gg_fail (error, GG_ERROR_INVALID,
                    "its camera matrix is not fx, 0, cx, 0, fy, cy, 0, 0, 1 with fx and fy above "
                    "0; it may be transposed, or the camera not calibrated");
  if (is_pair && (has_pose || n_rotation + n_projected > 0) && MIN (n_rotation, n_projected) == 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "it lacks the rectification; add R1, P1, R2 and P2 from stereoRectify");

  /* The fourth column holds the baseline, which moves no pixel. */
  for (guint i = 0; i < 9; i++)
    projected[i] = n_projected == 0 ? camera[i] : projected[i / 3 * (n_projected / 3) + i % 3];
  return gg_camera_model_set_matrices (model, camera, rotation, projected) ||
         gg_fail (error, GG_ERROR_INVALID, "its rectification or projection matrix is singular");
}

static gboolean
read_model (char *text, const char *side, GgCameraModel *model, GError **error)
{
  if (text[strspn (text, " \t\r\n")] == '<')
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "it is XML; have OpenCV save it as a .yml file");

  g_autoptr (GHashTable) entries = gg_yaml_read_entries (text, error);
  Reader reader = {entries, NULL};
  return entries != NULL && choose_side (&reader, side, error) &&
         read_size (&reader, model, error) && read_matrices (&reader, model, error);
}

gboolean
gg_calibration_file_read (const char *value, GgCameraModel *model, GError **error)
{
  g_autofree char *path = g_strndup (value, gg_calibration_measure_path (value));
  g_autofree char *text = gg_text_file_read (path, "a calibration file", error);

  *model = (GgCameraModel){0};
  if (text == NULL)
    return FALSE;
  if (read_model (text, value + strlen (path), model, error))
    return TRUE;
  gg_prefix_error (error, "Cannot use %s: ", path);
  return FALSE;
}
