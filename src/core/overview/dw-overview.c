/* Finds an overview's items in the outline and the action log, and loads the text of the first. */
#include "overview/dw-overview-private.h"

#include "base/dw-text.h"

#include <string.h>

#define LINE_MAX_CHARS 200

typedef struct
{
  DwOverview *overview;
  const DwOverviewOptions *options;
  DwTranscript *transcript;
  const DwCalls *calls;
} Builder;

DwEvent *
dw_overview_load_event (DwTranscript *transcript, DwEventId id, guint fields)
{
  DwEvent *event = dw_transcript_load_event (transcript, id, fields, NULL);

  return event != NULL ? event : g_new0 (DwEvent, 1);
}

static const char *
get_text (const DwEvent *event)
{
  return event->fields[DW_FIELD_TEXT] != NULL ? event->fields[DW_FIELD_TEXT] : "";
}

/* A call's text is its command on one line, and cut short. The input has all of it, but does not
 * mark its end, so a command is taken from there only if it agrees with the text. */
static char *
dup_command (const DwEvent *event)
{
  static GRegex *argument;
  const char *text = get_text (event);
  const char *input = event->fields[DW_FIELD_INPUT];
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *whole = NULL;
  g_autofree char *line = NULL;

  if (event->kind == DW_EVENT_COMMAND)
    return g_strdup (text[0] == '!' ? text + 1 + strspn (text + 1, " ") : text);

  if (g_once_init_enter (&argument))
    g_once_init_leave (
        &argument,
        g_regex_new ("^(?:command(?:line)?|cmd): (?:\\S+ -lc )?(.*?)"
                     "(?=\\n(?:description|explanation|justification|cwd|workdir|dir_?path|"
                     "directory|shell|login|tty|(?:timeout|yield_|max_|run_in_|is_|wait|sandbox|"
                     "dangerously|requires_)\\w*): |\\z)",
                     G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_CASELESS, 0, NULL));
  if (input == NULL || !g_regex_match (argument, input, 0, &match))
    return g_strdup (text);

  whole = g_match_info_fetch (match, 1);
  line = dw_text_to_line (whole, G_MAXINT);
  if (g_str_has_suffix (text, "…") ? strncmp (line, text, strlen (text) - strlen ("…")) == 0
                                   : g_str_equal (line, text))
    return g_steal_pointer (&whole);
  return g_strdup (text);
}

static void
item_clear (gpointer data)
{
  DwOverviewItem *item = data;

  g_free (item->text);
  g_free (item->reference);
}

/* Counts an item. Within the topic's limit it also loads it, and else gives NULL. */
static DwOverviewItem *
add_item (Builder *self, DwTopic which, DwEventId id)
{
  static const guint further_fields[DW_N_TOPICS] = {
    [DW_TOPIC_COMMANDS] = 1U << DW_FIELD_INPUT,
    [DW_TOPIC_FAILED_COMMANDS] = 1U << DW_FIELD_INPUT,
    [DW_TOPIC_SUBAGENTS] = 1U << DW_FIELD_SUBAGENT,
    [DW_TOPIC_IMAGES] = 1U << DW_FIELD_NAME,
  };
  DwOverviewList *list = &self->overview->lists[which];
  guint limit = self->options->limits[which];
  g_autoptr (DwEvent) event = NULL;
  DwOverviewItem item = { id };

  if (++list->total > limit && limit > 0)
    return NULL;

  event =
      dw_overview_load_event (self->transcript, id, 1U << DW_FIELD_TEXT | further_fields[which]);
  item.time = event->time;
  item.is_inherited = (event->flags & DW_EVENT_INHERITED) != 0;
  item.is_by_user = event->kind == DW_EVENT_COMMAND;
  item.status = dw_calls_get_status (self->calls, id);
  item.text = which == DW_TOPIC_COMMANDS || which == DW_TOPIC_FAILED_COMMANDS
                  ? dup_command (event)
                  : dw_text_to_line (get_text (event), LINE_MAX_CHARS);
  item.reference =
      g_strdup (event->fields[which == DW_TOPIC_IMAGES ? DW_FIELD_NAME : DW_FIELD_SUBAGENT]);
  g_array_append_val (list->items, item);
  return &g_array_index (list->items, DwOverviewItem, list->items->len - 1);
}

static gboolean
runs_command (const DwCalls *calls, DwEventId event)
{
  /* A patch that was handed to the shell is an edit. A script may do both. */
  return dw_calls_has (calls, event, DW_ACTION_OWN_COMMAND) ||
         (calls->facts[event].tool == DW_TOOL_SHELL &&
          (calls->facts[event].first_file == 0 || dw_calls_has (calls, event, DW_ACTION_SCRIPT)));
}

/* A script whose patch failed names no file. */
static gboolean
tries_edit (const DwCalls *calls, DwEventId event)
{
  return calls->facts[event].first_file > 0 || (calls->facts[event].tool == DW_TOOL_EDIT &&
                                                dw_calls_has (calls, event, DW_ACTION_SCRIPT));
}

static void
add_call (Builder *self, DwEventId event)
{
  const DwCalls *calls = self->calls;

  if (runs_command (calls, event))
    {
      add_item (self, DW_TOPIC_COMMANDS, event);
      if (dw_calls_get_status (calls, event) == DW_CALL_FAILED)
        add_item (self, DW_TOPIC_FAILED_COMMANDS, event);
    }
  if (tries_edit (calls, event) && !dw_calls_took_effect (calls, event))
    add_item (self, DW_TOPIC_UNAPPLIED_EDITS, event);
  if (calls->facts[event].tool == DW_TOOL_SUBAGENT ||
      dw_calls_has (calls, event, DW_ACTION_SUBAGENT))
    add_item (self, DW_TOPIC_SUBAGENTS, event);
}

