/* The benchmark's table. */
#pragma once

#include "cli/bench/bench.h"

/* Which way round the ratio is. */
typedef enum {
  RATE,     /* ours over the baseline's, so more is better */
  SPEEDUP,  /* the baseline's time over ours, likewise */
  HEADROOM, /* the same, of a baseline that does another job and so is no rival */
  COST,     /* ours over the baseline's, so less is better */
} Ratio;

/* At most one is set. */
typedef struct {
  double value, ratio, floors;
} Target;

typedef struct {
  const char *name;
  Measure *measure;
  Work work;
  const char *unit;
  Ratio ratio;
  const char *baseline; /* NULL if the figures say what it is */
  Target target;
} Row;

typedef struct {
  const char *name; /* NULL for rows that go only by their own names */
  const Row *rows;  /* up to one without a name */
} Group;

/* Up to one without rows. */
extern const Group groups[];

/* single-rows.c and pipeline-rows.c */
extern const Row single_rows[], everyday_rows[], step_rows[], neighbour_rows[];

const Row *find_row (const char *name);

/* Those rows and groups in the table's order, or all if there are no names. (transfer container) */
GPtrArray *choose_rows (const char *const *names, GError **error);
