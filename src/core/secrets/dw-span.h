#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The bytes of a text from @start up to @end. */
typedef struct
{
  gsize start;
  gsize end;
} DwSpan;

G_END_DECLS
