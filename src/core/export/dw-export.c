#include "export/dw-export.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "export/dw-export-writer.h"
#include "export/dw-readable.h"
#include "index/dw-transcript.h"
#include "os/dw-files.h"
#include "os/dw-locale.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

#define FLUSH_SIZE ((gsize) 64 * 1024)
#define MAX_NAME_LENGTH 60

static void
begin_json (GString *out, const DwExportHead *head)
{
  g_autofree char *text = dw_object_to_text (head->json);

  *strrchr (text, '}') = '\0';
  g_string_append_printf (out, "%s,\n  \"events\": [", g_strchomp (text));
}

static void
add_json (GString *out, const DwExportItem *item)
{
  g_autoptr (JsonObject) object = dw_event_to_json (item->event);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (item->image != NULL)
    {
      g_autofree char *data =
          g_base64_encode (g_bytes_get_data (item->image, NULL), g_bytes_get_size (item->image));

      json_object_set_string_member (object, "data", data);
    }

  text = g_strchomp (dw_object_to_text (object));
  lines = g_strsplit (text, "\n", -1);
  if (!item->is_first)
    g_string_append_c (out, ',');
  for (char **line = lines; *line != NULL; line++)
    g_string_append (g_string_append (out, "\n    "), *line);
}

/* The document that `driftwood show --json` prints, with the data of images added. */
static const DwExportWriter json_writer = {
  .name = "json",
  .has_images = TRUE,
  .begin = begin_json,
  .add = add_json,
  .end = "\n  ]\n}\n",
};

static const DwExportWriter *const writers[DW_N_EXPORT_FORMATS] = {
  [DW_EXPORT_MARKDOWN] = &dw_markdown_writer,
  [DW_EXPORT_HTML] = &dw_html_writer,
  [DW_EXPORT_JSON] = &json_writer,
};

typedef struct
{
  const DwExportWriter *writer;
  DwTranscript *transcript;
  DwRedactor *redactor; /* NULL unless redacting. */
  const char *agent_name;
  GOutputStream *stream;
  GString *out;
  GPtrArray *todos; /* The todo list so far, from events that are already masked. */
  guint n_written;
  gboolean was_yours;
  DwEventKind last_kind;
} Export;

const char *
dw_export_format_get_name (DwExportFormat format)
{
  g_return_val_if_fail (format < DW_N_EXPORT_FORMATS, NULL);

  return writers[format]->name;
}

gboolean
dw_export_format_parse (const char *name, DwExportFormat *format)
{
  g_return_val_if_fail (name != NULL && format != NULL, FALSE);

  for (guint i = 0; i < DW_N_EXPORT_FORMATS; i++)
    if (g_ascii_strcasecmp (name, writers[i]->name) == 0)
      {
        *format = i;
        return TRUE;
      }
  return FALSE;
}

char *
dw_export_suggest_name (const DwSession *session, DwRedactor *redactor, DwExportFormat format)
{
  g_autofree char *title = NULL;
  GString *name;

  g_return_val_if_fail (session != NULL && redactor != NULL, NULL);

  title = dw_redactor_apply_to_excerpt (redactor, session->title != NULL ? session->title : "");

  name = g_string_new (NULL);
  for (const char *at = title; *at != '\0' && name->len < MAX_NAME_LENGTH;
       at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (g_unichar_isalnum (character))
        g_string_append_unichar (name, g_unichar_tolower (character));
      else if (name->len > 0 && !g_str_has_suffix (name->str, "-"))
        g_string_append_c (name, '-');
    }
  if (g_str_has_suffix (name->str, "-"))
    g_string_truncate (name, name->len - 1);
  g_string_append_printf (name, "%s.%s", name->len == 0 ? session->agent : "",
                          dw_export_format_get_name (format));
  return g_string_free (name, FALSE);
}

static char *
format_time (gint64 time)
{
  return dw_time_format_local (time, "%F %R %Z");
}

