#include "camera/assignments.h"

#include "base/error.h"

#define MAX_ROUNDS 3
#define MAX_LISTED 40

static void
free_assignment (gpointer data)
{
  GgAssignment *assignment = data;

  g_free (assignment->name);
  g_free (assignment->value);
  g_clear_pointer (&assignment->selection, g_ptr_array_unref);
  g_free (assignment);
}

GPtrArray *
gg_assignments_new (void)
{
  return g_ptr_array_new_with_free_func (free_assignment);
}

GgAssignment *
gg_assignments_add (GPtrArray *assignments, guint line, const char *name, const char *value)
{
  GgAssignment *assignment = g_new (GgAssignment, 1);
  *assignment = (GgAssignment){line, g_strdup (name), g_strdup (value), NULL};
  g_ptr_array_add (assignments, assignment);
  return assignment;
}

/* An assignment with its whole selection spelt out, so that it can be made at any time. */
typedef struct {
  const GgAssignment *origin;
  ArvGcNode *node;
  GPtrArray *selection;
  char *key; /* the same for assignments that overwrite each other */
  GError *error;
} Step;

static void
clear_step (gpointer data)
{
  Step *step = data;
  g_clear_pointer (&step->selection, g_ptr_array_unref);
  g_clear_error (&step->error);
  g_free (step->key);
}

char *
gg_assignment_make_key (const char *name, const GPtrArray *selection)
{
  GString *key = g_string_new (name);

  for (guint i = 0; selection != NULL && i < selection->len; i++)
    g_string_append_printf (key, "/%s", ((GgAssignment *) selection->pdata[i])->value);
  return g_string_free (g_string_ascii_down (key), FALSE);
}

/* `selected` maps each selector to the value that it has been given so far. */
static void
resolve (const GgTree *tree, GHashTable *selected, gboolean wants_hint, Step *step)
{
  const GgAssignment *origin = step->origin;

  for (guint i = 0; origin->selection != NULL && i < origin->selection->len; i++) {
    const GgAssignment *choice = origin->selection->pdata[i];
    ArvGcNode *selector = gg_tree_look_up (tree, choice->name, &step->error);
    if (selector == NULL)
      return;
    g_hash_table_insert (selected, selector, g_strdup (choice->value));
  }
  /* Whether the camera implements it may depend on the selection, which is not made yet. */
  step->node = gg_tree_look_up (tree, origin->name, wants_hint ? &step->error : NULL);
  if (step->node == NULL) {
    if (!wants_hint)
      gg_set_error (&step->error, GG_ERROR_NOT_FOUND, "No feature %s", origin->name);
    return;
  }

  g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, step->node);
  step->selection = gg_assignments_new ();
  for (guint i = 0; i < selectors->len; i++) {
    ArvGcNode *selector = selectors->pdata[i];
    if (!g_hash_table_contains (selected, selector))
      g_hash_table_insert (selected, selector, gg_node_read (selector, NULL));
    const char *value = g_hash_table_lookup (selected, selector);
    if (value != NULL)
      gg_assignments_add (step->selection, 0, gg_node_get_name (selector), value);
  }
  step->key = gg_assignment_make_key (gg_node_get_name (step->node), step->selection);
  if (gg_node_is_selector (step->node) && origin->value != NULL)
    g_hash_table_insert (selected, step->node, g_strdup (origin->value));
}

/* A selection that cannot be made fails its step, which would otherwise hit another feature. */
static gboolean
make (const GgTree *tree, Step *step)
{
  const char *value = step->origin->value;

  g_clear_error (&step->error);
  for (guint i = 0; i < step->selection->len; i++) {
    const GgAssignment *choice = step->selection->pdata[i];
    ArvGcNode *selector = gg_tree_find (tree, choice->name, &step->error);
    if (selector == NULL || !gg_node_check (selector, choice->value, TRUE, &step->error) ||
        !gg_node_write (selector, choice->value, &step->error)) {
      gg_prefix_error (&step->error,
                       "Cannot reach %s under %s=%.40s: ", gg_node_get_name (step->node),
                       choice->name, choice->value);
      return FALSE;
    }
  }
  return gg_tree_find (tree, gg_node_get_name (step->node), &step->error) != NULL &&
         (step->origin->line == 0 || !gg_node_is_selector (step->node) ||
          gg_node_check (step->node, value, TRUE, &step->error)) &&
         gg_node_write (step->node, value, &step->error);
}

/* Keeps only the latest of each setting, so the history stays bounded. Of the commands, only one
 * that changes settings is worth repeating. */
