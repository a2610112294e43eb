#include "model/dw-usage.h"

DwRateTier
dw_rate_tier_from_name (const char *name)
{
  static const struct
  {
    const char *name;
    DwRateTier tier;
  } tiers[] = {
    { "fast", DW_RATE_TIER_FAST }, { "priority", DW_RATE_TIER_PRIORITY },
    { "flex", DW_RATE_TIER_FLEX }, { "batch", DW_RATE_TIER_BATCH },
    { "us", DW_RATE_TIER_US },
  };

  for (gsize i = 0; name != NULL && i < G_N_ELEMENTS (tiers); i++)
    if (g_str_equal (name, tiers[i].name))
      return tiers[i].tier;
  return DW_RATE_TIER_STANDARD;
}

void
dw_tokens_add (DwTokens *self, const DwTokens *other, int sign)
{
  self->input += sign * other->input;
  self->output += sign * other->output;
  self->cache_read += sign * other->cache_read;
  self->cache_write += sign * other->cache_write;
  self->cache_write_1h += sign * other->cache_write_1h;
}

gint64
dw_tokens_get_total (const DwTokens *self)
{
  return self->input + self->output + self->cache_read + self->cache_write;
}

JsonObject *
dw_tokens_to_json (const DwTokens *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_int_member (object, "input", self->input);
  json_object_set_int_member (object, "output", self->output);
  json_object_set_int_member (object, "cache_read", self->cache_read);
  json_object_set_int_member (object, "cache_write", self->cache_write);
  return object;
}
