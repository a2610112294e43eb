#include "check/dw-check-messages.h"

#include <glib/gi18n.h>

#define MAX_NAMED 3

static char *
describe_what_is_lost (const DwPrebumpResult *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->failure != DW_FAILURE_NONE)
    return g_strdup (dw_prebump_result_get_message (self));

  if (self->diff->lost.sessions > 0)
    {
      g_autofree char *loss = dw_loss_describe (&self->diff->lost);

      g_string_printf (text, _ ("The trial lost %s."), loss);
    }
  for (guint i = 0, n_named = 0; i < self->diff->findings->len; i++)
    {
      const DwFinding *finding = self->diff->findings->pdata[i];
      g_autofree char *phrase = dw_finding_describe (finding);

      if (finding->impact == DW_IMPACT_BREAKING && n_named++ < MAX_NAMED)
        g_string_append_printf (text, "%s%s.", text->len > 0 ? " " : "", phrase);
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

char *
dw_candidate_dup_answer (const DwPrebumpResult *self, const char *name)
{
  g_autofree char *build = NULL;
  g_autofree char *lost = NULL;
  guint n_changes;

  g_return_val_if_fail (self != NULL && self->candidate != NULL && name != NULL, NULL);

  if (self->binary != NULL && self->binary->version != NULL)
    build =
        g_strconcat (name, " ", self->binary->version,
                     self->binary->prerelease != NULL ? "-" : NULL, self->binary->prerelease, NULL);
  else
    build = g_strdup_printf ("%s (%s)", name, self->candidate);

  if (dw_prebump_result_get_upgrade (self) == DW_UPGRADE_UNKNOWN)
    /* Translators: in this and the next three, the first is an agent with its version. */
    return g_strdup_printf (_ ("%s: not known to be safe. %s"), build,
                            dw_prebump_result_get_message (self));
  if (dw_prebump_result_get_upgrade (self) == DW_UPGRADE_LOSSY)
    {
      lost = describe_what_is_lost (self);
      return g_strdup_printf (_ ("%s: Driftwood would lose content. %s"), build, lost);
    }

  n_changes = self->diff->findings->len;
  if (n_changes == 0)
    return g_strdup_printf (_ ("%s: safe to upgrade. Driftwood read its trial session whole."),
                            build);
  return g_strdup_printf (
      ngettext ("%s: safe to upgrade. Its trial session has %u change, and nothing is lost.",
                "%s: safe to upgrade. Its trial session has %u changes, and nothing is lost.",
                n_changes),
      build, n_changes);
}
