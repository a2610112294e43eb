#include "index/storage/dw-action-log-private.h"

#include "base/dw-zstd.h"
#include "model/dw-tool-call.h"
#include "model/dw-unified-diff.h"

#include <string.h>

/* What is known of a call, so that most text need not be searched. */
typedef enum
{
  TRAIT_SHELL = 1 << 0,
  TRAIT_EDITS = 1 << 1,
  TRAIT_PUBLISHES = 1 << 2, /* Its output may show a commit or a pull request. */
  TRAIT_SCRIPT = 1 << 3,    /* Only its input tells its kind. */
  TRAIT_SEEN = 1 << 4,      /* A call from before the checkpoint lacks it, and may be anything. */
} Traits;

struct DwActionLog
{
  GString *packed;
  GHashTable *texts; /* Their positions. A text follows the first use of its position. */
  GArray *traits;    /* A byte for each event. */
  gint64 last_event;
};

enum
{
  PATTERN_ASKS_COMMIT,
  PATTERN_ASKS_QUIET_COMMIT,
  PATTERN_ASKS_PULL_REQUEST,
  PATTERN_COMMIT,
  PATTERN_PULL_REQUEST,
  PATTERN_TARGET,
  N_PATTERNS,
};

static const GRegex *
get_pattern (guint which)
{
  static const char *const sources[N_PATTERNS] = {
    "\\bgit(?: +-[Cc] +\\S+| +--\\S+)* +(?:commit|cherry-pick|revert)\\b",
    "(?:^|[:;&(] *)git(?: +-[Cc] +\\S+| +--\\S+)* +commit(?: +-[\\w-]+)* +(?:-[a-z]*q|--quiet)",
    "\\b(?:gh +pr|glab +mr) +(?:create|new)\\b",
    "^\\[[^\\]\\n]+ ([0-9a-f]{7,64})\\] ([^\\r\\n]{0,400})",
    "https?://[^\\s\"'<>]{1,400}/(?:pull|merge_requests)/\\d+",
    "^(?i:(?:(?:absolute|target|notebook|file)_?)?(?:path|file)(?:_?name)?): (.+)$",
  };
  static GRegex *patterns[N_PATTERNS];

  if (g_once_init_enter (&patterns[which]))
    g_once_init_leave (&patterns[which],
                       g_regex_new (sources[which], G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL));
  return patterns[which];
}

static gboolean
matches (guint pattern, const char *text)
{
  return g_regex_match (get_pattern (pattern), text, 0, NULL);
}

static char *
dup_match (guint pattern, const char *text, int group)
{
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (get_pattern (pattern), text, 0, &match) ? g_match_info_fetch (match, group)
                                                                : NULL;
}

DwActionLog *
dw_action_log_new (void)
{
  DwActionLog *self = g_new0 (DwActionLog, 1);

  self->packed = g_string_new (NULL);
  self->texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->traits = g_array_new (FALSE, TRUE, sizeof (guint8));
  return self;
}

void
dw_action_log_free (DwActionLog *self)
{
  g_string_free (self->packed, TRUE);
  g_hash_table_unref (self->texts);
  g_array_unref (self->traits);
  g_free (self);
}

static void
add (DwActionLog *self, DwEventId event, DwActionType type, const char *text)
{
  gpointer position;
  gboolean is_known = g_hash_table_lookup_extended (self->texts, text, NULL, &position);

  if (!is_known)
    position = GUINT_TO_POINTER (g_hash_table_size (self->texts));
  dw_pack_step (self->packed, &self->last_event, event);
  dw_pack_number (self->packed, type);
  dw_pack_number (self->packed, GPOINTER_TO_UINT (position));
  if (is_known)
    return;

  dw_pack_string (self->packed, text);
  g_hash_table_insert (self->texts, g_strdup (text), position);
}

static guint8
note_kind (DwActionLog *self, DwEventId event, DwToolKind kind)
{
  if (kind != DW_TOOL_SHELL && kind != DW_TOOL_EDIT && kind != DW_TOOL_WRITE &&
      kind != DW_TOOL_TODO && kind != DW_TOOL_SUBAGENT)
    return 0;

  add (self, event, DW_ACTION_CALL, "");
  dw_pack_number (self->packed, kind);
  if (kind == DW_TOOL_SHELL)
    return TRAIT_SHELL;
  return kind == DW_TOOL_EDIT || kind == DW_TOOL_WRITE ? TRAIT_EDITS : 0;
}