static void
add_fact (GPtrArray *facts, const char *name, const char *value)
{
  if (value == NULL)
    return;
  g_ptr_array_add (facts, g_strdup (name));
  g_ptr_array_add (facts, dw_text_to_line (value, 1000));
}

/* What a format leaves out must not count as masked. */
static void
redact_head (Export *self, JsonObject *json)
{
  static const char *const shown[] = { "title", "model", "cwd", "branch", "id", NULL };
  g_autoptr (GList) keys = json_object_get_members (json);

  for (GList *key = keys; key != NULL; key = key->next)
    if (!self->writer->is_for_people || g_strv_contains (shown, key->data))
      dw_redactor_apply_to_json (self->redactor, json_object_get_member (json, key->data));
}

static const char *
get_text (JsonObject *json, const char *key)
{
  return json_object_get_string_member_with_default (json, key, NULL);
}

static void
write_head (Export *self)
{
  const DwSession *session = dw_transcript_get_session (self->transcript);
  g_autoptr (JsonObject) json = dw_session_to_json (session);
  g_autoptr (GPtrArray) facts = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *started = format_time (session->started_at);
  g_autofree char *unreadable =
      session->n_unreadable > 0 ? g_strdup_printf ("%u", session->n_unreadable) : NULL;
  g_autofree char *title = NULL;

  if (self->redactor != NULL)
    redact_head (self, json);
  title = dw_text_to_line (get_text (json, session->title != NULL ? "title" : "id"), 1000);

  add_fact (facts, _ ("Agent"), self->agent_name);
  add_fact (facts, _ ("Model"), get_text (json, "model"));
  add_fact (facts, _ ("Folder"), get_text (json, "cwd"));
  add_fact (facts, _ ("Branch"), get_text (json, "branch"));
  add_fact (facts, _ ("Started"), started);
  add_fact (facts, _ ("Session"), get_text (json, "id"));
  add_fact (facts, _ ("Unreadable records"), unreadable);
  self->writer->begin (self->out, &(DwExportHead){ json, title, facts });
}

/* NULL for an image that is missing or only referenced; its description is exported instead. */
static GBytes *
load_image (Export *self, const DwEvent *event)
{
  g_autoptr (GBytes) image = NULL;

  if (event->kind == DW_EVENT_IMAGE && self->writer->has_images)
    image = dw_transcript_load_image (self->transcript, event, NULL);
  return image != NULL && dw_image_sniff_type (image) != NULL ? g_steal_pointer (&image) : NULL;
}

static void
write_event (Export *self, const DwEvent *event)
{
  g_autoptr (GBytes) image = load_image (self, event);
  g_autofree char *time = NULL;
  g_autoptr (DwCallView) call = NULL;
  DwExportItem item = { .event = event, .image = image, .is_first = self->n_written == 0 };

  item.is_yours = dw_outline_is_yours (dw_transcript_get_outline (self->transcript), event->id);
  if (dw_event_kind_is_spoken (event->kind))
    {
      if (!dw_event_kind_is_spoken (self->last_kind) || item.is_yours != self->was_yours)
        {
          item.speaker =
              item.is_yours ? dw_session_get_prompter (dw_transcript_get_session (self->transcript))
                            : self->agent_name;
          item.time = time = format_time (event->time);
        }
      self->was_yours = item.is_yours;
    }
  if (dw_event_kind_is_spoken (event->kind) || event->kind == DW_EVENT_COMPACTION)
    self->last_kind = event->kind;

  if (self->writer->is_for_people &&
      (event->kind == DW_EVENT_TOOL || event->kind == DW_EVENT_COMMAND))
    {
      item.call = call = dw_call_view_new (event, self->todos);
      dw_todos_apply (self->todos, event);
    }

  self->writer->add (self->out, &item);
  self->n_written++;
}

static gboolean
flush (Export *self, GCancellable *cancellable, GError **error)
{
  gboolean is_written =
      self->stream == NULL || g_output_stream_write_all (self->stream, self->out->str,
                                                         self->out->len, NULL, cancellable, error);

  g_string_truncate (self->out, 0);
  return is_written;
}

