/* Changes one thing throughout a recorded store, as a new build might, and compares what is shown
 * before and after. The check must call the change breaking if it costs text or tokens, and only
 * then; the text must still be there; and a repair must bring back what a rename cost.
 *
 * The changes are a seeded choice. DW_TEST_ROUNDS=1000 tries them all. */
#include "check/loss/dw-repair-plan.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define DEFAULT_ROUNDS 12
#define SEED 14

typedef enum
{
  RENAME, /* A key. */
  WRAP,   /* Puts a key's string or number in an object. */
  REKIND, /* Renames a value of "type", "role" or "kind". */
} How;

typedef struct
{
  How how;
  const char *key; /* Both are interned. */
  const char *kind;
} Change;

/* A walk over every piece of JSON in a store. It lists the possible changes, or makes one. */
typedef struct
{
  GHashTable *possible; /* Change, by description. */
  const Change *change;
} Walk;

typedef struct
{
  GString *whole; /* All that is shown, but for unread events. */
  GString *vital; /* Prompts, replies, reasoning, results and tokens. */
  GPtrArray *texts;
  GString *everything; /* The text of every event. */
} View;

static const char *const fixtures[] = {
  "claude/recorded-2.1.358",  "codebuddy/recorded-2.191.1", "codex/recorded-0.177.3",
  "continue/recorded-1.5.47", "copilot/recorded-1.0.102",   "crush/recorded-0.46.1",
  "droid/recorded-0.225.2",   "gemini/recorded-0.72.0",     "kilo/recorded-7.7.9",
  "kimi/recorded-2.1.0",      "openclaw/recorded-2026.9.6", "opencode/recorded-1.19.5",
  "opencode/recorded-2.2.5",  "pi/recorded-1.10.0",         "qwen/recorded-0.24.4",
};

/* Changing */

static void
offer (Walk *walk, How how, const char *key, const char *kind)
{
  static const char *const verbs[] = { "rename", "wrap", "rekind" };
  Change change = { how, g_intern_string (key), g_intern_string (kind) };

  g_hash_table_replace (walk->possible, g_strjoin (" ", verbs[how], key, kind, NULL),
                        g_memdup2 (&change, sizeof change));
}

static void
offer_member (Walk *walk, const DwJson *member)
{
  static const char *const kinds[] = { "type", "role", "kind", NULL };

  if (member->key[strspn (member->key, G_CSET_a_2_z G_CSET_A_2_Z "_")] != '\0')
    return;

  offer (walk, RENAME, member->key, NULL);
  if (member->type > DW_JSON_NULL && member->type < DW_JSON_ARRAY)
    offer (walk, WRAP, member->key, NULL);
  if (member->type == DW_JSON_STRING && g_strv_contains (kinds, member->key))
    offer (walk, REKIND, member->key, member->string);
}

static gboolean
applies (const Walk *walk, How how, const DwJson *member)
{
  return walk->change != NULL && walk->change->how == how &&
         g_strcmp0 (member->key, walk->change->key) == 0;
}

static void
append_changed (Walk *walk, GString *out, const DwJson *value)
{
  g_autofree char *renamed = NULL;

  if (value->type == DW_JSON_STRING && applies (walk, REKIND, value) &&
      g_str_equal (value->string, walk->change->kind))
    dw_json_append_string (out, renamed = g_strconcat (value->string, "_v2", NULL), -1);
  else if (value->type > DW_JSON_NULL && value->type < DW_JSON_ARRAY && applies (walk, WRAP, value))
    {
      dw_json_append (g_string_append (out, "{\"value\":"), value);
      g_string_append_c (out, '}');
    }
  else if (value->type < DW_JSON_ARRAY)
    dw_json_append (out, value);
  else
    {
      g_string_append_c (out, value->type == DW_JSON_ARRAY ? '[' : '{');
      DW_JSON_FOREACH (child, value)
        {
          g_autofree char *key = g_strconcat (child->key != NULL ? child->key : "",
                                              applies (walk, RENAME, child) ? "_v2" : NULL, NULL);

          if (child->key != NULL)
            dw_json_append_key (out, key);
          else if (child != value + 1)
            g_string_append_c (out, ',');
          if (child->key != NULL && walk->possible != NULL)
            offer_member (walk, child);
          append_changed (walk, out, child);
        }
      g_string_append_c (out, value->type == DW_JSON_ARRAY ? ']' : '}');
    }
}

static void
append_text (Walk *walk, GString *out, const char *text)
{
  g_autoptr (DwJson) json = dw_json_parse (text, -1, NULL);

  if (json != NULL && json->type >= DW_JSON_ARRAY)
    append_changed (walk, out, json);
  else
    g_string_append (out, text);
}

