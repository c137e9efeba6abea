/* The page's files, which the build puts into the program. */
#pragma once

#include <stddef.h>

typedef struct {
  const char *name;
  const unsigned char *text;
} PageFile;

/* Up to one without a name. */
extern const PageFile page_files[];