static gboolean
export_event (Export *self, DwEventId id, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwEvent) event = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  event = dw_transcript_load_event (self->transcript, id, DW_FIELDS_ALL, error);
  if (event == NULL)
    return FALSE;

  if (self->writer->is_for_people && event->fields[DW_FIELD_DIFF] != NULL)
    g_clear_pointer (&event->fields[DW_FIELD_INPUT], g_free);

  if (self->redactor != NULL)
    dw_redactor_apply_to_event (self->redactor, event);
  else if (self->writer->is_for_people)
    dw_event_make_readable (event);
  if (self->stream != NULL)
    write_event (self, event);
  return self->out->len < FLUSH_SIZE || flush (self, cancellable, error);
}

gboolean
dw_export (DwIndex *index, const DwSession *session, const DwExportOptions *options,
           GOutputStream *stream, DwRedactions *redactions, GCancellable *cancellable,
           GError **error)
{
  G_GNUC_UNUSED g_auto (DwLocale) outer =
      options->format == DW_EXPORT_JSON ? dw_locale_use_untranslated () : NULL;
  const DwContext *context = dw_index_get_context (index);
  const DwAgent *agent = dw_context_find_agent (context, session->agent);
  g_autoptr (DwTranscript) transcript =
      dw_transcript_open (index, session->agent, session->id, error);
  g_autoptr (DwRedactor) redactor = NULL;
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GPtrArray) todos = dw_todos_new ();
  Export self = {
    .writer = writers[options->format],
    .transcript = transcript,
    .agent_name = agent != NULL ? agent->name : session->agent,
    .stream = stream,
    .out = out,
    .todos = todos,
    .last_kind = DW_EVENT_COMPACTION,
  };
  GArray *outline;

  if (transcript == NULL || !dw_transcript_pin (transcript, error))
    return FALSE;

  if (!options->keep_secrets)
    {
      self.redactor = redactor =
          dw_redactor_new_for_transcript (context, transcript, cancellable, error);
      if (redactor == NULL)
        return FALSE;
    }

  write_head (&self);
  outline = dw_transcript_get_outline (transcript);
  for (DwEventId id = 0; id < outline->len; id++)
    {
      DwOutlineItem item = g_array_index (outline, DwOutlineItem, id);

      if (dw_event_is_included (item.kind, item.flags, options->all) &&
          !export_event (&self, id, cancellable, error))
        return FALSE;
    }
  g_string_append (out, self.writer->end);

  if (redactions != NULL)
    *redactions = redactor != NULL ? dw_redactor_get_count (redactor) : (DwRedactions){ 0 };
  return flush (&self, cancellable, error);
}

/* Closing with a cancelled cancellable is how GIO aborts a replacement. */
static void
abandon (GOutputStream *stream)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  g_output_stream_close (stream, cancelled, NULL);
}

gboolean
dw_export_to_file (DwIndex *index, const DwSession *session, const DwExportOptions *options,
                   const char *path, DwRedactions *redactions, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GOutputStream) stream = NULL;
  gboolean existed = g_file_test (path, G_FILE_TEST_EXISTS);

  if (session->path != NULL && dw_files_are_same (session->path, path))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_READ_ONLY,
                   _ ("%s: This is the agent’s own file for the session"), path);
      return FALSE;
    }

  stream = (GOutputStream *) g_file_replace (file, NULL, FALSE, G_FILE_CREATE_PRIVATE, cancellable,
                                             error);
  if (stream == NULL)
    return FALSE;
  if (dw_export (index, session, options, stream, redactions, cancellable, error) &&
      g_output_stream_close (stream, cancellable, error))
    return TRUE;

  abandon (stream);
  if (!existed)
    g_unlink (path);
  g_prefix_error (error, "%s: ", path);
  return FALSE;
}
