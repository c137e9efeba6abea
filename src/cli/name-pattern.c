#include "cli/name-pattern.h"

#include "base/text.h"
#include "image/file.h"

#include <errno.h>
#include <string.h>

#define MAX_CAMERA_NAME 48

typedef enum {
  ID,
  TIME,
  CAMERA,
  NUMBER,
  LITERAL
} Piece;

/* The user's text never serves as a format. */
struct NamePattern {
  char *text, *camera;
  guint pieces; /* a bit for each kind that it has */
  gboolean has_piece_in_folder;
  gboolean has_id;
  guint64 last_id, n_restarts;
  gint64 last_utc_us;
};

/* Moves `*at` past the piece. A percent sign that begins none stays where it is. */
static Piece
read_piece (const char **at, int *n_digits)
{
  static const char *const names[] = {[ID] = "{id}", [TIME] = "{time}", [CAMERA] = "{camera}"};
  gsize length = strspn (*at + 1, "0123456789");

  for (Piece piece = ID; piece <= CAMERA; piece++)
    if (g_ascii_strncasecmp (*at, names[piece], strlen (names[piece])) == 0) {
      *at += strlen (names[piece]);
      return piece;
    }
  if (**at == '%' && (*at)[1 + length] == 'd' && length <= 3) {
    *n_digits = (int) MIN (g_ascii_strtoull (*at + 1, NULL, 10), 20);
    *at += 2 + length;
    return NUMBER;
  }
  *at += **at != '%' ? 1 : (*at)[1] == '%' ? 2 : 0;
  return LITERAL;
}

NamePattern *
name_pattern_new (const char *text, const NamedCamera *camera, GError **error)
{
  NamePattern pattern = {0};
  const char *file = text;
  int n_digits = 0;

  for (const char *at = text; *at != '\0'; at++)
    file = G_IS_DIR_SEPARATOR (*at) ? at + 1 : file;
  for (const char *at = text, *before = at; *at != '\0'; before = at) {
    Piece piece = read_piece (&at, &n_digits);

    if (at == before || (piece == NUMBER && (pattern.pieces & 1u << NUMBER) != 0)) {
      gg_set_error (
          error, GG_ERROR_INVALID,
          "%s: a name takes one %%d or %%04d for the frame's number, and %%%% for a percent sign",
          text);
      return NULL;
    }
    pattern.pieces |= 1u << piece;
    pattern.has_piece_in_folder |= piece != LITERAL && before < file;
  }
  pattern.camera = g_strdup (camera->name);
  pattern.text =
      camera->index < 0 || (pattern.pieces & 1u << CAMERA) != 0
          ? g_strdup (text)
          : g_strdup_printf ("%.*scamera%d-%s", (int) (file - text), text, camera->index, file);
  return g_memdup2 (&pattern, sizeof pattern);
}

void
name_pattern_free (NamePattern *pattern)
{
  g_free (pattern->text);
  g_free (pattern->camera);
  g_free (pattern);
}

gboolean
name_pattern_varies (const NamePattern *pattern)
{
  return (pattern->pieces & (1u << ID | 1u << TIME | 1u << NUMBER)) != 0;
}

static char *
fill (const NamePattern *pattern, guint64 number, guint64 id, gint64 utc_ns)
{
  g_autofree char *time = gg_text_from_utc_ns (utc_ns, TRUE);
  GString *path = g_string_new (NULL);
  int n_digits = 0;

  for (const char *at = pattern->text; *at != '\0';)
    switch (read_piece (&at, &n_digits)) {
    case ID:
      g_string_append_printf (path, "%" G_GUINT64_FORMAT, id);
      if (pattern->n_restarts > 0)
        g_string_append_printf (path, "_%" G_GUINT64_FORMAT, pattern->n_restarts);
      break;
    case TIME:
      g_string_append (path, time);
      break;
    case CAMERA:
      g_string_append (path, pattern->camera);
      break;
    case NUMBER:
      g_string_append_printf (path, "%0*" G_GUINT64_FORMAT, n_digits, number);
      break;
    default:
      g_string_append_c (path, at[-1]);
    }
  return g_string_free (path, FALSE);
}

gboolean
name_pattern_check_place (const NamePattern *pattern, GError **error)
{
  g_autofree char *first = fill (pattern, 0, 0, 0);
  return pattern->has_piece_in_folder || gg_file_check_place (first, error);
}

char *
name_pattern_fill (NamePattern *pattern, GgFrame *frame, guint64 number)
{
  if (frame == NULL)
    return fill (pattern, number, 0, 0);

  /* Ids begin again when a camera does, and must not overwrite the earlier frames. */
  pattern->n_restarts += pattern->has_id && gg_frame_get_id (frame) <= pattern->last_id &&
                         (pattern->pieces & 1u << NUMBER) == 0;
  pattern->has_id = TRUE;
  pattern->last_id = gg_frame_get_id (frame);
  /* Likewise for frames within one microsecond, or a clock that is set back. */
  pattern->last_utc_us = MAX (gg_frame_get_utc_ns (frame) / 1000, pattern->last_utc_us + 1);
  return fill (pattern, number, pattern->last_id, 1000 * pattern->last_utc_us);
}

gboolean
name_pattern_make_folders (const NamePattern *pattern, const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return !pattern->has_piece_in_folder || g_mkdir_with_parents (folder, 0777) == 0 ||
         gg_fail (error, GG_ERROR_IO, "Cannot make the folder \"%s\": %s", folder,
                  g_strerror (errno));
}

/* Neither hidden, nor an option, nor a way out of the folder. */
static char *
make_safe (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *safe = g_string_new (NULL);

  for (const char *at = valid; *at != '\0' && safe->len < MAX_CAMERA_NAME;
       at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);
    gboolean is_inner =
        safe->len > 0 && g_ascii_isalnum (at[1]) && (character == '.' || character == '-');
    g_string_append_unichar (safe, g_unichar_isalnum (character) || is_inner ? character : '_');
  }
  return g_string_free (safe->len > 0 ? safe : g_string_append (safe, "camera"), FALSE);
}

GStrv
name_cameras (GArray *opened)
{
  guint count = opened->len;
  GStrv names = g_new0 (char *, count + 1);
  gboolean has_twins = FALSE;

  for (guint i = 0; i < count; i++) {
    const OpenSource *open = &g_array_index (opened, OpenSource, i);
    names[i] =
        make_safe (get_recording (open) != NULL ? gg_recording_get_source (get_recording (open))
                                                : gg_source_get_address (open->source));
    for (guint k = 0; k < i; k++)
      has_twins |= g_ascii_strcasecmp (names[i], names[k]) == 0;
  }
  for (guint i = 0; has_twins && i < count; i++) {
    g_autofree char *name = names[i];
    names[i] = g_strdup_printf ("%s-%u", name, i);
  }
  return names;
}
