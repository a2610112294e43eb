#include "model/dw-omission.h"

#include "os/dw-paths.h"

#include <glib/gi18n.h>

void
dw_omission_free (DwOmission *self)
{
  g_free (self->agent_name);
  g_free (self->machine);
  g_free (self->path);
  g_free (self->detail);
  g_free (self);
}

static char *
dup_place (const DwOmission *self)
{
  g_autofree char *short_path = dw_path_abbreviate_home (self->path, NULL);
  g_autofree char *path = g_filename_display_name (short_path);

  if (self->n_alike == 0)
    return g_steal_pointer (&path);
  if (self->cause == DW_OMISSION_UNREADABLE)
    return g_strdup_printf (
        ngettext ("%s and %u other place", "%s and %u other places", self->n_alike), path,
        self->n_alike);
  return g_strdup_printf (ngettext ("%s and %u other file", "%s and %u other files", self->n_alike),
                          path, self->n_alike);
}

char *
dw_omission_dup_text (const DwOmission *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autofree char *place = dup_place (self);

  if (self->agent == NULL)
    /* Translators: a file or folder, and an error. */
    return g_strdup_printf (_ ("History in %s cannot be read: %s."), place, self->detail);
  if (self->cause == DW_OMISSION_UNREADABLE)
    /* Translators: an agent, a file or folder, and an error. Keep them in this order. */
    return g_strdup_printf (_ ("%s’s history in %s cannot be read: %s."), self->agent_name, place,
                            self->detail);

  /* Translators: an agent, the names of tables, and a file. Keep them in this order. */
  return g_strdup_printf (_ ("%s appears to keep history in tables that Driftwood does not read: "
                             "%s, in %s."),
                          self->agent_name, self->detail, place);
}