static void
remember (GPtrArray *history, const Step *step)
{
  const char *name = gg_node_get_name (step->node);

  if (history == NULL || (step->origin->value == NULL && !g_str_equal (name, "UserSetLoad")))
    return;
  for (guint i = 0; i < history->len; i++) {
    const GgAssignment *old = history->pdata[i];
    g_autofree char *key =
        g_str_equal (old->name, name) ? gg_assignment_make_key (name, old->selection) : NULL;
    if (g_strcmp0 (key, step->key) == 0) {
      g_ptr_array_remove_index (history, i);
      break;
    }
  }
  gg_assignments_add (history, 0, name, step->origin->value)->selection =
      g_ptr_array_ref (step->selection);
}

/* The first round makes every step; later ones the failed steps that nothing overwrites. Returns
 * how many were made, and stops at a camera that is out of reach. */
static guint
run_round (const GgTree *tree, GArray *steps, GHashTable *last, gboolean is_first,
           GPtrArray *history, GError **error)
{
  guint n_made = 0;

  for (guint i = 0; i < steps->len; i++) {
    Step *step = &g_array_index (steps, Step, i);
    if (step->node == NULL ||
        (!is_first && (step->error == NULL || g_hash_table_lookup (last, step->key) != step)))
      continue;
    if (make (tree, step)) {
      remember (history, step);
      n_made++;
    } else if (step->error->code == GG_ERROR_CAMERA) {
      g_propagate_error (error, g_steal_pointer (&step->error));
      return 0;
    }
  }
  return n_made;
}

static gboolean
report (GArray *steps, GgLoadFlags flags, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  const Step *first = NULL;
  guint n_failed = 0, n_unknown = 0;

  for (guint i = 0; i < steps->len; i++) {
    const Step *step = &g_array_index (steps, Step, i);
    gboolean is_unknown = g_error_matches (step->error, GG_ERROR, GG_ERROR_NOT_FOUND);
    if (step->error == NULL || (is_unknown && (flags & GG_LOAD_SKIP_UNKNOWN)))
      continue;
    first = first != NULL ? first : step;
    n_unknown += (guint) is_unknown;
    if (n_failed++ < MAX_LISTED && step->origin->line > 0)
      g_string_append_printf (list, "\n  line %u: %.300s", step->origin->line,
                              step->error->message);
    else if (n_failed <= MAX_LISTED)
      g_string_append_printf (list, "%s%s", n_failed > 1 ? "; " : "", step->error->message);
  }
  if (first == NULL)
    return TRUE;
  if (first->origin->line == 0)
    return gg_fail (error, first->error->code, "%s", list->str);
  if (n_failed > MAX_LISTED)
    g_string_append_printf (list, "\n  and %u more", n_failed - MAX_LISTED);
  return gg_fail (error, n_unknown == n_failed ? GG_ERROR_NOT_FOUND : GG_ERROR_INVALID,
                  "%u of %u settings failed%s; the others were applied:%s", n_failed, steps->len,
                  n_unknown > 0 ? " (what this camera lacks can be skipped as unknown)" : "",
                  list->str);
}

gboolean
gg_assignments_apply (const GPtrArray *assignments, const GgTree *tree, GgLoadFlags flags,
                      GPtrArray *history, GError **error)
{
  g_autoptr (GArray) steps = g_array_sized_new (FALSE, TRUE, sizeof (Step), assignments->len);
  g_autoptr (GHashTable) selected = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) last = g_hash_table_new (g_str_hash, g_str_equal);
  GError *unreachable = NULL;
  guint n_unknown = 0;

  g_array_set_clear_func (steps, clear_step);
  g_array_set_size (steps, assignments->len);
  for (guint i = 0; i < assignments->len; i++) {
    Step *step = &g_array_index (steps, Step, i);
    step->origin = assignments->pdata[i];
    resolve (tree, selected, n_unknown < MAX_LISTED, step);
    if (step->node != NULL)
      g_hash_table_insert (last, step->key, step);
    else
      n_unknown++;
  }

  guint n_rounds = 0;
  while (run_round (tree, steps, last, n_rounds == 0, history, &unreachable) > 0 &&
         ++n_rounds < MAX_ROUNDS && assignments->len > 1)
    ;
  if (unreachable != NULL) {
    g_propagate_error (error, unreachable);
    return FALSE;
  }

  /* A retry may have moved selectors away from where the assignments leave them. */
  GHashTableIter iter;
  gpointer selector = NULL, value = NULL;
  g_hash_table_iter_init (&iter, selected);
  while (n_rounds > 1 && g_hash_table_iter_next (&iter, &selector, &value))
    if (value != NULL)
      gg_node_write (selector, value, NULL);
  return report (steps, flags, error);
}
