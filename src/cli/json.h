/* Writing JSON. */
#pragma once

#include <gpugrab/gpugrab.h>
#include <json-glib/json-glib.h>

/* Of a finished builder. (transfer full) */
char *format_json (JsonBuilder *builder, gboolean is_pretty);

/* Prints the finished builder's object on standard output. */
void print_json (JsonBuilder *builder);
void add_json_string (JsonBuilder *builder, const char *name, const char *value);
void add_json_boolean (JsonBuilder *builder, const char *name, gboolean value);
void add_json_integer (JsonBuilder *builder, const char *name, gint64 value);
void add_json_number (JsonBuilder *builder, const char *name, double value);

/* An element of an array. */
void add_json_feature (JsonBuilder *json, GgFeature *feature);

/* The member "statistics". */
void add_json_statistics (JsonBuilder *json, GgImage *image);
const char *get_channel_name (GgImage *image, guint channel);
