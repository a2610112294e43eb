#include "check/report/dw-drift-sample.h"

#include "check/sessions/dw-inventory.h"
#include "fingerprint/dw-redact.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

#define MAX_RECORDS 20

typedef struct
{
  const DwJson *rules;
  JsonArray *findings;
  gboolean *is_shown; /* For each finding. */
  GString *lines;
  guint n_records;
} Collection;

static void
record_cb (gpointer data, const DwRecord *record)
{
  Collection *self = data;
  g_autofree char *line = NULL;
  gboolean is_wanted = FALSE;

  for (guint i = 0; i < json_array_get_length (self->findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (self->findings, i);

      if (!self->is_shown[i] &&
          json_object_get_int_member_with_default (finding, "line", 0) == record->place.line &&
          dw_view_equals (finding, "file", record->path) &&
          dw_view_equals (finding, "stream", record->stream))
        is_wanted = self->is_shown[i] = TRUE;
    }

  if (is_wanted && self->n_records < MAX_RECORDS)
    line = dw_redact_record (self->rules, record);
  if (line != NULL)
    {
      g_string_append_printf (self->lines, "%s\n", line);
      self->n_records++;
    }
}

static DwInventoryEntry *
find_entry (DwInventory *inventory, JsonObject *finding)
{
  const char *path = dw_view_string (finding, "file");
  const char *id = dw_view_string (finding, "session_id");
  DwInventoryEntry *best = NULL;
  int best_score = 0;

  for (guint i = 0; i < inventory->entries->len; i++)
    {
      DwInventoryEntry *entry = inventory->entries->pdata[i];
      const char *own_id = entry->unit != NULL ? entry->unit->member : entry->session_id;
      int score =
          (id != NULL && g_strcmp0 (own_id, id) == 0) + (g_strcmp0 (entry->path, path) == 0);

      if (score > best_score)
        {
          best = entry;
          best_score = score;
        }
    }

  /* A session that prebump had written is in no store. */
  if (best == NULL && path != NULL &&
      dw_inventory_add_lines (inventory, path, dw_view_string (finding, "stream"), NULL))
    best = inventory->entries->pdata[inventory->entries->len - 1];
  return best;
}

char *
dw_drift_sample_collect (DwIndex *index, const DwAgent *agent, JsonArray *findings, GError **error)
{
  g_autoptr (DwInventory) inventory = dw_inventory_new (index, agent, NULL, error);
  g_autoptr (DwBaseline) baseline = dw_baseline_load (agent->key, NULL, NULL);
  g_autoptr (GHashTable) replayed = g_hash_table_new (NULL, NULL);
  g_autofree gboolean *is_shown = g_new0 (gboolean, json_array_get_length (findings));
  g_autoptr (GString) lines = g_string_new (NULL);
  Collection self = { NULL, findings, is_shown, lines };
  const DwObserver observer = { .record = record_cb, .data = &self };
  const char *private;

  if (inventory == NULL)
    return NULL;

  self.rules = inventory->rules;
  for (guint i = 0; i < json_array_get_length (findings) && self.n_records < MAX_RECORDS; i++)
    {
      DwInventoryEntry *entry =
          is_shown[i] ? NULL : find_entry (inventory, json_array_get_object_element (findings, i));

      if (entry != NULL && g_hash_table_add (replayed, entry))
        dw_inventory_replay (inventory, entry, &observer);
    }

  private = dw_redact_find_private (lines->str, baseline);
  if (private == NULL)
    return g_string_free (g_steal_pointer (&lines), FALSE);

  /* Translators: %s is a phrase such as "an email address". */
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("The sample was withheld, because even redacted it holds what looks like %s"),
               private);
  return NULL;
}