/* Git's own line proves a commit, even if a later step of the command failed. A request that failed
 * may still print the address of one that was there before. */
static void
add_publication (Builder *self, const DwAction *action, GHashTable *seen)
{
  gboolean is_commit = action->type == DW_ACTION_COMMIT;
  const char *subject = is_commit ? strchr (action->text, ' ') : NULL;
  g_autofree char *text = NULL;
  DwOverviewItem *item;

  if (is_commit ? !dw_calls_has (self->calls, action->event, DW_ACTION_ASKS_COMMIT)
                : !dw_calls_has (self->calls, action->event, DW_ACTION_ASKS_PULL_REQUEST) ||
                      dw_calls_get_status (self->calls, action->event) != DW_CALL_OK)
    return;
  if (!g_hash_table_add (seen, (char *) action->text))
    return;

  item = add_item (self, is_commit ? DW_TOPIC_COMMITS : DW_TOPIC_PULL_REQUESTS, action->event);
  if (item == NULL)
    return;

  item_clear (item);
  item->status = DW_CALL_OK;
  text = g_utf8_make_valid (subject != NULL ? subject + 1 : action->text, -1);
  item->text = is_commit ? dw_text_to_line (text, LINE_MAX_CHARS) : g_strdup (text);
  item->reference =
      subject != NULL ? g_strndup (action->text, (gsize) (subject - action->text)) : NULL;
}

static void
add_event (Builder *self, DwEventId event, DwEventKind kind)
{
  const DwCalls *calls = self->calls;

  if (kind == DW_EVENT_USER)
    add_item (self, DW_TOPIC_PROMPTS, event);
  else if (kind == DW_EVENT_IMAGE)
    add_item (self, DW_TOPIC_IMAGES, event);
  else if (calls->facts[event].actions != 0)
    add_call (self, event);

  /* With no line from Git, the command is all that there is to show. */
  if (dw_calls_has (calls, event, DW_ACTION_ASKS_QUIET_COMMIT) &&
      !dw_calls_has (calls, event, DW_ACTION_COMMIT) &&
      dw_calls_get_status (calls, event) == DW_CALL_OK)
    add_item (self, DW_TOPIC_COMMITS, event);
}

static void
add_topics (Builder *self)
{
  const DwCalls *calls = self->calls;
  const GArray *publications = calls->publications;
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint next = 0;

  for (DwTopic topic = 0; topic < DW_N_TOPICS; topic++)
    {
      GArray *items = g_array_new (FALSE, FALSE, sizeof (DwOverviewItem));

      g_array_set_clear_func (items, item_clear);
      self->overview->lists[topic].items = items;
    }

  for (DwEventId event = 0; event < calls->outline->len; event++)
    {
      gboolean is_shown = dw_calls_is_shown (calls, event);

      if (is_shown)
        add_event (self, event, g_array_index (calls->outline, DwOutlineItem, event).kind);
      for (;
           next < publications->len && g_array_index (publications, DwAction, next).event == event;
           next++)
        if (is_shown)
          add_publication (self, &g_array_index (publications, DwAction, next), seen);
    }
}

static DwOverview *
build (DwIndex *index, DwTranscript *transcript, const DwOverviewOptions *options)
{
  DwOverview *self = g_new0 (DwOverview, 1);
  g_autoptr (DwCalls) calls = dw_calls_load (index, transcript);
  Builder builder = { self, options, transcript, calls };

  self->session = dw_session_ref (dw_transcript_get_session (transcript));
  self->duration = dw_session_get_duration (self->session);
  self->files = dw_overview_list_files (self->session, calls);
  self->has_diffs = options->with_diffs;
  add_topics (&builder);
  dw_overview_find_todos (self, calls, transcript);

  for (guint i = 0; i < self->files->len && options->with_diffs; i++)
    {
      DwOverviewFile *file = self->files->pdata[i];

      if (options->diff_path == NULL || g_str_equal (options->diff_path, file->path))
        dw_overview_file_load_hunks (file, transcript);
    }
  return self;
}

DwOverview *
dw_overview_new (DwIndex *index, const DwSession *session, const DwOverviewOptions *options,
                 GError **error)
{
  static const DwOverviewOptions defaults = { 0 };
  g_autoptr (DwTranscript) transcript = NULL;
  g_autoptr (DwOverview) self = NULL;
  g_autoptr (DwUsageReport) usage = NULL;

  g_return_val_if_fail (index != NULL && session != NULL, NULL);

  dw_database_begin (index);
  transcript = dw_transcript_open (index, session->agent, session->id, error);
  if (transcript != NULL)
    {
      self = build (index, transcript, options != NULL ? options : &defaults);
      usage = dw_usage_report_new_for_sessions (index, &self->session, 1, error);
    }
  if (!dw_database_end (index, usage != NULL ? error : NULL) || usage == NULL)
    return NULL;

  self->cost = usage->total;
  return g_steal_pointer (&self);
}

void
dw_overview_free (DwOverview *self)
{
  dw_session_unref (self->session);
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->todos);
  for (DwTopic topic = 0; topic < DW_N_TOPICS; topic++)
    g_array_unref (self->lists[topic].items);
  g_free (self);
}
