#include "live/dw-current.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "live/dw-current-private.h"
#include "live/dw-marker.h"
#include "os/dw-pid.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_ANCESTORS 64

#define EXPORTED "DRIFTWOOD_SESSION"

/* The names by which a process can be recognised. */
typedef struct
{
  gint64 pid;
  GPtrArray *names;
  char *script; /* The path that an interpreter runs, or NULL. */
} Process;

static const char *
get_variable (const char *name)
{
  const char *value = name != NULL ? g_getenv (name) : NULL;

  return value != NULL && value[0] != '\0' ? value : NULL;
}

const char *
dw_detect_variable (const DwMarkerRules *agent, const char *key)
{
  return get_variable (dw_json_string (agent->block, key));
}

static gboolean
is_orchestrator (const DwMarkerRules *rules)
{
  return dw_json_bool (rules->block, "orchestrator");
}

static gboolean
is_interpreter (const char *name)
{
  static const char *const interpreters[] = { "node", "nodejs", "bun", "deno", "python" };
  gsize length = strcspn (name, G_CSET_DIGITS "-.");

  for (guint i = 0; i < G_N_ELEMENTS (interpreters); i++)
    if (length == strlen (interpreters[i]) &&
        g_ascii_strncasecmp (name, interpreters[i], length) == 0)
      return TRUE;
  return FALSE;
}

static void
add_script (Process *self, GStrv arguments)
{
  char *name, *extension;

  while (*arguments != NULL && ((*arguments)[0] == '-' || g_str_equal (*arguments, "run")))
    arguments++;
  if (*arguments == NULL)
    return;

  self->script = g_strdup (*arguments);
  name = g_path_get_basename (self->script);
  extension = strrchr (name, '.');
  if (extension != NULL)
    *extension = '\0';
  g_ptr_array_add (self->names, name);
}

/* An executable may be named after its version, and a script may set its own title, so the
 * kernel's name, the file's and the first argument all count. */
static void
process_init (Process *self, gint64 pid, const char *kernel_name)
{
  g_autofree char *executable = dw_pid_dup_executable (pid);
  g_auto (GStrv) arguments = dw_pid_dup_arguments (pid);
  gboolean interprets = FALSE;

  *self = (Process){ pid, g_ptr_array_new_with_free_func (g_free), NULL };
  g_ptr_array_add (self->names, g_strdup (kernel_name));
  if (executable != NULL)
    g_ptr_array_add (self->names, g_path_get_basename (executable));
  if (arguments[0] == NULL)
    return;

  g_ptr_array_add (self->names, g_path_get_basename (arguments[0]));
  for (guint i = 0; i < self->names->len; i++)
    interprets |= is_interpreter (self->names->pdata[i]);
  if (interprets)
    add_script (self, arguments + 1);
}

static void
process_clear (Process *self)
{
  g_ptr_array_unref (self->names);
  g_free (self->script);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Process, process_clear)

static gboolean
process_is (const Process *self, const DwMarkerRules *agent)
{
  const char *pid = dw_detect_variable (agent, "pid_variable");

  if (pid != NULL && g_ascii_strtoll (pid, NULL, 10) == self->pid)
    return TRUE;

  DW_JSON_FOREACH (program, dw_json_member (agent->block, "programs"))
    for (guint i = 0; i < self->names->len; i++)
      if (g_ascii_strcasecmp (self->names->pdata[i], program->string) == 0)
        return TRUE;

  DW_JSON_FOREACH (package, dw_json_member (agent->block, "scripts"))
    if (self->script != NULL && strstr (self->script, package->string) != NULL)
      return TRUE;
  return FALSE;
}

static const DwMarkerRules *
identify (gint64 pid, const char *kernel_name)
{
  const GPtrArray *all = dw_marker_rules_get_all ();
  g_auto (Process) process;

  process_init (&process, pid, kernel_name);
  for (guint i = 0; i < all->len; i++)
    if (process_is (&process, all->pdata[i]))
      return all->pdata[i];
  return NULL;
}

GArray *
dw_ancestors_list (void)
{
  GArray *ancestors = g_array_new (FALSE, FALSE, sizeof (DwAncestor));
  DwPidStatus status;

  for (gint64 pid = dw_pid_get_own_parent ();
       ancestors->len < MAX_ANCESTORS && dw_pid_get_status (pid, &status); pid = status.parent)
    {
      DwAncestor ancestor = { pid, status.start, identify (pid, status.name) };

      g_array_append_val (ancestors, ancestor);
    }
  return ancestors;
}

const DwAncestor *
dw_ancestors_find (GArray *ancestors, const DwMarkerRules *agent)
{
  for (guint i = 0; i < ancestors->len; i++)
    if (g_array_index (ancestors, DwAncestor, i).agent == agent)
      return &g_array_index (ancestors, DwAncestor, i);
  return NULL;
}

char *
dw_detect_session_id (const DwMarkerRules *agent, const char **variable)
{
  DW_JSON_FOREACH (name, dw_json_member (agent->block, "session_variables"))
    {
      const char *value = get_variable (name->string);
      g_autofree char *address = NULL;

      if (value == NULL)
        continue;
      if (variable != NULL)
        *variable = name->string;
      if (strstr (value, "://") == NULL)
        return g_strdup (value);

      /* A thread's URL ends in its id. */
      address = g_strndup (value, strcspn (value, "?#"));
      return g_path_get_basename (address);
    }
  return NULL;
}

/* "NAME" needs any value, and "NAME=VALUE" that one. */
static gboolean
has_its_variables (const DwMarkerRules *rules)
{
  DW_JSON_FOREACH (test, dw_json_member (rules->block, "detect"))
    {
      g_auto (GStrv) parts = g_strsplit (test->string, "=", 2);
      const char *value = get_variable (parts[0]);

      if (value != NULL && (parts[1] == NULL || g_str_equal (value, parts[1])))
        return TRUE;
    }
  return FALSE;
}

static const DwMarkerRules *
detect_by_variables (gboolean orchestrator, const char *selector)
{
  const GPtrArray *all = dw_marker_rules_get_all ();
  const DwMarkerRules *first = NULL;

  for (guint i = 0; i < all->len; i++)
    {
      const DwMarkerRules *rules = all->pdata[i];
      g_autofree char *id = NULL;

      if (is_orchestrator (rules) != orchestrator || !has_its_variables (rules))
        continue;
      id = dw_detect_session_id (rules, NULL);
      if (id != NULL)
        return rules;
      if (first == NULL)
        first = rules;
    }
  if (first != NULL)
    return first;

  first = dw_marker_rules_find (get_variable (selector));
  return first != NULL && is_orchestrator (first) == orchestrator ? first : NULL;
}

const DwMarkerRules *
dw_detect_agent (GArray *ancestors)
{
  for (guint i = 0; i < ancestors->len; i++)
    {
      const DwMarkerRules *agent = g_array_index (ancestors, DwAncestor, i).agent;

      if (agent != NULL && !is_orchestrator (agent))
        return agent;
    }
  return detect_by_variables (FALSE, "AGENT_ENV");
}

const DwMarkerRules *
dw_detect_orchestrator (void)
{
  return detect_by_variables (TRUE, "ORCHESTRATOR_ENV");
}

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

/* The open markers of the nearest ancestor that has any. An agent without hooks must not be
 * given the session of the one that started it, so @agent, if known, has to match. */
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
                 dw_marker_rules_get_name (agent), agent->agent);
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