static void
change_cell_cb (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  g_autoptr (GString) out = g_string_new (NULL);

  append_text (sqlite3_user_data (context), out, (const char *) sqlite3_value_text (values[0]));
  sqlite3_result_text (context, out->str, -1, SQLITE_TRANSIENT);
}

static void
walk_database (Walk *walk, const char *path)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (GString) sql = g_string_new ("PRAGMA synchronous = OFF;");
  g_autoptr (sqlite3_stmt) columns = NULL;

  sqlite3_prepare_v2 (db,
                      "SELECT printf ('UPDATE \"%w\" SET \"%w\" = changed (\"%w\") WHERE"
                      " \"%w\" GLOB ''[[{]*'';', t.name, c.name, c.name, c.name)"
                      " FROM sqlite_schema AS t, pragma_table_info (t.name) AS c"
                      " WHERE t.type = 'table'",
                      -1, &columns, NULL);
  while (sqlite3_step (columns) == SQLITE_ROW)
    g_string_append (sql, dw_sqlite_text (columns, 0));
  sqlite3_create_function (db, "changed", 1, SQLITE_UTF8, walk, change_cell_cb, NULL, NULL);
  g_assert_true (dw_sqlite_exec (db, sql->str, NULL));
}

static void
walk_file (Walk *walk, const char *name)
{
  g_autofree char *text = dw_test_read (name);
  g_auto (GStrv) records = g_strsplit (text, "\n", g_str_has_suffix (name, ".jsonl") ? -1 : 1);
  g_autoptr (GString) out = g_string_new (NULL);

  for (GStrv record = records; *record != NULL; record++)
    if (**record != '\0')
      {
        append_text (walk, out, *record);
        g_string_append_c (out, '\n');
      }
  dw_test_write (name, out->str);
}

static void
unpack (const char *fixture, Walk *walk)
{
  g_autoptr (DwStore) store = dw_store_new_for_folder (g_getenv ("HOME"));
  g_auto (GStrv) names = NULL;

  g_assert_true (dw_files_remove_tree (g_getenv ("HOME"), NULL));
  dw_test_use_fixture (fixture);
  names = store->find (store, "**/*", NULL);
  for (GStrv name = names; *name != NULL; name++)
    if (g_str_has_suffix (*name, ".db") || g_str_has_suffix (*name, ".sqlite"))
      walk_database (walk, dw_test_path (*name));
    else if (g_str_has_suffix (*name, ".json") || g_str_has_suffix (*name, ".jsonl"))
      walk_file (walk, *name);
}

/* Looking */

static void
view_free (View *self)
{
  g_string_free (self->whole, TRUE);
  g_string_free (self->vital, TRUE);
  g_string_free (self->everything, TRUE);
  g_ptr_array_unref (self->texts);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (View, view_free)

static void
view_event (View *self, DwEvent *event)
{
  const char *text = event->fields[event->kind == DW_EVENT_TOOL ? DW_FIELD_OUTPUT : DW_FIELD_TEXT];
  g_autoptr (JsonObject) json = NULL;
  g_autofree char *whole = NULL;

  for (guint field = 0; field < DW_N_FIELDS && event->kind != DW_EVENT_CONTEXT; field++)
    g_string_append (self->everything, event->fields[field] != NULL ? event->fields[field] : "");
  if (event->kind == DW_EVENT_UNREAD || !dw_event_is_shown (event->kind, event->flags))
    return;

  event->id = 0;
  json = dw_event_to_json (event);
  whole = dw_object_to_text (json);
  g_string_append (self->whole, whole);
  if (event->kind > DW_EVENT_TOOL)
    return;

  g_string_append_printf (self->vital, "%d %s\n", event->kind, text != NULL ? text : "");
  if (text != NULL)
    g_ptr_array_add (self->texts, g_strdup (text));
}

static void
view_session (View *self, const DwMemorySession *loaded)
{
  const DwSession *session = loaded->reading->session;
  const char *const details[] = { session->id,     session->title,     session->cwd,
                                  session->branch, session->parent_id, session->forked_from,
                                  session->model };
  g_autoptr (JsonObject) tokens = dw_tokens_to_json (&session->tokens);
  g_autofree char *counts = dw_object_to_text (tokens);
  g_autofree char *files = g_strjoinv (" ", session->edited_files);

  g_string_append (self->vital, counts);
  g_string_append_printf (self->whole, "%s %s %g %" G_GINT64_FORMAT, counts, files, session->cost,
                          session->started_at + session->updated_at);
  for (guint i = 0; i < G_N_ELEMENTS (details); i++)
    g_string_append_printf (self->whole, " %s", details[i] != NULL ? details[i] : "-");
  for (guint i = 0; i < loaded->events->len; i++)
    view_event (self, loaded->events->pdata[i]);
}

static View *
view_new (const char *agent)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GPtrArray) sessions = dw_memory_sessions_load (
      dw_context_find_agent (context, agent), context->homes->pdata[0], NULL, 0, NULL);
  View *self = g_new (View, 1);

  *self = (View){ g_string_new (NULL), g_string_new (NULL), g_ptr_array_new_with_free_func (g_free),
                  g_string_new (NULL) };
  g_assert_nonnull (sessions);
  for (guint i = 0; i < sessions->len; i++)
    view_session (self, sessions->pdata[i]);
  return self;
}

