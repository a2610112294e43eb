#include "fingerprint/dw-fingerprint-private.h"

#include "base/dw-time.h"
#include "fingerprint/dw-rules.h"

#define MIN_BAD_RECORDS 3
#define MAX_FAULTS 8

static guint32
add_text (DwFingerprint *self, const char *text)
{
  /* Sightings in one file follow each other, so a repeated text is a recent one. */
  for (guint i = self->texts->len; i > 1 && i + 16 > self->texts->len; i--)
    if (strcmp (self->texts->pdata[i - 1], text) == 0)
      return i - 1;

  g_ptr_array_add (self->texts, g_strdup (text));
  return self->texts->len - 1;
}

gint64
dw_record_find_time (const DwJson *record)
{
  static const char *const paths[] = {
    "timestamp", "time.created", "time.start", "time",
    "ts",        "created_at",   "createdAt",  "time_created",
  };
  gint64 time = DW_TIME_UNKNOWN;

  for (guint i = 0; i < G_N_ELEMENTS (paths) && time == DW_TIME_UNKNOWN; i++)
    time = dw_json_time (record, paths[i]);
  return MAX (time, DW_TIME_UNKNOWN);
}

guint32
dw_fingerprint_add_sighting (DwFingerprint *self, const DwRecord *record)
{
  DwSighting sighting = {
    .path = add_text (self, record->path != NULL ? record->path : ""),
    .stream = add_text (self, record->stream != NULL ? record->stream : ""),
    .line = record->place.line,
    .time = dw_record_find_time (record->json),
  };

  g_array_append_val (self->sightings, sighting);
  return self->sightings->len - 1;
}

DwTally *
dw_fingerprint_get_tally (DwFingerprint *self, const char *stream)
{
  DwTally tally = { 0 };

  for (guint i = 0; i < self->tallies->len; i++)
    if (strcmp (g_array_index (self->tallies, DwTally, i).stream, stream) == 0)
      return &g_array_index (self->tallies, DwTally, i);

  tally.stream = g_intern_string (stream);
  tally.rule = dw_json_member (dw_json_member (self->rules, "streams"), stream);
  tally.path = g_string_new (NULL);
  g_array_append_val (self->tallies, tally);
  return &g_array_index (self->tallies, DwTally, self->tallies->len - 1);
}

gboolean
dw_tally_get_fault (const DwTally *self, DwFault *fault)
{
  guint64 total = (guint64) self->n_objects + self->n_others + self->n_bad;

  *fault = (DwFault){ self->first_bad, self->n_bad, self->message };
  if (self->n_bad >= MIN_BAD_RECORDS &&
      (self->n_bad_at_end >= MIN_BAD_RECORDS || (guint64) self->n_bad * 5 > total))
    return TRUE;
  if (self->n_others < MIN_BAD_RECORDS || (guint64) self->n_others * 2 <= total)
    return FALSE;

  fault->count += self->n_others;
  return TRUE;
}

static void
add_fault (DwFingerprint *self, const DwFault *fault)
{
  if (self->faults->len < MAX_FAULTS)
    g_array_append_vals (self->faults, fault, 1);
}

/* Each file is judged alone, but files too short for that, such as documents, are judged together.
 */
static DwTally *
follow_file (DwFingerprint *self, const DwRecord *record)
{
  DwTally *tally = dw_fingerprint_get_tally (self, record->stream != NULL ? record->stream : "");
  DwFault fault;

  if (record->path == NULL || strcmp (tally->path->str, record->path) == 0)
    return tally;

  g_string_assign (tally->path, record->path);
  if (tally->n_bad > 0 && tally->n_bad < MIN_BAD_RECORDS && tally->n_objects == 0)
    return tally;

  if (dw_tally_get_fault (tally, &fault))
    add_fault (self, &fault);
  *tally = (DwTally){ tally->stream, tally->rule, tally->path };
  return tally;
}

static void
note_first_bad (DwFingerprint *self, DwTally *tally, const DwRecord *record, const char *message)
{
  if (tally->first_bad != 0)
    return;

  tally->first_bad = dw_fingerprint_add_sighting (self, record);
  tally->message = add_text (self, message);
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  DwFingerprint *self = data;
  DwTally *tally = follow_file (self, record);
  gboolean is_list = dw_json_is (record->json, DW_JSON_ARRAY) && dw_json_bool (tally->rule, "each");

  g_array_set_size (self->novelties, 0);
  if (tally->rule == NULL)
    return;

  self->n_records++;
  self->record = record;
  self->sighting = 0;
  tally->n_bad_at_end = 0;
  if (!is_list && !dw_json_is (record->json, DW_JSON_OBJECT))
    {
      tally->n_others++;
      note_first_bad (self, tally, record, "not a JSON object");
      return;
    }

  tally->n_objects++;
  if (!is_list)
    dw_fingerprint_walk (self, tally->rule, record->json);
  DW_JSON_FOREACH (element, is_list ? record->json : NULL)
    if (element->type == DW_JSON_OBJECT)
      dw_fingerprint_walk (self, tally->rule, element);
}

static void
bad_record_cb (gpointer data, const DwRecord *record, const GError *error)
{
  DwFingerprint *self = data;
  DwTally *tally = follow_file (self, record);

  if (tally->rule == NULL)
    return;

  self->n_records++;
  self->n_bad++;
  tally->n_bad++;
  tally->n_bad_at_end++;
  note_first_bad (self, tally, record, error->message);
}

