#include "dw-session-text.h"

#include "base/dw-time.h"

#include <glib/gi18n.h>

/* Many ids begin with a time; in a UUID this much covers it to the millisecond. */
#define SHORT_ID_CHARS 13

static char *
dup_start (const DwSession *self)
{
  g_autofree char *start =
      g_utf8_substring (self->id, 0, MIN (g_utf8_strlen (self->id, -1), SHORT_ID_CHARS));

  return g_strconcat (self->agent, ":", start, NULL);
}

GHashTable *
dw_session_count_starts (GPtrArray *sessions)
{
  GHashTable *counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < sessions->len; i++)
    {
      char *start = dup_start (sessions->pdata[i]);

      g_hash_table_replace (
          counts, start,
          GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, start)) + 1));
    }
  return counts;
}

char *
dw_session_dup_short_name (const DwSession *self, GHashTable *others)
{
  g_autofree char *start = dup_start (self);

  if (others == NULL || GPOINTER_TO_UINT (g_hash_table_lookup (others, start)) > 1)
    return dw_session_dup_name (self);
  return g_steal_pointer (&start);
}

char *
dw_time_dup_label (gint64 time)
{
  g_autoptr (GDateTime) local = dw_time_to_local (time);

  return local != NULL ? g_date_time_format (local, "%Y-%m-%d %H:%M") : g_strdup ("-");
}

char *
dw_session_dup_project_label (const DwSession *self)
{
  g_autofree char *name =
      self->project != NULL ? g_filename_display_basename (self->project) : g_strdup ("-");

  return self->machine != NULL ? g_strconcat (self->machine, ":", name, NULL)
                               : g_steal_pointer (&name);
}

const char *
dw_session_get_title_label (const DwSession *self)
{
  return self->title != NULL ? self->title : _ ("Untitled session");
}
