#include "live/dw-current.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "live/dw-detect-agent.h"
#include "live/dw-marker-folder.h"
#include "os/dw-pid.h"

#include <glib/gi18n.h>

#define EXPORTED "DRIFTWOOD_SESSION"

/* The variable is inherited by other agents that this one starts, so it must name @agent. */
static char *
dup_exported_id (const DwMarkerRules *agent)
{
  g_auto (GStrv) parts = g_strsplit (g_getenv (EXPORTED) ? g_getenv (EXPORTED) : "", ":", 2);

  return parts[0] != NULL && dw_marker_rules_find (parts[0]) == agent ? g_strdup (parts[1]) : NULL;
}

static DwMarker *
find_by_variables (const DwMarkerRules *agent, DwMarkerFolder *folder, const char **source)
{
  g_autofree char *id = dw_detect_session_id (agent, source);
  DwMarker *marker;

  if (!dw_marker_id_is_valid (id))
    {
      g_free (id);
      id = dup_exported_id (agent);
      *source = EXPORTED;
    }
  if (!dw_marker_id_is_valid (id))
    return NULL;

  marker = folder != NULL ? dw_marker_folder_load (folder, agent->agent, id) : NULL;
  if (marker == NULL)
    marker = dw_marker_new (agent->agent, id);
  dw_text_fill (&marker->transcript_path, dw_detect_variable (agent, "transcript_variable"));
  return marker;
}

/* The unended markers of the nearest ancestor that has any. An agent without hooks must not
 * answer with the session of the one that started it, so @agent, if known, has to match. */
static GPtrArray *
find_by_ancestry (const DwMarkerRules *agent, DwMarkerFolder *folder, GArray *ancestors)
{
  g_autoptr (GPtrArray) markers = dw_marker_folder_list (folder);
  g_autofree char *scope = dw_pid_dup_scope ();
  GPtrArray *found = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_marker_free);

  for (guint up = 0; up < ancestors->len && found->len == 0; up++)
    {
      const DwAncestor *ancestor = &g_array_index (ancestors, DwAncestor, up);

      for (guint i = markers->len; i-- > 0;)
        {
          const DwMarker *marker = markers->pdata[i];

          if (marker->ended_at == DW_TIME_UNKNOWN &&
              (agent == NULL || g_str_equal (marker->agent, agent->agent)) &&
              dw_marker_has_process (marker, ancestor->pid, ancestor->start, scope))
            g_ptr_array_add (found, g_ptr_array_steal_index (markers, i));
        }
    }
  return found;
}

static void
explain (GError **error, const DwMarkerRules *agent, guint n_found)
{
  if (n_found > 1)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("The agent’s process has %u sessions, and nothing says which one this shell "
                    "belongs to."),
                 n_found);
  else if (agent != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("This shell runs under %s, but no variable or marker names its session. See "
                    "“driftwood hooks %s”."),
                 agent->name, agent->agent);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("This shell does not run under a known agent."));
}

DwCurrent *
dw_current_find (GError **error)
{
  g_autoptr (GArray) ancestors = dw_ancestors_list ();
  g_autoptr (DwMarkerFolder) folder = dw_marker_folder_open (FALSE, NULL);
  g_autoptr (DwCurrent) self = g_new0 (DwCurrent, 1);
  const DwMarkerRules *agent = dw_detect_agent (ancestors);
  const DwMarkerRules *orchestrator = dw_detect_orchestrator ();

  if (agent != NULL)
    self->marker = find_by_variables (agent, folder, &self->source);

  if (self->marker == NULL)
    {
      g_autoptr (GPtrArray) found =
          folder != NULL ? find_by_ancestry (agent, folder, ancestors) : g_ptr_array_new ();

      if (found->len != 1)
        {
          explain (error, agent, found->len);
          return NULL;
        }
      self->marker = g_ptr_array_steal_index (found, 0);
      self->source = "marker";
    }

  if (orchestrator != NULL)
    dw_text_fill (&self->marker->orchestrator, orchestrator->agent);
  return g_steal_pointer (&self);
}

void
dw_current_free (DwCurrent *self)
{
  g_clear_pointer (&self->marker, dw_marker_free);
  g_free (self);
}
