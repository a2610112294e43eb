#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What the user asked to see. Strings are NULL where anything will do. */
typedef struct
{
  char *text;
  gboolean is_regex;
  char *agent;
  char *project;
  char *machine;
  char *since; /* For dw_time_parse_bound(), so that "today" moves on at midnight. */
  gboolean starred;
} DwCriteria;

void dw_criteria_copy (DwCriteria *self, const DwCriteria *other);
void dw_criteria_clear (DwCriteria *self);
gboolean dw_criteria_has_filters (const DwCriteria *self);

G_END_DECLS
