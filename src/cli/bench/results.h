/* A row's result as JSON, and as a line of the table. */
#pragma once

#include "cli/bench/rows.h"

typedef struct {
  const Row *row;
  const Figures *figures;
  const GError *failure; /* why there are no figures, or NULL */
} Result;

extern const char table_heading[];

/* As opposed to having passed, or having had nothing to run on. */
gboolean has_failed (const Result *result);

void add_json_result (JsonBuilder *json, const Result *result);

/* (transfer full) */
char *format_result (const Result *result);
