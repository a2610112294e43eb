#include "model/dw-packing.h"

#include "base/dw-text.h"

#include <string.h>

enum
{
  HAS_COST = 1,
  HAS_NEW_MODEL = 2,
  HAS_HOUR_WRITES = 4,
  HAS_TIER = 8,
  IS_SPREAD = 16,
  IS_OVERHEAD = 32,
};

void
dw_usage_pack (GString *packed, const DwUsage *usage, DwUsage *previous)
{
  guint64 cost;

  dw_pack_number (packed, (usage->cost >= 0 ? HAS_COST : 0) |
                              (usage->model != previous->model ? HAS_NEW_MODEL : 0) |
                              (usage->tokens.cache_write_1h != 0 ? HAS_HOUR_WRITES : 0) |
                              (usage->tier != DW_RATE_TIER_STANDARD ? HAS_TIER : 0) |
                              (usage->is_spread ? IS_SPREAD : 0) |
                              (usage->is_overhead ? IS_OVERHEAD : 0));
  dw_pack_step (packed, &previous->time, usage->time);
  dw_pack_signed (packed, usage->tokens.input);
  dw_pack_signed (packed, usage->tokens.output);
  dw_pack_signed (packed, usage->tokens.cache_read);
  dw_pack_signed (packed, usage->tokens.cache_write);
  if (usage->tokens.cache_write_1h != 0)
    dw_pack_signed (packed, usage->tokens.cache_write_1h);
  if (usage->tier != DW_RATE_TIER_STANDARD)
    dw_pack_number (packed, usage->tier);

  memcpy (&cost, &usage->cost, sizeof cost);
  if (usage->cost >= 0)
    dw_pack_number (packed, cost);
  if (usage->model != previous->model)
    dw_pack_string (packed, usage->model != NULL ? usage->model : "");
  previous->model = usage->model;
}

void
dw_usage_unpack (DwUnpacker *packed, DwUsage *usage)
{
  guint64 flags = dw_unpack_number (packed);

  dw_unpack_step (packed, &usage->time);
  usage->tokens.input = dw_unpack_signed (packed);
  usage->tokens.output = dw_unpack_signed (packed);
  usage->tokens.cache_read = dw_unpack_signed (packed);
  usage->tokens.cache_write = dw_unpack_signed (packed);
  usage->tokens.cache_write_1h = (flags & HAS_HOUR_WRITES) != 0 ? dw_unpack_signed (packed) : 0;
  usage->tier =
      (flags & HAS_TIER) != 0 ? (DwRateTier) dw_unpack_number (packed) : DW_RATE_TIER_STANDARD;
  usage->is_spread = (flags & IS_SPREAD) != 0;
  usage->is_overhead = (flags & IS_OVERHEAD) != 0;

  usage->cost = DW_COST_UNKNOWN;
  if ((flags & HAS_COST) != 0)
    {
      guint64 cost = dw_unpack_number (packed);

      memcpy (&usage->cost, &cost, sizeof cost);
    }
  if ((flags & HAS_NEW_MODEL) != 0)
    {
      const char *model = dw_unpack_string (packed);

      usage->model = *model != '\0' ? g_intern_string (model) : NULL;
    }
}

void
dw_usage_list_pack (GString *packed, const GArray *usage)
{
  DwUsage previous = { 0 };

  dw_pack_number (packed, usage->len);
  for (guint i = 0; i < usage->len; i++)
    {
      const DwUsage *response = &g_array_index (usage, DwUsage, i);

      dw_pack_number (packed, response->key << 1 | (response->is_global ? 1 : 0));
      dw_usage_pack (packed, response, &previous);
    }
}

void
dw_usage_list_unpack (DwUnpacker *packed, GArray *usage)
{
  DwUsage response = { 0 };

  for (guint64 left = dw_unpack_number (packed); left > 0 && dw_unpacker_has_more (packed); left--)
    {
      guint64 key = dw_unpack_number (packed);

      dw_usage_unpack (packed, &response);
      response.key = key >> 1;
      response.is_global = (key & 1) != 0;
      g_array_append_val (usage, response);
    }
}

void
dw_session_pack_facts (GString *packed, const DwSession *session)
{
  const char *texts[] = { session->id,     session->cwd,       session->project,
                          session->model,  session->machine,   session->path,
                          session->branch, session->parent_id, session->forked_from };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    dw_pack_string (packed, texts[i] != NULL ? texts[i] : "");
  dw_pack_signed (packed, session->started_at);
  dw_pack_signed (packed, session->updated_at);
}

void
dw_session_unpack_facts (DwUnpacker *packed, DwSession *session)
{
  char **texts[] = { &session->id,     &session->cwd,       &session->project,
                     &session->model,  &session->machine,   &session->path,
                     &session->branch, &session->parent_id, &session->forked_from };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    dw_text_update (texts[i], dw_unpack_string (packed));
  session->started_at = dw_unpack_signed (packed);
  session->updated_at = dw_unpack_signed (packed);
}