static guint8
note_name (DwActionLog *self, DwEventId event, const char *name)
{
  if (dw_tool_runs_scripts (name))
    return TRAIT_SCRIPT;
  if (!g_str_has_suffix (name, "create_pull_request") &&
      !g_str_has_suffix (name, "create_merge_request"))
    return note_kind (self, event, dw_tool_get_kind (name));

  add (self, event, DW_ACTION_ASKS_PULL_REQUEST, "");
  return TRAIT_PUBLISHES;
}

static guint8
note_command (DwActionLog *self, DwEventId event, const char *command)
{
  gboolean commits = strstr (command, "git ") != NULL && matches (PATTERN_ASKS_COMMIT, command);
  gboolean requests =
      strstr (command, "r ") != NULL && matches (PATTERN_ASKS_PULL_REQUEST, command);

  if (commits)
    add (self, event, DW_ACTION_ASKS_COMMIT, "");
  if (commits && matches (PATTERN_ASKS_QUIET_COMMIT, command) && !strstr (command, "--dry-run"))
    add (self, event, DW_ACTION_ASKS_QUIET_COMMIT, "");
  if (requests)
    add (self, event, DW_ACTION_ASKS_PULL_REQUEST, "");
  return commits || requests ? TRAIT_PUBLISHES : 0;
}

/* Some editing tools also show files. */
static void
note_target (DwActionLog *self, DwEventId event, const char *input)
{
  g_autofree char *path = dup_match (PATTERN_TARGET, input, 1);

  if (path != NULL && strstr (input, "command: view") == NULL)
    add (self, event, DW_ACTION_TARGET, path);
}

static guint8
note_input (DwActionLog *self, DwEventId event, const char *input, guint8 traits)
{
  if ((traits & TRAIT_SCRIPT) != 0)
    {
      traits |= note_kind (self, event, dw_tool_classify ("exec", input));
      if (!g_str_has_prefix (input, "command: "))
        add (self, event, DW_ACTION_SCRIPT, "");
    }
  if ((traits & TRAIT_SHELL) != 0)
    return traits | note_command (self, event, input);

  /* A diff follows at once if the input makes one, and then takes the place of this. */
  if ((traits & TRAIT_EDITS) != 0)
    note_target (self, event, input);
  return traits;
}

static void
note_diff (DwActionLog *self, DwEventId event, const char *diff)
{
  g_autoptr (GArray) files = dw_unified_diff_split (diff);

  add (self, event, DW_ACTION_DIFF, "");
  for (guint i = 0; i < files->len; i++)
    {
      const DwFileDiff *file = &g_array_index (files, DwFileDiff, i);

      add (self, event, DW_ACTION_FILE, file->path != NULL ? file->path : "");
      dw_pack_number (self->packed, file->added);
      dw_pack_number (self->packed, file->removed);
    }
}

static void
note_publications (DwActionLog *self, DwEventId event, const char *output)
{
  g_autofree char *address = dup_match (PATTERN_PULL_REQUEST, output, 0);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (get_pattern (PATTERN_COMMIT), output, 0, &match);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *commit = g_match_info_expand_references (match, "\\1 \\2", NULL);

      add (self, event, DW_ACTION_COMMIT, commit);
    }
  if (address != NULL)
    add (self, event, DW_ACTION_PULL_REQUEST, address);
}

/* Gives the traits that the field adds. */
static guint8
note_field (DwActionLog *self, const DwPiece *piece, guint8 traits)
{
  switch (piece->field)
    {
    case DW_FIELD_NAME:
      return TRAIT_SEEN | note_name (self, piece->event, piece->text);
    case DW_FIELD_TEXT:
      if (piece->kind != DW_EVENT_COMMAND)
        return 0;
      if (piece->text[0] == '/')
        return TRAIT_SEEN;
      add (self, piece->event, DW_ACTION_OWN_COMMAND, "");
      return TRAIT_SEEN | note_command (self, piece->event, piece->text);
    case DW_FIELD_INPUT:
      return note_input (self, piece->event, piece->text, traits);
    case DW_FIELD_DIFF:
      note_diff (self, piece->event, piece->text);
      return TRAIT_EDITS;
    case DW_FIELD_OUTPUT:
      if ((traits & TRAIT_PUBLISHES) != 0 || (traits & TRAIT_SEEN) == 0)
        note_publications (self, piece->event, piece->text);
      return 0;
    case DW_FIELD_SUBAGENT:
      add (self, piece->event, DW_ACTION_SUBAGENT, "");
      return 0;
    default:
      return 0;
    }
}

