/* How often a camera is asked for its registers, and that no answer outlives its question. */
#include "support/descriptions.h"

#include "genicam/node-map.h"

/* Each register holds a number below 256. */
typedef struct {
  guint8 values[4];
  guint n_reads[4];
  GgNodeMap *map;
} Camera;

#define THRICE(name, variable)                                                                     \
  "<IntSwissKnife Name='" name "'><pVariable Name='A'>" variable "</pVariable>"                    \
  "<pVariable Name='B'>" variable "</pVariable><pVariable Name='C'>" variable "</pVariable>"       \
  "<Formula>A+B+C</Formula></IntSwissKnife>"

/* clang-format off */
static const char description[] =
    "<RegisterDescription SchemaMajorVersion='1' SchemaMinorVersion='1'>"
    "<Category Name='Root'/><Port Name='Device'/>"
    REGISTER ("IntReg", "Plain", "0", "<pInvalidator>Missing</pInvalidator>")
    REGISTER ("IntReg", "Volatile", "4", "<Cachable>NoCache</Cachable>")
    "<StructReg><Address>8</Address><Length>4</Length><pPort>Device</pPort><Endianess>BigEndian</Endianess>"
    "<StructEntry Name='Field'><LSB>31</LSB><MSB>24</MSB></StructEntry></StructReg>"
    "<Integer Name='Selector'><Value>0</Value></Integer>"
    REGISTER ("IntReg", "Selected", "0", "<pIndex Offset='12'>Selector</pIndex>")
    THRICE ("Plains", "Plain") THRICE ("Volatiles", "Volatile") THRICE ("Fields", "Field")
    "<Integer Name='Guarded'><pIsImplemented>Plains</pIsImplemented><pIsAvailable>Plains</pIsAvailable>"
    "<pValue>Fields</pValue></Integer>"
    "</RegisterDescription>";
/* clang-format on */

static gboolean
read_register (gpointer owner, guint64 address, guint8 *bytes, gsize size)
{
  Camera *camera = owner;

  memset (bytes, 0, size);
  bytes[size - 1] = camera->values[address / 4];
  camera->n_reads[address / 4]++;
  return TRUE;
}

static void
open_camera (Camera *camera)
{
  static const GgPortOps ops = {read_register, NULL};

  *camera = (Camera){.values = {1, 2, 3, 4}};
  camera->map =
      gg_node_map_new (description, strlen (description), FALSE, &ops, camera, &test_error);
  OK (camera->map);
}

static ArvGcNode *
find (const Camera *camera, const char *name)
{
  return arv_gc_get_node (camera->map->genicam, name);
}

static void
require_value (const Camera *camera, const char *name, const char *wanted)
{
  g_autofree char *value = gg_node_read (find (camera, name), NULL);
  REQUIRE (g_strcmp0 (value, wanted) == 0, "%s is %s", name, value != NULL ? value : "not there");
}

START_TEST (a_question_reads_each_register_once_unless_that_is_forbidden)
{
  Camera camera;

  open_camera (&camera);
  require_value (&camera, "Guarded", "9");
  require_value (&camera, "Volatiles", "6");
  ck_assert_uint_eq (camera.n_reads[0], 1);
  ck_assert_uint_eq (camera.n_reads[1], 3);
  ck_assert_uint_eq (camera.n_reads[2], 1);
  gg_node_map_free (camera.map);
}
END_TEST

START_TEST (the_next_question_sees_what_has_changed_unannounced)
{
  Camera camera;

  open_camera (&camera);
  require_value (&camera, "Guarded", "9");
  camera.values[2] = 5;
  require_value (&camera, "Guarded", "15");
  camera.values[0] = 0;
  require_value (&camera, "Guarded", NULL);
  camera.values[0] = 7;
  ck_assert (gg_node_get_number (find (&camera, "Plain"), 0) == 7);

  require_value (&camera, "Selected", "7");
  gg_node_set_number (find (&camera, "Selector"), 1);
  require_value (&camera, "Selected", "4");
  gg_node_map_free (camera.map);
}
END_TEST

START_TEST (an_applications_own_cache_stays_on)
{
  Camera camera;

  open_camera (&camera);
  arv_gc_set_register_cache_policy (camera.map->genicam, ARV_REGISTER_CACHE_POLICY_ENABLE);
  require_value (&camera, "Plain", "1");
  require_value (&camera, "Plain", "1");
  ck_assert_uint_eq (camera.n_reads[0], 1);
  gg_node_map_free (camera.map);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, a_question_reads_each_register_once_unless_that_is_forbidden,
           the_next_question_sees_what_has_changed_unannounced, an_applications_own_cache_stays_on)
