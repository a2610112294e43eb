#include "model/dw-usage.h"

void
dw_tokens_add (DwTokens *self, const DwTokens *other, int sign)
{
  self->input += sign * other->input;
  self->output += sign * other->output;
  self->cache_read += sign * other->cache_read;
  self->cache_write += sign * other->cache_write;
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