/* Whether an error is about this computer or this moment, and so says nothing of the format. */
static gboolean
is_circumstance (const GError *error)
{
  static const int codes[] = {
    G_IO_ERROR_BUSY,          G_IO_ERROR_CANCELLED,         G_IO_ERROR_NOT_FOUND,
    G_IO_ERROR_PARTIAL_INPUT, G_IO_ERROR_PERMISSION_DENIED, G_IO_ERROR_TOO_MANY_OPEN_FILES,
    G_IO_ERROR_NO_SPACE,
  };

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_error_matches (error, G_IO_ERROR, codes[i]))
      return TRUE;
  return error->domain == G_FILE_ERROR;
}

static void
bad_source_cb (gpointer data, const char *stream, const char *path, const GError *error)
{
  DwFingerprint *self = data;
  DwRecord record = { .stream = stream, .path = path };
  DwFault fault = { .count = 1 };

  if (is_circumstance (error) || self->faults->len >= MAX_FAULTS)
    return;

  fault.sighting = dw_fingerprint_add_sighting (self, &record);
  fault.message = add_text (self, error->message);
  add_fault (self, &fault);
}

static void
clear_tally (gpointer data)
{
  g_string_free (((DwTally *) data)->path, TRUE);
}

static void
clear_explanation (gpointer data)
{
  DwExplanation *explanation = data;

  dw_mapping_free (explanation->mapping);
  g_array_unref (explanation->nodes);
}

DwFingerprint *
dw_fingerprint_new (const DwJson *rules, const DwBaseline *baseline)
{
  DwFingerprint *self = g_new0 (DwFingerprint, 1);

  self->rules = rules;
  self->baseline = baseline;
  self->yield.models = g_array_new (FALSE, FALSE, sizeof (DwModelYield));
  self->unread = g_hash_table_new (NULL, NULL);
  self->explanations = g_array_new (FALSE, FALSE, sizeof (DwExplanation));
  g_array_set_clear_func (self->explanations, clear_explanation);
  self->novelties = g_array_new (FALSE, FALSE, sizeof (DwNovelty));
  self->settings = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) dw_setting_free);
  dw_trie_init (&self->trie, DW_FINGERPRINT_MAX_NODES);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->texts, g_strdup (""));
  self->sightings = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (DwSighting)), 1);
  self->tallies = g_array_new (FALSE, FALSE, sizeof (DwTally));
  g_array_set_clear_func (self->tallies, clear_tally);
  self->faults = g_array_new (FALSE, FALSE, sizeof (DwFault));
  self->version_path = dw_json_string (rules, "writer_version.path");
  self->header_only = dw_json_bool (rules, "writer_version.header_only");
  self->undated = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->bucket = g_string_new (NULL);
  return self;
}

void
dw_fingerprint_free (DwFingerprint *self)
{
  if (self == NULL)
    return;

  dw_trie_clear (&self->trie);
  g_ptr_array_unref (self->texts);
  g_array_unref (self->sightings);
  g_array_unref (self->tallies);
  g_array_unref (self->faults);
  g_array_unref (self->undated);
  g_array_unref (self->yield.models);
  g_hash_table_unref (self->unread);
  g_array_unref (self->explanations);
  g_array_unref (self->novelties);
  g_hash_table_unref (self->settings);
  g_string_free (self->bucket, TRUE);
  g_free (self);
}

DwObserver
dw_fingerprint_observe (DwFingerprint *self)
{
  return (DwObserver){ record_cb, bad_record_cb, bad_source_cb, self };
}

guint64
dw_fingerprint_count_records (DwFingerprint *self)
{
  return self->n_records;
}

guint64
dw_fingerprint_count_bad_records (DwFingerprint *self)
{
  return self->n_bad;
}

guint64
dw_fingerprint_count_bucket (DwFingerprint *self, const char *pattern)
{
  guint64 count = 0;

  for (guint32 i = 1; i < self->trie.n_nodes; i++)
    if (self->trie.nodes[i].parent == DW_NODE_ROOT &&
        dw_rules_match (pattern, dw_trie_get_name (&self->trie, i), NULL))
      count += self->trie.nodes[i].count;
  return count;
}

gboolean
dw_fingerprint_has_failed (DwFingerprint *self)
{
  return self->faults->len > 0;
}

gboolean
dw_fingerprint_is_foreign (DwFingerprint *self)
{
  for (guint32 i = 1; i < self->trie.n_nodes; i++)
    if (self->trie.nodes[i].tag == DW_TAG_RECORD &&
        dw_novelty_is_expected (self->trie.nodes[i].novelty))
      return FALSE;
  return self->n_records > 0;
}

DwYield *
dw_fingerprint_get_yield (DwFingerprint *self)
{
  return &self->yield;
}

guint
dw_fingerprint_get_unread (const DwFingerprint *self, guint32 node)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->unread, GUINT_TO_POINTER (node)));
}

void
dw_fingerprint_add_unread (DwFingerprint *self, guint32 node)
{
  g_hash_table_insert (self->unread, GUINT_TO_POINTER (node),
                       GUINT_TO_POINTER (dw_fingerprint_get_unread (self, node) + 1));
}

guint64
dw_fingerprint_count_unread (DwFingerprint *self)
{
  guint64 count = 0;

  for (guint32 i = 1; g_hash_table_size (self->unread) > 0 && i < self->trie.n_nodes; i++)
    count += dw_fingerprint_get_unread (self, i);
  return count;
}

void
dw_fingerprint_explain (DwFingerprint *self, const DwGuess *guess, const DwLoss *loss)
{
  DwExplanation explanation = { dw_mapping_copy (guess->mapping), g_array_copy (guess->nodes),
                                *loss };

  g_array_append_val (self->explanations, explanation);
}

void
dw_fingerprint_set_loss (DwFingerprint *self, const DwLoss *loss)
{
  self->loss = *loss;
}
