/* The arguments of a request, which may be missing or of any type. */
#pragma once

#include "cli/view/server.h"

/* An argument, or NULL and NaN if there is none of that type. */
const char *get_text_argument (const Request *request, const char *name);
double get_number_argument (const Request *request, const char *name);
gboolean get_flag_argument (const Request *request, const char *name);

/* Fails if the request lacks that text. */
const char *need_text (const Request *request, const char *name, GError **error);

/* FALSE unless it is an array of just `count` numbers. */
gboolean get_numbers_argument (const Request *request, const char *name, double *numbers,
                               guint count);

/* NULL unless it is an array. */
JsonArray *get_array_argument (const Request *request, const char *name);
