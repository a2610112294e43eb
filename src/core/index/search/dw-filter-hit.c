#include "index/search/dw-filter-hit-private.h"

#include "base/dw-text.h"
#include "index/dw-transcript.h"
#include "index/search/dw-file-pattern-private.h"
#include "model/dw-tool.h"
#include "os/dw-paths.h"

#include <string.h>

#define MAX_SNIPPET_CHARS 200

static DwHit *
hit_new (const DwEvent *event, DwField field, const char *text)
{
  DwHit hit = { event->id, event->kind, field,
                dw_text_to_line (text != NULL ? text : "", MAX_SNIPPET_CHARS) };

  return g_memdup2 (&hit, sizeof hit);
}

/* Looks at each pair of "---" and "+++" lines. A deleted file is named only by the first. */
static char *
dup_file_in_diff (const DwFilePattern *pattern, const DwSession *session, const char *diff)
{
  const gsize sign_length = strlen ("--- ");

  for (const char *line = diff, *end; (end = strchr (line, '\n')) != NULL; line = end + 1)
    {
      const char *headers[] = { end + 1, line };

      if (strncmp (line, "--- ", sign_length) != 0 || strncmp (end + 1, "+++ ", sign_length) != 0)
        continue;
      for (guint i = 0; i < G_N_ELEMENTS (headers); i++)
        {
          const char *name = headers[i] + sign_length;
          g_autofree char *file = g_strndup (name, strcspn (name, "\t\r\n"));

          if (!g_str_equal (file, "/dev/null") && dw_file_pattern_matches (pattern, session, file))
            return g_steal_pointer (&file);
        }
    }
  return NULL;
}

static const char *
shorten (const char *file, const DwSession *session)
{
  const char *below = session->cwd != NULL ? dw_path_get_below (file, session->cwd) : NULL;

  return below != NULL ? below : file;
}

/* Some stores have no diff, or one that lacks the folder. The call's summary is the path then. */
static DwHit *
match_edit (const DwFilePattern *pattern, const DwSession *session, const DwEvent *call)
{
  const char *diff = call->fields[DW_FIELD_DIFF];
  const char *summary = call->fields[DW_FIELD_TEXT];
  DwToolKind kind = dw_tool_get_kind (call->fields[DW_FIELD_NAME]);
  g_autofree char *file = diff != NULL ? dup_file_in_diff (pattern, session, diff) : NULL;

  if (file != NULL)
    return hit_new (call, DW_FIELD_DIFF, shorten (file, session));
  if ((diff != NULL || kind == DW_TOOL_EDIT || kind == DW_TOOL_WRITE) && summary != NULL &&
      dw_file_pattern_matches (pattern, session, summary))
    return hit_new (call, diff != NULL ? DW_FIELD_DIFF : DW_FIELD_TEXT, shorten (summary, session));
  return NULL;
}

/* With no @pattern it looks for an image. An event that failed or was rewound comes second. */
static DwHit *
find_event (DwTranscript *transcript, const DwFilePattern *pattern, gboolean in_effect)
{
  const guint fields = 1U << DW_FIELD_NAME | 1U << DW_FIELD_TEXT | 1U << DW_FIELD_DIFF;
  const GArray *outline = dw_transcript_get_outline (transcript);
  DwHit *hit = NULL;

  for (DwEventId id = 0; id < outline->len && hit == NULL; id++)
    {
      const DwOutlineItem *item = &g_array_index (outline, DwOutlineItem, id);
      g_autoptr (DwEvent) event = NULL;

      if (item->kind != (pattern != NULL ? DW_EVENT_TOOL : DW_EVENT_IMAGE) ||
          in_effect !=
              (dw_event_is_shown (item->kind, item->flags) && (item->flags & DW_EVENT_ERROR) == 0))
        continue;

      event = dw_transcript_load_event (transcript, id, fields, NULL);
      if (event == NULL)
        break;
      hit = pattern != NULL ? match_edit (pattern, dw_transcript_get_session (transcript), event)
                            : hit_new (event, DW_FIELD_TEXT, event->fields[DW_FIELD_TEXT]);
    }
  return hit;
}

DwHit *
dw_filter_find_hit (DwIndex *index, const DwFilter *filter, const DwSession *session)
{
  const char *file = dw_filter_get (filter, DW_FILTER_FILE);
  g_autoptr (DwFilePattern) pattern = NULL;
  g_autoptr (DwTranscript) transcript = NULL;
  DwHit *hit;

  if (file == NULL && dw_filter_get (filter, DW_FILTER_HAS) == NULL)
    return NULL;

  /* A failure of the index is reported when the search's transaction ends. */
  transcript = dw_transcript_open (index, session->agent, session->id, NULL);
  if (transcript == NULL)
    return NULL;

  pattern = file != NULL ? dw_file_pattern_new (file) : NULL;
  hit = find_event (transcript, pattern, TRUE);
  return hit != NULL ? hit : find_event (transcript, pattern, FALSE);
}