/* A reader may join, trim or unwrap a text, so this looks for its longest word. */
static gboolean
has_every_text (const View *self, const View *clean)
{
  for (guint i = 0; i < clean->texts->len; i++)
    {
      const char *text = clean->texts->pdata[i];
      g_autofree char *longest = g_strdup ("");

      for (; *text != '\0'; text += MAX (strspn (text, G_CSET_a_2_z), 1))
        if (strspn (text, G_CSET_a_2_z) > strlen (longest))
          {
            g_free (longest);
            longest = g_strndup (text, strspn (text, G_CSET_a_2_z));
          }
      if (strstr (self->everything->str, longest) == NULL)
        return FALSE;
    }
  return TRUE;
}

static gboolean
finds_loss (DwIndex *index, const char *agent)
{
  const char *const agents[] = { agent, NULL };
  const DwCheckOptions options = { .mode = DW_CHECK_LOCAL, .agents = agents };
  g_autoptr (DwCheckReport) report = dw_check_run (index, &options, NULL, NULL);

  return dw_agent_result_has_loss (dw_check_report_find (report, agent));
}

static gboolean
repairs (DwIndex *index, const char *agent, const View *clean)
{
  DwContext *context = dw_index_get_context (index);
  g_autoptr (DwRepairPlan) plan =
      dw_repair_plan_new (index, dw_context_find_agent (context, agent), NULL, NULL);
  g_autoptr (View) repaired = NULL;

  g_assert_true (dw_repair_plan_save (plan, context->config, NULL));
  repaired = view_new (agent);
  return g_string_equal (repaired->vital, clean->vital);
}

/* Returns whether the change is harmful. */
static gboolean
try_change (const char *fixture, const char *agent, const View *clean, const char *name,
            const Change *change)
{
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (View) view = NULL;
  const char *fault = NULL;
  gboolean is_harmful;

  unpack (fixture, &(Walk){ NULL, change });
  view = view_new (agent);
  index = dw_test_new_index ();
  is_harmful = !g_string_equal (view->vital, clean->vital);

  if (!is_harmful)
    fault = g_string_equal (view->whole, clean->whole) && finds_loss (index, agent) ? "calm" : NULL;
  else if (!finds_loss (index, agent))
    fault = "caught";
  else if (!has_every_text (view, clean))
    fault = "findable";
  else if (change->how != WRAP && !repairs (index, agent, clean))
    fault = "repaired";

  if (fault != NULL)
    {
      g_test_message ("%s: %s is not %s", agent, name, fault);
      g_test_fail ();
    }
  return is_harmful;
}

/* Most keys are bookkeeping, so every other change is to one that the reader uses. */
static gboolean
is_used (const char *agent, const char *key)
{
  DW_JSON_FOREACH (bucket, dw_json_member (dw_baseline_get_built_in (agent)->profile, "uses"))
    if (dw_json_member (bucket, key) != NULL)
      return TRUE;
  return FALSE;
}

static void
test_trial (gconstpointer fixture)
{
  g_autoptr (GHashTable) possible = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_autofree char *agent = g_path_get_dirname (fixture);
  const char *rounds = g_getenv ("DW_TEST_ROUNDS");
  guint n_wanted = rounds != NULL ? (guint) g_ascii_strtoull (rounds, NULL, 10) : DEFAULT_ROUNDS;
  guint n_tried[2] = { 0 };
  guint n_harmful = 0;
  g_autoptr (View) clean = NULL;
  g_auto (GStrv) names = NULL;

  unpack (fixture, &(Walk){ possible });
  clean = view_new (agent);
  names = dw_text_dup_sorted_keys (possible);

  for (guint n_left = g_strv_length (names); n_left > 0; n_left--)
    {
      char **drawn = &names[g_rand_int_range (random, 0, (gint32) n_left)];
      char *name = *drawn;
      const Change *change = g_hash_table_lookup (possible, name);

      *drawn = names[n_left - 1];
      names[n_left - 1] = name;
      if (n_tried[is_used (agent, change->key)]++ < n_wanted / 2)
        n_harmful += try_change (fixture, agent, clean, name, change);
    }

  g_test_message ("%s: %u changes were harmful", agent, n_harmful);
  g_assert_cmpuint (n_harmful, >, 0);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (fixtures); i++)
    {
      g_autofree char *path = g_strconcat ("/drift-trial/", fixtures[i], NULL);

      dw_test_add_data (path, fixtures[i], test_trial);
    }
  return g_test_run ();
}