void
dw_action_log_take_back (DwActionLog *self, DwEventId first)
{
  add (self, first, DW_ACTION_TAKE_BACK, "");
}

void
dw_action_log_note (DwActionLog *self, const DwPiece *piece)
{
  guint8 *traits;

  if (piece->kind != DW_EVENT_TOOL && piece->kind != DW_EVENT_COMMAND)
    return;

  if (piece->event >= self->traits->len)
    g_array_set_size (self->traits, piece->event + 1);
  traits = &g_array_index (self->traits, guint8, piece->event);
  *traits |= note_field (self, piece, *traits);
}

GBytes *
dw_action_log_dup_packed (DwActionLog *self)
{
  return self->packed->len > 0 ? dw_zstd_compress (self->packed->str, self->packed->len, 1) : NULL;
}

void
dw_action_log_store (DwIndex *index, gint64 reading_id, GBytes *packed)
{
  if (packed != NULL)
    dw_database_run (index, "INSERT INTO actions VALUES (?, ?)", "lb", reading_id, packed);
}

/* The first event whose earlier actions the row takes back, else DW_EVENT_NONE. */
static DwEventId
get_taken_back (GBytes *row)
{
  DwUnpacker log = dw_unpacker_init (g_bytes_get_data (row, NULL), g_bytes_get_size (row));
  DwEventId event = (DwEventId) dw_unpack_signed (&log);

  return dw_unpack_number (&log) == DW_ACTION_TAKE_BACK ? event : DW_EVENT_NONE;
}

/* Leaves out the events from @end on. */
static void
replay_row (GBytes *row, DwEventId end, DwActionFunc func, gpointer data)
{
  DwUnpacker log = dw_unpacker_init (g_bytes_get_data (row, NULL), g_bytes_get_size (row));
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  gint64 event = 0;

  while (dw_unpacker_has_more (&log))
    {
      DwAction action = { (DwEventId) dw_unpack_step (&log, &event) };
      guint64 position;

      action.type = (DwActionType) dw_unpack_number (&log);
      position = dw_unpack_number (&log);
      if (position >= texts->len)
        g_ptr_array_add (texts, (char *) dw_unpack_string (&log));
      action.text = texts->pdata[MIN (position, texts->len - 1)];
      if (action.type == DW_ACTION_CALL)
        action.tool = (DwToolKind) dw_unpack_number (&log);
      if (action.type == DW_ACTION_FILE)
        {
          action.added = (guint) dw_unpack_number (&log);
          action.removed = (guint) dw_unpack_number (&log);
        }
      if (action.type != DW_ACTION_TAKE_BACK && action.event < end)
        func (&action, data);
    }
}

GPtrArray *
dw_action_log_replay (DwIndex *index, gint64 reading_id, DwActionFunc func, gpointer data)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  sqlite3_stmt *found = dw_database_query (
      index, "SELECT log FROM actions WHERE reading_id = ? ORDER BY rowid", "l", reading_id);
  g_autofree DwEventId *ends = NULL;

  while (dw_database_next (index, found))
    {
      GBytes *row = dw_database_decompress (index, found, 0);

      if (row != NULL)
        g_ptr_array_add (rows, row);
    }

  ends = g_new (DwEventId, rows->len);
  for (guint i = rows->len; i-- > 0;)
    ends[i] =
        i + 1 < rows->len ? MIN (ends[i + 1], get_taken_back (rows->pdata[i + 1])) : DW_EVENT_NONE;
  for (guint i = 0; i < rows->len; i++)
    replay_row (rows->pdata[i], ends[i], func, data);
  return rows;
}
